import { retrieval } from "../../core/results/retrieval/section.ts";
import { sectionTool } from "./section.ts";
export const QRELS = "Relevance judgments: {query: {doc: grade}}, {query: [doc]}, TREC, CSV, or " +
  "records like {id, question, relevant_ids, snippets}.";
export const RUN = "What was retrieved: {query: [doc, best first]}, {query: {doc: score}}, TREC, CSV, or " +
  "records like {query_id, retrieved}. A hit may be an object with an id and a text.";
export const TEXTS = { queries: "Query text and tags: {id: text} or records.", corpus: "Document text, likewise." };

export const evaluateRetrieval = sectionTool(retrieval, {
  name: "evaluate_retrieval",
  title: "Evaluate retrieval",
  description: "Scores one retrieval run against relevance judgments: recall, precision, nDCG, MRR and more, as " +
    "means and per query. Give qrels or qrelsPath, and run or runPath. The weakest queries, and the one that " +
    "`explain` names, have their `top` hits and what they `missed`.",
  data: { qrels: QRELS, run: RUN, ...TEXTS },
  required: () => ["qrels", "run"],
  leftOut: ["baselineRun", "baselineCorpus"],
});
