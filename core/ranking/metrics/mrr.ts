import type { Metric } from "./metric.ts";

export const mrr: Metric = {
  name: "mrr",
  aliases: ["rr", "recip_rank"],
  takesSnippets: true,
  cutoff: "optional",
  summary: "One over the rank of the first relevant document.",
  score: (ranking, k) => ranking.relevantWithin(k) > 0 ? 1 / ranking.relevantRanks[0] : 0,
};
