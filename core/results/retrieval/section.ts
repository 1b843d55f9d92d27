import * as z from "zod";
import { type DataField, idField, reporting } from "../../input/fields.ts";
import { LIMITS } from "../../input/limits.ts";
import type { Source } from "../../input/source.ts";
import { compileRegex } from "../../matching/regex.ts";
import { DEFAULT_CUTOFFS, expandMetrics, isMeasure, parseMeasure, usageOf } from "../../ranking/measure.ts";
import { METRICS } from "../../ranking/metrics.ts";
import type { Section } from "../../scores/section.ts";
import { retrievalBlocks, retrievalCaveats, weakestQueries } from "./describe.ts";
import { type RetrievalResult, retrievalResult } from "./result.ts";
import { retrievalScores } from "./scores.ts";

/** A list, or its only item. */
function oneOrMore<Item extends z.ZodType>(item: Item, limit: number): z.ZodType<z.output<Item>[]> {
  return z.union([z.array(item).min(1).max(limit), item.transform((only) => [only])]);
}

/** Keeps the text as it is, once `read` has found no fault in it. */
function readable(read: (text: string) => unknown): z.ZodString {
  return z.string().min(1).superRefine(reporting((text: string) => void read(text)));
}

/** The settings that decide what a ranking scores. `compare` takes what it does not set from `retrieval`. */
export const scoringFields = {
  k: oneOrMore(z.int().min(1).max(LIMITS.cutoff), LIMITS.metrics).optional().describe(
    `Cutoffs. Default: ${DEFAULT_CUTOFFS.join(", ")}.`,
  ),
  metrics: oneOrMore(readable((name) => expandMetrics([name])), LIMITS.metrics).optional().describe(
    `Any of ${METRICS.map(usageOf).join(", ")}. A name without its @k is computed at each cutoff.`,
  ),
  level: z.number().positive().optional().describe("The lowest grade that is relevant. Default: any above 0."),
  emptyQueries: z.enum(["skip", "zero"]).optional().describe(
    "Whether a query with no relevant document is skipped (default) or scores zero.",
  ),
  orderBy: z.enum(["score", "rank"]).optional().describe("What orders a run: its scores (default) or its ranks."),
  docId: z.string().min(1).optional().describe("The field of a hit that names its document, such as metadata.source."),
  docText: z.string().min(1).optional().describe("The field of a hit that holds its text."),
  docIdPattern: readable(compileRegex).optional()
    .describe("A regex whose first group is the document in a hit's id, such as ^(.*)#."),
  count: z.enum(["chunks", "documents"]).optional().describe("What k counts. Default: chunks."),
  labels: z.enum(["ids", "snippets"]).optional().describe("Which labels count when there are both. Default: ids."),
  judgedOnly: z.boolean().optional().describe("Drop unjudged hits before scoring, as trec_eval -J does."),
};

export interface Scoring extends z.output<z.ZodObject<typeof scoringFields>> {
  /** Queries that a live system could not be asked. They are left out, so that an outage is no zero. */
  unanswered?: ReadonlySet<string>;
}

/** What a report says of the queries and documents. */
export interface Texts {
  queries?: Source;
  corpus?: Source;
  explain?: string;
  mayLackExplained?: boolean;
}

export function textFields(data: DataField) {
  return {
    queries: data.optional().describe("The queries' text and tags, where the labels have none."),
    corpus: data.optional().describe("A file or folder of documents."),
    explain: idField.optional().describe("The id of a query whose hits and misses to show."),
  };
}

/** A run, and the corpus that it searched if that is its own: another chunking gives the same ids other texts. */
export interface RunSource {
  run: Source;
  corpus?: Source;
  /** Its own cutoff for the compared metric. */
  k?: number;
}

export type RetrievalJob = z.output<ReturnType<typeof retrievalSection>> & Scoring & Texts;

function retrievalSection(data: DataField, target = data) {
  return z.strictObject({
    qrels: data.describe("The relevance judgments."),
    run: target.describe("What was retrieved."),
    baselineRun: data.optional().describe("Main's run, scored on these labels as the baseline."),
    baselineCorpus: data.optional().describe("The corpus that main's run searched. Default: corpus."),
    ...textFields(data),
    ...scoringFields,
  });
}

export const retrieval: Section<RetrievalJob, RetrievalResult, "retrieval", "retrieval"> = {
  key: "retrieval",
  resultKey: "retrieval",
  title: "Retrieval",
  summary: "Scores one run against relevance judgments.",
  schema: retrievalSection,
  resultSchema: retrievalResult,
  gateMetrics: METRICS.map(usageOf),
  gateMetric: (text) => isMeasure(text) ? parseMeasure(text).name : undefined,
  scores: retrievalScores,
  reasons: retrievalCaveats,
  describe: retrievalBlocks,
  worstCases: weakestQueries,
};
