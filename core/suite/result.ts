import * as z from "zod";
import { toolCallsResult } from "../sections/agent/result.ts";
import { regressionResult } from "../sections/prompts/result.ts";
import { comparisonResult, retrievalResult } from "../sections/retrieval/result.ts";
import { baselineResult } from "../scores/baseline/result.ts";

const gateResult = z.object({ metric: z.string(), threshold: z.number(), actual: z.number(), passed: z.boolean() });

export const resultSections = z.object({
  retrieval: retrievalResult.optional(),
  comparison: comparisonResult.optional(),
  toolCalls: toolCallsResult.optional(),
  regression: regressionResult.optional(),
});

/** Users store this. A change that an older file would not satisfy needs a new version and a migration. */
export const suiteResult = z.object({
  formatVersion: z.literal(1),
  passed: z.boolean(),
  name: z.string(),
  ...resultSections.shape,
  baseline: baselineResult.optional(),
  gates: z.array(gateResult),
});

export type Result = z.infer<typeof suiteResult>;
export type Sections = z.infer<typeof resultSections>;
export type GateResult = z.infer<typeof gateResult>;
