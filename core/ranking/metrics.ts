import { type JudgedRanking, within } from "./ranking.ts";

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

const PERSISTENCE = 0.8;

export const METRICS: readonly Metric[] = [
  {
    name: "recall",
    aliases: ["r"],
    takesSnippets: true,
    cutoff: "required",
    summary: "Share of the relevant documents found in the top k.",
    score: (ranking, k) => ranking.perRelevant(ranking.foundWithin(k)),
  },
  {
    name: "precision",
    aliases: ["p"],
    takesSnippets: true,
    cutoff: "required",
    summary: "Relevant documents in the top k, divided by k.",
    score: (ranking, k) => ranking.relevantWithin(k) / k,
  },
  {
    name: "ndcg",
    aliases: ["ndcg_cut"],
    cutoff: "required",
    summary: "Grades in the top k, discounted by rank, as a share of the best possible.",
    score: withGain((grade) => grade),
  },
  {
    name: "hit_rate",
    aliases: ["success"],
    takesSnippets: true,
    cutoff: "required",
    summary: "1 when the top k holds a relevant document, else 0.",
    score: (ranking, k) => Number(ranking.relevantWithin(k) > 0),
  },
  {
    name: "mrr",
    aliases: ["rr", "recip_rank"],
    takesSnippets: true,
    cutoff: "optional",
    summary: "One over the rank of the first relevant document.",
    score: (ranking, k) => ranking.relevantWithin(k) > 0 ? 1 / ranking.relevantRanks[0] : 0,
  },
  {
    name: "map",
    aliases: ["ap", "map_cut"],
    cutoff: "optional",
    summary: "Precision at each relevant document, averaged over all the relevant ones.",
    score: (ranking, k) =>
      ranking.perRelevant(
        ranking.relevantRanks.reduce((sum, rank, found) => rank <= k ? sum + (found + 1) / rank : sum, 0),
      ),
  },
  {
    name: "r_precision",
    aliases: ["rprec", "r-precision"],
    cutoff: "none",
    summary: "Precision at the rank that equals the number of relevant documents.",
    score: (ranking) => ranking.perRelevant(ranking.relevantWithin(ranking.relevantTotal)),
  },
  {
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
  },
  {
    name: "judged",
    cutoff: "required",
    summary: "Judged documents in the top k, divided by k.",
    score: (ranking, k) => (ranking.judged.filter(({ rank }) => rank <= k).length + within(ranking.repeatRanks, k)) / k,
  },
  {
    name: "f1",
    cutoff: "required",
    summary: "The harmonic mean of precision and recall in the top k.",
    takesSnippets: true,
    score(ranking, k) {
      const exact = ranking.relevantWithin(k) / k;
      const complete = ranking.perRelevant(ranking.foundWithin(k));
      return exact + complete === 0 ? 0 : 2 * exact * complete / (exact + complete);
    },
  },
  {
    name: "rbp",
    cutoff: "optional",
    summary: `Rank-biased precision at persistence ${PERSISTENCE}. Unlike trec_eval's, it ignores grades.`,
    takesSnippets: true,
    score: ({ relevantRanks }, k) =>
      (1 - PERSISTENCE) * relevantRanks.reduce((sum, rank) => rank <= k ? sum + PERSISTENCE ** (rank - 1) : sum, 0),
  },
  {
    name: "ndcg_exp",
    aliases: ["ndcg_burges"],
    cutoff: "required",
    summary: "As ndcg, with a gain of 2^grade - 1.",
    score: withGain((grade) => 2 ** grade - 1),
  },
];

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
