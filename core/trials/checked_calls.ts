import * as z from "zod";
import { settingsSchema } from "../cases/calls/options.ts";
const jsonObject = z.record(z.string(), z.unknown());

/** Every `index`, `matchedIndex` and `nearestIndex` of a call counts from 0 over the whole trace, ignored calls too. */
export const callRecord = z.object({
  index: z.number(),
  tool: z.string(),
  /** Absent when the trace did not record them, or when they are not a JSON object and so are in `rawArgs`. */
  args: jsonObject.optional(),
  rawArgs: z.string().optional(),
  /** Calls with the same turn were made together. */
  turn: z.number(),
  error: z.boolean().optional(),
  ignored: z.boolean().optional(),
});

const stepResult = z.object({
  /** The position in the expected list, from 0. Ignored expectations have no step, and leave a gap. */
  index: z.number(),
  /** As it was written. Each of `args` is a matcher or a bare value. */
  expected: z.object({ tool: z.string(), args: jsonObject.optional(), allowError: z.boolean().optional() }),
  /** Null for a miss. With its bound, JSON Schema gets an anyOf and not the list of types that some clients refuse. */
  matchedIndex: z.int().min(0).nullable(),
  passed: z.boolean(),
  /** Whole sentences, each naming the call and the field. Empty for a match. */
  reasons: z.array(z.string()),
  /** For a miss, the call that came closest. */
  nearestIndex: z.number().optional(),
  /** Where that call's arguments differ. `path` leads into its `args`, with list positions as digits. */
  mismatches: z.array(z.object({ path: z.array(z.string()), reason: z.string() })).optional(),
});

const callReference = z.object({ index: z.number(), tool: z.string() });

/** One trace, checked. Its lists may be cut; the counts and `summary` still cover everything. */
export const outcomeResult = z.object({
  passed: z.boolean(),
  order: settingsSchema.shape.order,
  score: z.number(),
  /** How many steps passed. */
  matched: z.number(),
  /** How many calls were not ignored: what `maxCalls` limits. */
  callCount: z.number(),
  steps: z.array(stepResult),
  /** How many expected calls `ignore` dropped, if any. */
  ignoredSteps: z.number().optional(),
  /** Calls that matched no expectation. They fail only under `extra: fail`. */
  unexpected: z.array(callReference),
  forbidden: z.array(callReference),
  calls: z.array(callRecord),
  summary: z.string(),
  omitted: z.record(z.string(), z.number()).optional(),
});

export type Outcome = z.infer<typeof outcomeResult>;

export type StepResult = z.infer<typeof stepResult>;

export type CallRecord = z.infer<typeof callRecord>;
