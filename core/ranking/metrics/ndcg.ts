import type { Metric } from "./metric.ts";

export const ndcg: Metric = {
  name: "ndcg",
  aliases: ["ndcg_cut"],
  cutoff: "required",
  summary: "Grades in the top k, discounted by rank, as a share of the best possible.",
  score: withGain((grade) => grade),
};

export const ndcgExp: Metric = {
  name: "ndcg_exp",
  aliases: ["ndcg_burges"],
  cutoff: "required",
  summary: "As ndcg, with a gain of 2^grade - 1.",
  score: withGain((grade) => 2 ** grade - 1),
};

function withGain(gain: (grade: number) => number): Metric["score"] {
  return (ranking, k) => {
    const idealGrades = ranking.idealGrades(k);
    let gained = 0;
    let ideal = 0;
    for (const { rank, grade } of ranking.judged) {
      if (rank > k) break;
      gained += gain(grade) / Math.log2(rank + 1);
    }
    for (let rank = 1; rank <= k && rank <= idealGrades.length; rank++) {
      ideal += gain(idealGrades[rank - 1]) / Math.log2(rank + 1);
    }
    if (!Number.isFinite(ideal)) return NaN;
    return ideal === 0 ? 0 : gained / ideal;
  };
}
