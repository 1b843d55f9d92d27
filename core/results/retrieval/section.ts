import { totalOf } from "../../base/omitted.ts";
import { isMeasure, parseMeasure, usageOf } from "../../ranking/measure.ts";
import { METRICS } from "../../ranking/metrics.ts";
import { type Agreement, canBeMean, hasCounts } from "../../scores/agreement.ts";
import type { Section } from "../../scores/section.ts";
import { retrievalBlocks, retrievalCaveats, weakestQueries } from "./describe.ts";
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
  agreement: retrievalAgreement,
};

function retrievalAgreement(retrieval: RetrievalResult): Agreement {
  const { queries, perQuery } = retrieval;
  const means = Object.entries(retrieval.metrics);
  return {
    omitted: hasCounts(retrieval),
    queries: queries > 0 && queries === totalOf(retrieval, "perQuery"),
    metrics: means.length > 0 &&
      means.every(([name, mean]) => canBeMean(mean, perQuery.map(({ metrics }) => metrics[name]), queries)),
  };
}
