import { IdIndex, type IdList } from "./ids.ts";
import type { Qrels } from "./qrels.ts";
import type { Rows } from "./rows.ts";

/** All that scoring needs of a run. It is shared memory, so several threads can fill it. */
export interface Placement {
  /** For each judgment, the rank at which the run has that document, or zero. */
  ranks: Int32Array;
  /** For each query of the qrels, whether the run has it. */
  present: Int32Array;
  /** One word of `Evidence` flags. */
  evidence: Int32Array;
}

/** What a run's scores have been seen to do within one query. */
export const Evidence = { severalDocuments: 1, differ: 2, riseWithRank: 4, fallWithRank: 8 } as const;

export function emptyPlacement(qrels: Qrels): Placement {
  const shared = (length: number): Int32Array => new Int32Array(new SharedArrayBuffer(4 * length));
  return { ranks: shared(qrels.grades.length), present: shared(qrels.queries.count), evidence: shared(1) };
}

/** A judged query came back after it had been ranked. */
export class Interleaved extends Error {}

/** Finds where a query's judged documents rank. It never sorts the unjudged ones, which are nearly all of a run. */
export class Ranker {
  readonly #qrels: Qrels;
  readonly #placement: Placement;
  readonly #byScore: boolean;
  readonly #queryIndex: IdIndex;
  readonly #docIndex = new IdIndex();

  constructor(qrels: Qrels, placement: Placement, byScore: boolean) {
    this.#qrels = qrels;
    this.#placement = placement;
    this.#byScore = byScore;
    this.#queryIndex = new IdIndex().reset(qrels.queries, qrels.queries.count).putAll();
  }

  readonly place = (queries: IdList, index: number, rows: Rows): void => {
    const { present, evidence } = this.#placement;
    const query = this.#queryIndex.find(queries, index);
    if (query >= 0 && Atomics.exchange(present, query, 1) === 1) throw new Interleaved();
    const needsEvidence = this.#byScore && !(evidence[0] & Evidence.fallWithRank);
    if (query < 0 && !needsEvidence) return;
    if (!this.#byScore) { for (let row = 0; row < rows.docs.count; row++) rows.values[row] = -rows.marks[row]; }
    this.#dropRepeats(rows);
    if (needsEvidence) Atomics.or(evidence, 0, evidenceOf(rows));
    if (query >= 0) this.#rankJudged(query, rows);
  };

  #precedes({ values, docs }: Rows, a: number, b: number): boolean {
    if (values[a] !== values[b]) return values[a] > values[b];
    return this.#byScore ? docs.compare(a, b) > 0 : a < b;
  }

  /** Indexes the documents. The worse row of a repeated one gets the value NaN, which precedes nothing. */
  #dropRepeats(rows: Rows): void {
    const { docs, values } = rows;
    this.#docIndex.reset(docs, docs.count).putAll((row, earlier) => {
      values[values[row] > values[earlier] ? earlier : this.#docIndex.put(earlier)] = NaN;
    });
  }

  #rankJudged(query: number, rows: Rows): void {
    const { starts, docs } = this.#qrels;
    const found: { row: number; judgment: number; overtakers: number }[] = [];
    for (let judgment = starts[query]; judgment < starts[query + 1]; judgment++) {
      const row = this.#docIndex.find(docs, judgment);
      if (row >= 0) found.push({ row, judgment, overtakers: 0 });
    }
    if (found.length === 0) return;
    found.sort((a, b) => this.#precedes(rows, a.row, b.row) ? -1 : 1);

    // Each row counts against the best judged document that it precedes, and so against all below that one.
    const values = rows.values, count = rows.docs.count, lowest = values[found.at(-1)!.row];
    let best = 0, floor = Infinity, ceiling = -Infinity;
    for (let row = 0; row < count; row++) {
      const value = values[row];
      if (!(value >= lowest)) continue;
      // In a sorted run, most rows fall between the same two judged documents as the row before.
      if (value <= floor || value >= ceiling) {
        best = 0;
        for (let high = found.length; best < high;) {
          const middle = (best + high) >> 1;
          if (this.#precedes(rows, row, found[middle].row)) high = middle;
          else best = middle + 1;
        }
        floor = best < found.length ? values[found[best].row] : Infinity;
        ceiling = best > 0 ? values[found[best - 1].row] : Infinity;
      }
      if (best < found.length) found[best].overtakers++;
    }
    let rank = 1;
    for (const { judgment, overtakers } of found) this.#placement.ranks[judgment] = rank += overtakers;
  }
}

function evidenceOf({ values, marks, docs }: Rows): number {
  let first = -1, flags = 0, ranksDiffer = false;
  for (let row = 0; row < docs.count; row++) {
    if (Number.isNaN(values[row])) continue;
    if (first < 0) first = row;
    else flags |= Evidence.severalDocuments | (values[row] === values[first] ? 0 : Evidence.differ);
    ranksDiffer ||= marks[row] !== marks[first];
  }
  if (!ranksDiffer || !(flags & Evidence.differ)) return flags;
  const byRank = [...Array(docs.count).keys()].filter((row) => !Number.isNaN(values[row]))
    .sort((a, b) => marks[a] - marks[b] || values[a] - values[b]);
  for (let at = 1; at < byRank.length; at++) {
    const row = byRank[at], above = byRank[at - 1];
    if (marks[row] === marks[above] || values[row] === values[above]) continue;
    flags |= values[row] > values[above] ? Evidence.riseWithRank : Evidence.fallWithRank;
  }
  return flags;
}
