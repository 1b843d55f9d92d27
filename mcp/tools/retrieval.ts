import { InputError } from "../../core/base/error.ts";
import { isRecord } from "../../core/base/values.ts";
import { DEFAULT_CUTOFFS, usageOf } from "../../core/ranking/measure.ts";
import { METRICS } from "../../core/ranking/metrics/table.ts";

export const QRELS = "Relevance judgments: {query: {doc: grade}}, {query: [doc]}, TREC, CSV, or " +
  "records like {id, question, relevant_ids, snippets}.";
export const RUN = "What was retrieved: {query: [doc, best first]}, {query: {doc: score}}, TREC, CSV, or " +
  "records like {query_id, retrieved}. A hit may be an object with an id and a text.";
export const TEXTS = { queries: "Query text and tags: {id: text} or records.", corpus: "Document text, likewise." };

export const SCORING_OPTIONS = {
  k: `Cutoffs. Default: ${DEFAULT_CUTOFFS.join(", ")}.`,
  metrics: `Any of ${METRICS.map(usageOf).join(", ")}. A name without its @k is computed at each cutoff.`,
  level: "The lowest grade that is relevant. Default: any above 0.",
  emptyQueries: "Whether a query with no relevant document is skipped (default) or scores zero.",
  orderBy: "What orders a run: its scores (default) or its ranks.",
};

/** JavaScript sorts an object's whole-number keys, so the order they were written in is gone before a tool sees it. */
export function requireKnownOrder(run: unknown, orderBy: unknown, name: string): void {
  if (orderBy !== "rank" || !isRecord(run)) return;
  const isSorted = (docs: unknown): boolean => isRecord(docs) && /^\d{1,10}$/.test(Object.keys(docs)[0]);
  if (!Object.values(run).some(isSorted)) return;
  throw new InputError(
    `${name}: an object with numeric document ids has no order for orderBy "rank" to follow. Use {query: [doc, ...]}.`,
  );
}
