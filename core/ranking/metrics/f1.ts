import type { Metric } from "./metric.ts";
import { precision } from "./precision.ts";
import { recall } from "./recall.ts";

export const f1: Metric = {
  name: "f1",
  cutoff: "required",
  summary: "The harmonic mean of precision and recall in the top k.",
  takesSnippets: true,
  score(ranking, k) {
    const exact = precision.score(ranking, k);
    const complete = recall.score(ranking, k);
    return exact + complete === 0 ? 0 : 2 * exact * complete / (exact + complete);
  },
};
