import * as z from "zod";

const outage = z.object({ reason: z.string(), cases: z.array(z.string()) });

const targetResult = z.object({
  /** As in `prompts.candidate`, or `judge`. */
  name: z.string(),
  description: z.string(),
  /** Answers asked for, and those of them that came from an earlier run's recording. */
  calls: z.number(),
  replayed: z.number(),
  /** Seconds for one answer, as first measured. Absent when there was none. */
  latency: z.object({ p50: z.number(), p95: z.number() }).optional(),
  /** What this run spent. Absent when that is unknown, as it is for all but models. */
  costUsd: z.number().optional(),
  outages: z.array(outage),
});

/** Present in the result of a run that called or replayed anything. */
export const liveResult = z.object({ targets: z.array(targetResult) });

export type LiveResult = z.infer<typeof liveResult>;
export type TargetResult = z.infer<typeof targetResult>;
