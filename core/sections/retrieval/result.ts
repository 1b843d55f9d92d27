import * as z from "zod";

export const metricValues = z.record(z.string(), z.number());

export const queryFields = { digest: z.string(), tags: z.array(z.string()).optional() };

export const judgedSet = {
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
  perQuery: z.array(z.object({ queryId: z.string(), metrics: metricValues, ...queryFields })),
});

export type RetrievalResult = z.infer<typeof retrievalResult>;
export type ScoringSettings = RetrievalResult["settings"];
