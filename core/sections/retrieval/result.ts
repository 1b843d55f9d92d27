import * as z from "zod";
import { interval, pair } from "../../stats/schema.ts";

const metricValues = z.record(z.string(), z.number());

const judgedSet = {
  /** How many queries the means cover. */
  queries: z.number(),
  skippedQueries: z.array(z.string()),
  settings: z.object({
    level: z.number().optional(),
    emptyQueries: z.enum(["skip", "zero"]),
    orderBy: z.enum(["score", "rank"]),
  }),
  omitted: z.record(z.string(), z.number()).optional(),
};

export const retrievalResult = z.object({
  ...judgedSet,
  missingFromRun: z.array(z.string()),
  metrics: metricValues,
  perQuery: z.array(z.object({ queryId: z.string(), metrics: metricValues, digest: z.string() })),
});

export const comparisonResult = z.object({
  metric: z.string(),
  bootstrap: z.object({ samples: z.number(), seed: z.number(), confidence: z.number() }),
  configs: z.array(z.object({
    name: z.string(),
    rank: z.number(),
    metrics: metricValues,
    interval,
    missingFromRun: z.array(z.string()),
    omitted: judgedSet.omitted,
  })),
  winner: z.string(),
  runnerUp: z.string(),
  ...pair.omit({ a: true, b: true }).shape,
  pairs: z.array(pair),
  /** The queries on which winner and runner-up differ most. */
  movers: z.array(z.object({ queryId: z.string(), winner: z.number(), runnerUp: z.number(), delta: z.number() })),
  summary: z.string(),
  ...judgedSet,
  /** `values` holds the compared metric for each of `configs`, in their order. */
  perQuery: z.array(z.object({ queryId: z.string(), values: z.array(z.number()), digest: z.string() })),
});

export type RetrievalResult = z.infer<typeof retrievalResult>;
export type ComparisonResult = z.infer<typeof comparisonResult>;
export type ScoringSettings = RetrievalResult["settings"];
