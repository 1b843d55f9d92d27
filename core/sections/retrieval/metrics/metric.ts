import type { JudgedRanking } from "../ranking.ts";

export interface Metric {
  name: string;
  /** Whether the name takes `@k`. */
  cutoff: "required" | "optional" | "none";
  summary: string;
  /** Without a cutoff, `k` is infinite. */
  score(ranking: JudgedRanking, k: number): number;
}
