import type { Metric } from "./metric.ts";

export const rPrecision: Metric = {
  name: "r_precision",
  aliases: ["rprec", "r-precision"],
  cutoff: "none",
  summary: "Precision at the rank that equals the number of relevant documents.",
  score: (ranking) => ranking.perRelevant(ranking.relevantWithin(ranking.relevantTotal)),
};
