import type { Metric } from "./metric.ts";

export const precision: Metric = {
  name: "precision",
  aliases: ["p"],
  takesSnippets: true,
  cutoff: "required",
  summary: "Relevant documents in the top k, divided by k.",
  score: (ranking, k) => ranking.relevantWithin(k) / k,
};
