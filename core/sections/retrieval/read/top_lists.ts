import { IdList } from "./ids.ts";
import { precedes } from "./order.ts";
import { TOP, type TopHit } from "./placement.ts";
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

export function keepTop(lists: TopLists, query: number, rows: Rows, purpose: Purpose): void {
  const { values, docs } = rows;
  const best: number[] = [];
  let lowest = -Infinity;
  for (let row = 0, count = docs.count; row < count; row++) {
    if (!(values[row] >= lowest)) continue;
    let at = best.length;
    for (; at > 0 && precedes(rows, row, best[at - 1], purpose); at--) if (at < TOP) best[at] = best[at - 1];
    if (at < TOP) best[at] = row;
    if (best.length === TOP) lowest = values[best[TOP - 1]];
  }
  lists.starts[query] = lists.ids.count;
  lists.lengths[query] = best.length;
  for (const row of best) lists.ids.pushFrom(docs, row);
}

export function topOf(parts: readonly TopLists[], query: number): TopHit[] {
  const part = parts.find(({ lengths }) => lengths[query] > 0);
  const hits: TopHit[] = [];
  for (let at = 0; part && at < part.lengths[query]; at++) hits.push({ id: part.ids.text(part.starts[query] + at) });
  return hits;
}
