import type { Metric } from "./metric.ts";

export const recall: Metric = {
  name: "recall",
  aliases: ["r"],
  takesSnippets: true,
  cutoff: "required",
  summary: "Share of the relevant documents found in the top k.",
  score: (ranking, k) => ranking.perRelevant(ranking.foundWithin(k)),
};
