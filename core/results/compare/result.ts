import * as z from "zod";
import { interval, pair } from "../../stats/schema.ts";
import { judgedSet, metricValues, queryEvidence, queryFields, runFacts } from "../retrieval/result.ts";

export const comparisonResult = z.object({
  metric: z.string(),
  bootstrap: z.object({ samples: z.number(), seed: z.number(), confidence: z.number() }),
  configs: z.array(z.object({
    name: z.string(),
    rank: z.number(),
    metrics: metricValues,
    interval,
    /** Its cutoff, when the configs have their own. */
    k: z.number().optional(),
    /** The means for one query, where they are known. */
    context_chars: z.number().optional(),
    latency_s: z.number().optional(),
    cost_usd: z.number().optional(),
    missingFromRun: z.array(z.string()),
    facts: runFacts.optional(),
    omitted: judgedSet.omitted,
  })),
  winner: z.string(),
  runnerUp: z.string(),
  ...pair.omit({ a: true, b: true }).shape,
  pairs: z.array(pair),
  /** The queries on which winner and runner-up differ most. */
  movers: z.array(z.object({ queryId: z.string(), winner: z.number(), runnerUp: z.number(), delta: z.number() })),
  summary: z.string(),
  /** The cheapest config that costs less than the winner, and is shown to be within `margin` of it. */
  cheapest: z.string().optional(),
  margin: z.number().optional(),
  ...judgedSet,
  /** `values` holds the compared metric for each of `configs`, in their order, and `evidence` their hits. */
  perQuery: z.array(z.object({
    queryId: z.string(),
    values: z.array(z.number()),
    ...queryFields,
    evidence: z.array(queryEvidence).optional(),
  })),
});

export type ComparisonResult = z.infer<typeof comparisonResult>;
