import type { Qrels, QrelsKeys } from "../records/qrels.ts";
import { keepAmongTop, TOP } from "../top.ts";
import { Interleaved } from "./collector.ts";
import { IdIndex, IdList } from "./ids.ts";
import { countOrder, type OrderCounts, orient, precedes } from "./order.ts";
import {
  emptyFindings,
  type Findings,
  type PlacedRun,
  type Placement,
  QueryFinder,
  shownGrade,
  type TopHit,
} from "./placement.ts";
import type { Rows } from "./rows.ts";
import type { Purpose } from "./layout.ts";

export interface RankerFindings extends Findings {
  /** The first hits of the queries that one thread has read, and where each query's start. -1 is another thread's. */
  tops: IdList;
  topStarts: Int32Array;
}

interface Found {
  row: number;
  judgment: number;
  overtakers: number;
  /** Rows with its score between it and the judged document above, and from it to the one below. */
  tiedAbove: number;
  tiedBelow: number;
}

/** Finds where a query's judged documents rank. It never sorts the unjudged ones, which are nearly all of a run. */
export class Ranker {
  readonly findings: RankerFindings;
  readonly #qrels: QrelsKeys;
  readonly placement: Placement;
  readonly #purpose: Purpose;
  readonly #queries: QueryFinder;
  readonly #docIndex = new IdIndex();

  constructor(qrels: QrelsKeys, placement: Placement, purpose: Purpose) {
    this.#qrels = qrels;
    this.placement = placement;
    this.#purpose = purpose;
    this.#queries = new QueryFinder(qrels);
    this.findings = { ...emptyFindings(), tops: new IdList(), topStarts: new Int32Array(qrels.queries.count).fill(-1) };
  }

  readonly onQuery = (queries: IdList, index: number, rows: Rows): void => {
    const { present, hitCounts } = this.placement;
    const findings = this.findings;
    const query = this.#queries.find(queries, index);
    if (query >= 0 && Atomics.exchange(present, query, 1) === 1) throw new Interleaved();
    rows.docs = rows.docs.composed();
    orient(rows, this.#purpose);
    const repeats = this.#dropRepeats(rows);
    // In most runs, a row's place is its rank.
    const isRanked = countOrder(rows, findings.order, this.#purpose) && repeats === 0;
    if (query < 0) return void findings.onlyInRun.add(queries.text(index));
    findings.repeatedRows += repeats;
    hitCounts[query] = rows.docs.count - repeats;
    this.#keepTop(query, rows, isRanked);
    this.#rankJudged(query, rows, isRanked);
  };

  /** Indexes the documents. The worse row of a repeated one gets the value NaN, which precedes nothing. */
  #dropRepeats({ docs, values }: Rows): number {
    let repeats = 0;
    this.#docIndex.reset(docs, docs.count).putAll((row, earlier) => {
      values[values[row] > values[earlier] ? earlier : this.#docIndex.put(earlier)] = NaN;
      repeats++;
    });
    return repeats;
  }

  #keepTop(query: number, rows: Rows, isRanked: boolean): void {
    const { values, docs } = rows;
    const best: number[] = [];
    const isBetter = (a: number, b: number): boolean => precedes(rows, a, b, this.#purpose);
    let lowest = -Infinity;
    const count = isRanked ? Math.min(TOP, docs.count) : docs.count;
    for (let row = 0; row < count; row++) {
      if (!(values[row] >= lowest)) continue;
      keepAmongTop(best, row, isBetter);
      if (best.length === TOP) lowest = values[best[TOP - 1]];
    }
    const { tops, topStarts } = this.findings;
    topStarts[query] = tops.count;
    for (const row of best) tops.pushFrom(docs, row);
  }

  #rankJudged(query: number, rows: Rows, isRanked: boolean): void {
    const { starts, keys } = this.#qrels;
    const purpose = this.#purpose;
    const found: Found[] = [];
    for (let judgment = starts[query]; judgment < starts[query + 1]; judgment++) {
      const row = this.#docIndex.find(keys, judgment);
      if (row < 0) continue;
      if (isRanked) this.placement.ranks[judgment] = row + 1;
      else found.push({ row, judgment, overtakers: 0, tiedAbove: 0, tiedBelow: 0 });
    }
    if (found.length === 0) return;
    found.sort((a, b) => precedes(rows, a.row, b.row, purpose) ? -1 : 1);

    // Each row counts against the best judged document that it precedes, and so against all below that one.
    const values = rows.values;
    const count = rows.docs.count;
    const lowest = values[found.at(-1)!.row];
    let best = 0;
    let floor = Infinity;
    let ceiling = -Infinity;
    for (let row = 0; row < count; row++) {
      const value = values[row];
      if (!(value >= lowest)) continue;
      // In a sorted run, most rows fall between the same two judged documents as the row before.
      if (value <= floor || value >= ceiling) {
        best = 0;
        for (let high = found.length; best < high;) {
          const middle = (best + high) >> 1;
          if (precedes(rows, row, found[middle].row, purpose)) high = middle;
          else best = middle + 1;
        }
        floor = best < found.length ? values[found[best].row] : Infinity;
        ceiling = best > 0 ? values[found[best - 1].row] : Infinity;
        if (value === floor) found[best].tiedAbove++;
        if (value === ceiling) found[best - 1].tiedBelow++;
      }
      if (best < found.length) found[best].overtakers++;
    }
    let rank = 1;
    for (const { judgment, overtakers } of found) this.placement.ranks[judgment] = rank += overtakers;
    if (purpose !== "rank") this.#markTies(found, values);
  }

  #markTies(found: readonly Found[], values: Float64Array): void {
    const { ranks, tieStarts, tieEnds } = this.placement;
    for (let first = 0, last = 0; first < found.length; first = ++last) {
      while (last + 1 < found.length && values[found[last + 1].row] === values[found[first].row]) last++;
      const start = ranks[found[first].judgment] - found[first].tiedAbove;
      const end = ranks[found[last].judgment] + found[last].tiedBelow - 1;
      for (let at = first; end > start && at <= last; at++) {
        tieStarts[found[at].judgment] = start;
        tieEnds[found[at].judgment] = end;
      }
    }
  }
}

/** Joins what the threads have found. */
export function joined(qrels: Qrels, placement: Placement, parts: readonly RankerFindings[]): PlacedRun {
  const all = emptyFindings();
  for (const { order, repeatedRows, onlyInRun } of parts) {
    for (const key of Object.keys(order) as (keyof OrderCounts)[]) all.order[key] += order[key];
    all.repeatedRows += repeatedRows;
    for (const id of onlyInRun) all.onlyInRun.add(id);
  }
  const topOf = (query: number): TopHit[] => {
    const hits: TopHit[] = [];
    for (const { tops, topStarts } of parts) {
      const length = topStarts[query] < 0 ? 0 : Math.min(TOP, placement.hitCounts[query]);
      for (let at = 0; at < length; at++) hits.push({ id: tops.text(topStarts[query] + at), grade: null });
    }
    for (let judgment = qrels.starts[query]; judgment < qrels.starts[query + 1]; judgment++) {
      const rank = placement.ranks[judgment];
      if (rank <= TOP && rank > 0) hits[rank - 1].grade = shownGrade(qrels.grades[judgment]);
    }
    return hits;
  };
  return { ...placement, ...all, topOf };
}
