import type { Metric } from "./metric.ts";

export const recall: Metric = {
  name: "recall",
  cutoff: "required",
  summary: "Share of the relevant documents found in the top k.",
  score: (ranking, k) => ranking.perRelevant(ranking.relevantWithin(k)),
};
