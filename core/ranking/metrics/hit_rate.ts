import type { Metric } from "./metric.ts";

export const hitRate: Metric = {
  name: "hit_rate",
  aliases: ["success"],
  takesSnippets: true,
  cutoff: "required",
  summary: "1 when the top k holds a relevant document, else 0.",
  score: (ranking, k) => Number(ranking.relevantWithin(k) > 0),
};
