import * as z from "zod";
import { settingsSchema } from "../../cases/calls/options.ts";
import { storedDefinition } from "../../cases/schema.ts";
import { outcomeResult } from "../../trials/checked_calls.ts";

const caseResult = z.object({
  id: z.string(),
  /** Counts from 1 within an id. */
  trial: z.number(),
  /** Those of every trial of the id. */
  tags: z.array(z.string()).optional(),
  input: z.string().optional(),
  ...outcomeResult.shape,
  /** Why the answer failed the case's other checks, if it did. */
  failures: z.array(z.string()).optional(),
  /** Present when the case checks more than calls. */
  definition: storedDefinition,
  /** Present when the case overrides the section's. */
  settings: settingsSchema.optional(),
  /** Of the expectations and the settings in effect. */
  digest: z.string(),
});

/** With `cases`, the outcome's own lists are empty, its counts are sums and `score` is the mean. */
export const toolCallsResult = z.object({
  ...outcomeResult.shape,
  settings: settingsSchema,
  /** For a single trace. */
  digest: z.string().optional(),
  cases: z.array(caseResult).optional(),
  /** Over all `cases`: distinct ids, entries that failed, and entries that made a forbidden call. */
  caseCounts: z.object({
    ids: z.number(),
    failed: z.number(),
    forbidden: z.number(),
    /** Entries whose expected calls are all ignored, if any. */
    ignored: z.number().optional(),
  }).optional(),
  passRate: z.number().optional(),
  passRateInterval: z.object({ low: z.number(), high: z.number(), confidence: z.number() }).optional(),
  /** For each k up to the fewest trials that any id has. */
  passHatK: z.record(z.string(), z.number()).optional(),
});

export type ToolCallsResult = z.infer<typeof toolCallsResult>;
export type CaseResult = z.infer<typeof caseResult>;
