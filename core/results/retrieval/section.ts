import { isMeasure, parseMeasure, usageOf } from "../../ranking/measure.ts";
import { METRICS } from "../../ranking/metrics.ts";
import type { Section } from "../../scores/section.ts";
import { retrievalAgreement } from "./agreement.ts";
import { explainQuery, retrievalBlocks, retrievalCaveats, weakestQueries } from "./describe.ts";
import { type RetrievalJob, retrievalSection } from "./job.ts";
import { type RetrievalResult, retrievalResult } from "./result.ts";
import { retrievalScores } from "./scores.ts";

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
  explain: explainQuery,
  agreement: retrievalAgreement,
};
