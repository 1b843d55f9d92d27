import type { Rows } from "./rows.ts";
import type { Purpose } from "./layout.ts";

/** With fewer queries, an odd order may be chance. */
const ENOUGH_QUERIES = 5;

/** How many queries show each pattern of scores, for `orderFault`. */
export type OrderCounts = Record<
  "queries" | "several" | "differ" | "riseWithRank" | "fallWithRank" | "onlyRiseDownFile",
  number
>;

export function emptyOrderCounts(): OrderCounts {
  return { queries: 0, several: 0, differ: 0, riseWithRank: 0, fallWithRank: 0, onlyRiseDownFile: 0 };
}

/** Turns the values into ones that are higher for a better hit. */
export function orient({ values, marks, docs }: Rows, purpose: Purpose): void {
  if (purpose === "score") return;
  const lowestFirst = purpose === "rank" ? marks : values;
  for (let row = 0; row < docs.count; row++) values[row] = -lowestFirst[row];
}

/** Equal scores order by id, as in trec_eval, and equal ranks by their place in the file. */
export function precedes({ values, docs }: Rows, a: number, b: number, purpose: Purpose): boolean {
  if (values[a] !== values[b]) return values[a] > values[b];
  return purpose === "rank" ? a < b : docs.compare(a, b) > 0;
}

/**
 * Adds one query to the counts, and says whether each row is worse than the one before. Rows whose value is NaN have
 * been dropped.
 */
export function countOrder(rows: Rows, counts: OrderCounts, purpose: Purpose): boolean {
  const { values, marks, docs: { count } } = rows;
  let previous = -1;
  let ties = false;
  let rises = false;
  let falls = false;
  let ranksRise = true;
  let hasRanks = false;
  for (let row = 0; row < count; row++) {
    const value = values[row];
    if (Number.isNaN(value)) continue;
    if (previous >= 0) {
      if (value < values[previous]) falls = true;
      else if (value > values[previous]) rises = true;
      else ties = true;
      if (marks[row] !== marks[previous]) hasRanks = true;
      if (marks[row] <= marks[previous]) ranksRise = false;
    }
    previous = row;
  }
  const onlyFalls = !rises && !ties;
  if (purpose === "rank") return onlyFalls;
  counts.queries++;
  counts.several += Number(rises || falls || ties);
  counts.differ += Number(rises || falls);
  if (!hasRanks) {
    // A column that is named for distances leaves no doubt.
    counts.onlyRiseDownFile += Number(rises && !falls && purpose === "score");
    return onlyFalls;
  }
  const withRank = ranksRise ? { rises, falls } : trendWithRank(rows);
  counts.riseWithRank += Number(withRank.rises);
  counts.fallWithRank += Number(withRank.falls);
  return onlyFalls;
}

function trendWithRank(rows: Rows): { rises: boolean; falls: boolean } {
  const { values, marks } = rows;
  const byRank = placedByRank(rows) ?? sortedByRank(rows);
  let rises = false;
  let falls = false;
  for (let at = 0, above = -1; at < byRank.length; at++) {
    const row = byRank[at];
    if (row < 0) continue;
    if (above >= 0 && marks[row] !== marks[above]) {
      if (values[row] > values[above]) rises = true;
      else if (values[row] < values[above]) falls = true;
    }
    above = row;
  }
  return { rises, falls };
}

let slots = new Int32Array(0);

/** The row at each rank, or -1, until the next call. Ranks are nearly always distinct small integers: no sort. */
function placedByRank({ values, marks, docs: { count } }: Rows): Int32Array | undefined {
  const size = 2 * count + 1;
  if (slots.length < size) slots = new Int32Array(2 * size);
  const byRank = slots.fill(-1, 0, size);
  let highest = 0;
  for (let row = 0; row < count; row++) {
    if (Number.isNaN(values[row])) continue;
    const rank = marks[row] | 0;
    if (rank !== marks[row] || rank < 0 || rank >= size || byRank[rank] >= 0) return undefined;
    byRank[rank] = row;
    highest = Math.max(highest, rank);
  }
  return byRank.subarray(0, highest + 1);
}

function sortedByRank({ values, marks, docs }: Rows): Int32Array {
  const kept = [...Array(docs.count).keys()].filter((row) => !Number.isNaN(values[row]));
  return Int32Array.from(kept.sort((a, b) => marks[a] - marks[b] || values[a] - values[b]));
}

/** Why the scores cannot be trusted to order the run. `isChosen` says that the user asked for them. */
export function orderFault(counts: OrderCounts, isChosen: boolean): string | undefined {
  const { queries, several, differ, riseWithRank, fallWithRank, onlyRiseDownFile } = counts;
  const remedy = "Use --order-by rank (orderBy: rank) to follow the rank column, or else the file's order.";
  if (several > 0 && differ === 0) {
    return `every query gives all its documents the same score, so the scores order nothing. ${remedy}`;
  }
  if (isChosen) return undefined;
  const choice = `${remedy} If the highest score is the best, use --order-by score.`;
  if (riseWithRank > 0 && fallWithRank === 0) {
    return `scores only rise with the rank, like distances, and would put the worst document first. ${choice}`;
  }
  if (queries < ENOUGH_QUERIES) return undefined;
  if (2 * riseWithRank > several) {
    return `the ranks contradict the scores in ${riseWithRank} of ${queries} queries, as when a reranker keeps the ` +
      `first stage's scores. ${choice}`;
  }
  if (onlyRiseDownFile === differ && 2 * differ > queries) {
    return `scores rise down the file in every query, like distances, and would put the worst document first. ${choice}`;
  }
}
