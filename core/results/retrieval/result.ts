import * as z from "zod";

export const metricValues = z.record(z.string(), z.number());

export const queryFields = { digest: z.string(), tags: z.array(z.string()).optional(), text: z.string().optional() };

/** Why a query scored as it did. Past 10,000 queries, only the weakest and those that moved most have it. */
export const queryEvidence = z.object({
  /** The first ten hits. The grade is null for an unjudged one, and a `repeat` of a document gains nothing. */
  top: z.array(z.object({
    id: z.string(),
    grade: z.number().min(0).nullable(),
    /** The hit's own id, where `id` is its document's. */
    chunk: z.string().optional(),
    repeat: z.boolean().optional(),
    excerpt: z.string().optional(),
    /** A snippet that it holds, or that its start or end cuts, with the text on each side. */
    around: z.object({
      before: z.string(),
      match: z.string(),
      after: z.string(),
      cut: z.enum(["start", "end"]).optional(),
    }).optional(),
  })).optional(),
  /** The best ten relevant documents or snippets that are not among them. The rank is null if never retrieved. */
  missed: z.array(z.object({
    id: z.string(),
    grade: z.number(),
    rank: z.number().min(1).nullable(),
    /** No hit holds the snippet, and one has a part of it at its edge. */
    cut: z.boolean().optional(),
    /** No document of the corpus holds the snippet. */
    stray: z.boolean().optional(),
    excerpt: z.string().optional(),
  })).optional(),
  /** When there are over ten, how many there are of each kind. */
  allMissed: metricValues.optional(),
  /** How many hits count, where the metric's name does not say. */
  cutoff: z.number().optional(),
});

/** What reading and ranking one run showed. Older results have none. */
export const runFacts = z.object({
  queriesOnlyInRun: z.number(),
  repeatedRows: z.number(),
  /** Queries in which the order of equal scores decided a metric's value. */
  tiedQueries: z.number(),
  /** The metric at whose cutoff the misses are counted. Without it, that is 10. */
  metric: z.string().optional(),
  /** Relevant documents or snippets outside the cutoff, over all queries. */
  rankedTooLow: z.number(),
  neverRetrieved: z.number(),
  /** Of those never retrieved, the snippets that a chunk's edge cuts. */
  cutSnippets: z.number().optional(),
  /** Of those never retrieved, the snippets that are in no document. */
  straySnippets: z.number().optional(),
  /** The share of the top 10 hits that have a grade. Only where the labels hold non-relevant judgments. */
  judgedShare: z.number().optional(),
});

const stray = z.object({
  queryId: z.string(),
  snippet: z.string(),
  nearest: z.object({ id: z.string(), text: z.string() }).optional(),
});

export const judgedSet = {
  /** How many queries the means cover. */
  queries: z.number(),
  skippedQueries: z.array(z.string()),
  /** The snippets that are in no document of the corpus. */
  strays: z.array(stray).optional(),
  settings: z.object({
    level: z.number().optional(),
    emptyQueries: z.enum(["skip", "zero"]),
    orderBy: z.enum(["score", "rank"]),
    docId: z.string().optional(),
    docText: z.string().optional(),
    docIdPattern: z.string().optional(),
    count: z.literal("documents").optional(),
    labels: z.literal("snippets").optional(),
    judgedOnly: z.literal(true).optional(),
  }),
  /** The id of the query that `explain` asked for. */
  explain: z.string().optional(),
  omitted: z.record(z.string(), z.number()).optional(),
};

export const retrievalResult = z.object({
  ...judgedSet,
  missingFromRun: z.array(z.string()),
  /** Scored queries that the run has, with no hits. */
  emptyInRun: z.array(z.string()).optional(),
  metrics: metricValues,
  facts: runFacts.optional(),
  perQuery: z.array(
    z.object({
      queryId: z.string(),
      metrics: metricValues,
      ...queryFields,
      /** So that a later run can be scored on them. Left out when the qrels are large. */
      labels: metricValues.optional(),
      ...queryEvidence.shape,
    }),
  ),
});

export type RetrievalResult = z.infer<typeof retrievalResult>;
export type ScoringSettings = RetrievalResult["settings"];
export type QueryEvidence = z.infer<typeof queryEvidence>;
export type RunFacts = z.infer<typeof runFacts>;

export type Stray = z.infer<typeof stray>;
