import { keepAmongTop, TOP } from "../top.ts";
import { IdList } from "./ids.ts";
import { precedes } from "./order.ts";
import type { TopHit } from "./placement.ts";
import type { Rows } from "./rows.ts";
import type { Purpose } from "./scanner.ts";

/** The first hits of the queries that one thread has read, as bytes. Plain data, so it can cross between threads. */
export interface TopLists {
  ids: IdList;
  /** For each query of the qrels, where its hits start in `ids`, and how many there are. */
  starts: Int32Array;
  lengths: Uint8Array;
}

export function emptyTopLists(queries: number): TopLists {
  return { ids: new IdList(), starts: new Int32Array(queries), lengths: new Uint8Array(queries) };
}

export function keepTop(lists: TopLists, query: number, rows: Rows, purpose: Purpose, isRanked: boolean): void {
  const { values, docs } = rows;
  const best: number[] = [];
  const isBetter = (a: number, b: number): boolean => precedes(rows, a, b, purpose);
  let lowest = -Infinity;
  const count = isRanked ? Math.min(TOP, docs.count) : docs.count;
  for (let row = 0; row < count; row++) {
    if (!(values[row] >= lowest)) continue;
    keepAmongTop(best, row, isBetter);
    if (best.length === TOP) lowest = values[best[TOP - 1]];
  }
  lists.starts[query] = lists.ids.count;
  lists.lengths[query] = best.length;
  for (const row of best) lists.ids.pushFrom(docs, row);
}

/** Gives a query's first hits, whichever thread read it. */
export function topFinder(parts: readonly TopLists[]): (query: number) => TopHit[] {
  const texts = parts.map(({ ids }) => ids.texts());
  return (query) => {
    const hits: TopHit[] = [];
    parts.forEach(({ starts, lengths }, part) => {
      for (let at = 0; at < lengths[query]; at++) hits.push({ id: texts[part](starts[query] + at) });
    });
    return hits;
  };
}
