import type { Metric } from "./metric.ts";

const PERSISTENCE = 0.8;

export const rbp: Metric = {
  name: "rbp",
  cutoff: "optional",
  summary: `Rank-biased precision at persistence ${PERSISTENCE}. Unlike trec_eval's, it ignores grades.`,
  takesSnippets: true,
  score: ({ relevantRanks }, k) =>
    (1 - PERSISTENCE) * relevantRanks.reduce((sum, rank) => rank <= k ? sum + PERSISTENCE ** (rank - 1) : sum, 0),
};
