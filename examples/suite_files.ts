import suite from "./evalsmith.yaml" with { type: "text" };
import live from "./live/evalsmith.yaml" with { type: "text" };
import app from "./live/app.mjs" with { type: "text" };
import cases from "./live/cases.yaml" with { type: "text" };
import corpus from "./rag/corpus.json" with { type: "text" };
import queries from "./rag/queries.json" with { type: "text" };
import qrels from "./rag/qrels.json" with { type: "text" };
import bm25 from "./rag/bm25.json" with { type: "text" };
import hybrid from "./rag/hybrid.json" with { type: "text" };
import hybridRerank from "./rag/hybrid-rerank.json" with { type: "text" };
import trace from "./agent/trace.json" with { type: "text" };
import expected from "./agent/expected.json" with { type: "text" };
import golden from "./prompts/golden.json" with { type: "text" };
import baseline from "./prompts/baseline.json" with { type: "text" };
import candidate from "./prompts/candidate.json" with { type: "text" };
import candidateRegressed from "./prompts/candidate-regressed.json" with { type: "text" };

/** The example suite by path, embedded in the program. */
export const SUITE_FILES: Readonly<Record<string, string>> = {
  "evalsmith.yaml": suite,
  "live/evalsmith.yaml": live,
  "live/app.mjs": app,
  "live/cases.yaml": cases,
  "rag/corpus.json": corpus,
  "rag/queries.json": queries,
  "rag/qrels.json": qrels,
  "rag/bm25.json": bm25,
  "rag/hybrid.json": hybrid,
  "rag/hybrid-rerank.json": hybridRerank,
  "agent/trace.json": trace,
  "agent/expected.json": expected,
  "prompts/golden.json": golden,
  "prompts/baseline.json": baseline,
  "prompts/candidate.json": candidate,
  "prompts/candidate-regressed.json": candidateRegressed,
};
