import type { Metric } from "./metric.ts";

export const ndcg: Metric = {
  name: "ndcg",
  cutoff: "required",
  summary: "Grades in the top k, discounted by rank, as a share of the best possible.",
  score({ judged, idealGrades }, k) {
    let gained = 0, ideal = 0;
    for (const { rank, grade } of judged) {
      if (rank > k) break;
      gained += grade / Math.log2(rank + 1);
    }
    for (let rank = 1; rank <= k && rank <= idealGrades.length; rank++) {
      ideal += idealGrades[rank - 1] / Math.log2(rank + 1);
    }
    return ideal === 0 ? 0 : gained / ideal;
  },
};
