import type { Qrels } from "./records/qrels.ts";
import type { PlacedRun } from "./scan/placement.ts";
import { keepAmongTop, TOP } from "./top.ts";

interface JudgedDocument {
  /** From 1. */
  rank: number;
  grade: number;
}

/** Which way equal scores are settled: by the documented rule, or as well or as badly as they could be. */
type TieBreak = "rule" | "best" | "worst";

/** Where a run put each judgment. */
type Placements =
  & { ranks: ArrayLike<number> }
  & Pick<PlacedRun, "holding" | "judgedRepeats">
  & Partial<Record<"tieStarts" | "tieEnds", ArrayLike<number>>>;

/** Past this many items, a counting sort is several times faster. */
const FEW = 16;

export function isRelevant(grade: number, level: number | undefined): boolean {
  return level === undefined ? grade > 0 : grade >= level;
}

/** One query's ranking as every metric sees it: where the judged documents are, and what the qrels hold. */
export class JudgedRanking {
  /** The retrieved documents or snippets that have a grade of 0 or more, best rank first. */
  readonly judged: (JudgedDocument & { judgment: number })[] = [];
  /** The ranks of the relevant hits. */
  readonly relevantRanks: number[] = [];
  /** The ranks of the relevant judgments. One hit may hold several snippets, and one snippet be in several hits. */
  readonly foundRanks: number[] = [];
  /** The ranks of the further chunks of judged documents. */
  readonly repeatRanks: readonly number[];
  readonly relevantTotal: number = 0;
  readonly judgedTotal: number = 0;
  /** The query's grades, and the `TOP` highest of those above 0. Few measures need the rest sorted. */
  readonly #grades: () => Iterable<number>;
  readonly #topGains: number[] = [];

  constructor(
    qrels: { starts: ArrayLike<number>; grades: Float64Array | number[] } & Pick<Qrels, "kind">,
    query: number,
    run: Placements,
    settings: { level?: number; judgedOnly?: boolean },
    ties: TieBreak = "rule",
  ) {
    const { starts, grades, kind } = qrels;
    const { level, judgedOnly } = settings;
    for (let judgment = starts[query]; judgment < starts[query + 1]; judgment++) {
      const grade = grades[judgment];
      if (grade < 0) continue;
      this.judgedTotal++;
      if (isRelevant(grade, level)) this.relevantTotal++;
      if (grade > (this.#topGains[TOP - 1] ?? 0)) keepAmongTop(this.#topGains, grade, isHigher);
      if (run.ranks[judgment] > 0) this.judged.push({ rank: run.ranks[judgment], grade, judgment });
    }
    this.#grades = () => grades.slice(starts[query], starts[query + 1]);
    if (ties !== "rule") this.#settleTies(run, ties, kind === "ids");
    this.judged = byRank(this.judged);
    const repeats = run.judgedRepeats?.[query] ?? [];
    this.repeatRanks = judgedOnly ? this.#dropUnjudged(repeats) : repeats;
    for (const { rank, grade } of this.judged) if (isRelevant(grade, level)) this.foundRanks.push(rank);
    this.relevantRanks = kind === "snippets" && ties === "rule" ? run.holding?.[query] ?? [] : this.foundRanks;
  }

  /** At least the `k` highest grades above 0 in the qrels, highest first. */
  idealGrades(k: number): ArrayLike<number> {
    return k <= TOP ? this.#topGains : new Float64Array(this.#grades()).filter((grade) => grade > 0).sort().reverse();
  }

  relevantWithin(k: number): number {
    return within(this.relevantRanks, k);
  }

  foundWithin(k: number): number {
    return within(this.foundRanks, k);
  }

  /** A sum as a share of the relevant documents. With a `level` there may be none, and then it is 0. */
  perRelevant(sum: number): number {
    return this.relevantTotal === 0 ? 0 : sum / this.relevantTotal;
  }

  #settleTies({ tieStarts = [], tieEnds = [] }: Placements, ties: TieBreak, takeTurns: boolean): void {
    const taken = new Map<number, number>();
    for (const document of this.judged.toSorted((a, b) => b.grade - a.grade)) {
      const start = tieStarts[document.judgment];
      if (start === 0) continue;
      const before = taken.get(start) ?? 0;
      document.rank = ties === "best" ? start + before : tieEnds[document.judgment] - before;
      if (takeTurns) taken.set(start, before + 1);
    }
  }

  /** Moves the judged hits up, and gives the new ranks of the repeats among them. */
  #dropUnjudged(repeats: readonly number[]): number[] {
    const further = repeats.map((rank) => ({ rank }));
    byRank([...this.judged, ...further]).forEach((hit, index) => hit.rank = index + 1);
    return further.map(({ rank }) => rank);
  }
}

function isHigher(a: number, b: number): boolean {
  return a > b;
}

/** Sorts, keeping the order of equal ranks. */
function byRank<Hit extends { rank: number }>(hits: Hit[]): Hit[] {
  if (hits.length <= FEW) return hits.sort((a, b) => a.rank - b.rank);
  const deepest = hits.reduce((most, { rank }) => Math.max(most, rank), 0);
  // For each rank, how many hits come before its next one.
  const before = new Int32Array(deepest + 2);
  for (const { rank } of hits) before[rank + 1]++;
  for (let rank = 1; rank <= deepest; rank++) before[rank] += before[rank - 1];
  const sorted = hits.slice();
  for (const hit of hits) sorted[before[hit.rank]++] = hit;
  return sorted;
}

export function within(ranks: readonly number[], k: number): number {
  let count = 0;
  while (count < ranks.length && ranks[count] <= k) count++;
  return count;
}
