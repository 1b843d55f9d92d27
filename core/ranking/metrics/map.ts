import type { Metric } from "./metric.ts";

export const map: Metric = {
  name: "map",
  aliases: ["ap", "map_cut"],
  cutoff: "optional",
  summary: "Precision at each relevant document, averaged over all the relevant ones.",
  score: (ranking, k) =>
    ranking.perRelevant(
      ranking.relevantRanks.reduce((sum, rank, found) => rank <= k ? sum + (found + 1) / rank : sum, 0),
    ),
};
