import * as z from "zod";
import { LIMITS } from "../input/limits.ts";
import { DEFAULT_BOOTSTRAP } from "./bootstrap.ts";

export const bootstrapSettings = z.strictObject({
  samples: z.int().min(100).max(LIMITS.resamples).default(DEFAULT_BOOTSTRAP.samples),
  seed: z.int().min(0).max(2 ** 32 - 1).default(DEFAULT_BOOTSTRAP.seed),
  confidence: z.number().min(0.5).max(0.9999).default(DEFAULT_BOOTSTRAP.confidence),
});

export const interval = z.object({ mean: z.number(), low: z.number(), high: z.number() });

/** What a paired test on this many cases can show. Both estimates take the observed spread for the true one. */
export const power = z.object({
  /** With fewer cases than this, not even a change in every one is significant. */
  fewest: z.number(),
  // With a bound, JSON Schema gets an anyOf and not the list of types that some MCP clients refuse.
  /** The smallest true gap that is found with 80% power. Null when there are fewer cases than `fewest`. */
  detectable: z.number().min(0).nullable(),
  /** About how many cases the observed gap needs for that power. Null when there is no gap. */
  needed: z.number().min(0).nullable(),
});
export type Power = z.infer<typeof power>;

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
