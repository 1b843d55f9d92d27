import type { Qrels } from "./read/qrels.ts";

export interface JudgedDocument {
  /** From 1. */
  rank: number;
  grade: number;
}

export function isRelevant(grade: number, level: number | undefined): boolean {
  return level === undefined ? grade > 0 : grade >= level;
}

/** One query's ranking as every metric sees it: where the judged documents are, and what the qrels hold. */
export class JudgedRanking {
  /** The retrieved documents that have a grade of 0 or more, best rank first. */
  readonly judged: JudgedDocument[] = [];
  /** The ranks of the relevant ones among them. */
  readonly relevantRanks: number[] = [];
  /** Every grade above 0 in the qrels, highest first. */
  readonly idealGrades: number[] = [];
  readonly relevantTotal: number = 0;
  readonly judgedTotal: number = 0;

  constructor({ starts, grades }: Qrels, query: number, ranks: Int32Array, level: number | undefined) {
    for (let judgment = starts[query]; judgment < starts[query + 1]; judgment++) {
      const grade = grades[judgment];
      if (grade < 0) continue;
      this.judgedTotal++;
      if (isRelevant(grade, level)) this.relevantTotal++;
      if (grade > 0) this.idealGrades.push(grade);
      if (ranks[judgment] > 0) this.judged.push({ rank: ranks[judgment], grade });
    }
    this.idealGrades.sort((a, b) => b - a);
    this.judged.sort((a, b) => a.rank - b.rank);
    for (const { rank, grade } of this.judged) if (isRelevant(grade, level)) this.relevantRanks.push(rank);
  }

  relevantWithin(k: number): number {
    const beyond = this.relevantRanks.findIndex((rank) => rank > k);
    return beyond < 0 ? this.relevantRanks.length : beyond;
  }

  /** A sum as a share of the relevant documents. With a `level` there may be none, and then it is 0. */
  perRelevant(sum: number): number {
    return this.relevantTotal === 0 ? 0 : sum / this.relevantTotal;
  }
}
