import { within } from "../ranking.ts";
import type { Metric } from "./metric.ts";

export const judged: Metric = {
  name: "judged",
  cutoff: "required",
  summary: "Judged documents in the top k, divided by k.",
  score: (ranking, k) => (ranking.judged.filter(({ rank }) => rank <= k).length + within(ranking.repeatRanks, k)) / k,
};
