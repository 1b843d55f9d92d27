import { scanDecimal } from "./decimal.ts";
import { sameBytes } from "./ids.ts";
import type { Rows } from "./rows.ts";
import { findStop, type Window } from "./window.ts";

/** Longer records take the ordinary path, which checks their length. */
const MAX_BYTES = 4096;
/** Stops `findStop` at spaces and quotes too. */
const UP_TO_QUOTE = 0x23232323;

/**
 * The fast path. Within a query, nearly every record is the last one with another document and other numbers. So
 * once a scanner has read a record properly, the following ones are matched against its bytes, whatever the format.
 * The first that differs in any other way is left to the scanner.
 */
export class Template {
  /** The byte besides spaces, quotes and control characters that ends an id, four times over. */
  readonly #stops: number;
  readonly #wholeRanks: boolean;
  /** Where the record just read starts, and where its parts are. -1 is a number that it does not have. */
  start = 0;
  docStart = 0;
  docEnd = 0;
  rankStart = -1;
  rankEnd = -1;
  scoreStart = -1;
  scoreEnd = -1;

  constructor(stop: string, wholeRanks = false) {
    this.#stops = Math.imul(stop.charCodeAt(0), 0x01010101);
    this.#wholeRanks = wholeRanks;
  }

  /** Adds to `rows` the records like the one that ends at `window.at`, each of which spans `lines` line breaks. */
  readAlike(window: Window, rows: Rows, lines: number): void {
    const { bytes, view, stop } = window, { start, docStart, docEnd, rankStart, rankEnd, scoreStart, scoreEnd } = this;
    const end = window.at, stops = this.#stops, wholeRanks = this.#wholeRanks, docs = rows.docs;
    const afterRank = rankStart < 0 ? docEnd : rankEnd, afterScore = scoreStart < 0 ? afterRank : scoreEnd;
    const head = docStart - start,
      toRank = rankStart - docEnd,
      toScore = scoreStart - afterRank,
      tail = end - afterScore;
    const isInOrder = head > 0 && (rankStart < 0 || toRank > 0) && (scoreStart < 0 || toScore > 0) && tail > 0;
    if (!isInOrder || end - start > MAX_BYTES || window.editedAt >= start) return;

    const before = docs.count;
    let next = end;
    while (next < stop && sameBytes(view, start, view, next, head)) {
      const from = next + head, to = findStop(view, from, stops, UP_TO_QUOTE);
      if (to === from) break;
      const row = rows.next(), marks = rows.marks;
      let at = to;
      if (rankStart < 0) marks[row] = 0;
      else {
        if (!sameBytes(view, docEnd, view, at, toRank)) break;
        at = scanDecimal(bytes, at + toRank, marks, row);
        if (at < 0 || (wholeRanks && !Number.isInteger(marks[row]))) break;
      }
      if (scoreStart >= 0) {
        if (!sameBytes(view, afterRank, view, at, toScore)) break;
        at = scanDecimal(bytes, at + toScore, rows.values, row);
        if (at < 0) break;
      }
      if (at - next > MAX_BYTES || !sameBytes(view, afterScore, view, at, tail)) break;
      docs.push(view, from, to);
      next = at + tail;
    }
    window.at = next;
    window.line += lines * (docs.count - before);
  }
}
