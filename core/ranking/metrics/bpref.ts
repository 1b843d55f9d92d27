import type { Metric } from "./metric.ts";

export const bpref: Metric = {
  name: "bpref",
  cutoff: "none",
  summary: "How rarely judged non-relevant documents come before the relevant ones.",
  score(ranking) {
    const { judged, relevantRanks, relevantTotal, judgedTotal } = ranking;
    const worstCase = Math.min(relevantTotal, judgedTotal - relevantTotal);
    let sum = 0;
    let found = 0;
    let nonRelevant = 0;
    for (const { rank } of judged) {
      if (rank !== relevantRanks[found]) {
        nonRelevant++;
        continue;
      }
      found++;
      sum += nonRelevant === 0 ? 1 : 1 - Math.min(nonRelevant, relevantTotal) / worstCase;
    }
    return ranking.perRelevant(sum);
  },
};
