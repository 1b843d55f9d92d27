import * as z from "zod";
import { LIMITS } from "../input/limits.ts";
import { DEFAULT_BOOTSTRAP } from "./bootstrap.ts";

export const bootstrapSettings = z.strictObject({
  samples: z.int().min(100).max(LIMITS.resamples).default(DEFAULT_BOOTSTRAP.samples),
  seed: z.int().min(0).max(2 ** 32 - 1).default(DEFAULT_BOOTSTRAP.seed),
  confidence: z.number().min(0.5).max(0.9999).default(DEFAULT_BOOTSTRAP.confidence),
});

export const interval = z.object({ mean: z.number(), low: z.number(), high: z.number() });

export const power = z.object({
  fewest: z.number(),
  // With a bound, JSON Schema gets an anyOf and not the list of types that some MCP clients refuse.
  detectable: z.number().min(0).nullable(),
  needed: z.number().min(0).nullable(),
});

/** `a` minus the lower-ranked `b`, on the cases that both have. `pValue` is Holm-adjusted over all pairs. */
export const pair = z.object({
  a: z.string(),
  b: z.string(),
  delta: interval,
  pValue: z.number(),
  wins: z.number(),
  ties: z.number(),
  losses: z.number(),
  significant: z.boolean(),
  power: power.optional(),
});

export type Pair = z.infer<typeof pair>;
