import type { JudgedRanking } from "../ranking.ts";

export interface Metric {
  name: string;
  /** What trec_eval, ir_measures and ranx call it, in lower case. */
  aliases?: readonly string[];
  /** Snippets do not say how many chunks are relevant, nor which were judged, and most metrics need to know. */
  takesSnippets?: boolean;
  /** Whether the name takes `@k`. */
  cutoff: "required" | "optional" | "none";
  summary: string;
  /** Without a cutoff, `k` is infinite. */
  score(ranking: JudgedRanking, k: number): number;
}
