import { scanDecimal, scanLongDecimal, SHORT_DECIMAL } from "./decimal.ts";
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
    const { start, docStart, docEnd, rankStart, rankEnd, scoreStart, scoreEnd } = this;
    const { view, stop, at: end } = window, { docs, values, marks } = rows;
    const afterRank = rankStart < 0 ? docEnd : rankEnd, afterScore = scoreStart < 0 ? afterRank : scoreEnd;
    const head = docStart - start,
      toRank = rankStart - docEnd,
      toScore = scoreStart - afterRank,
      tail = end - afterScore;
    const isInOrder = head > 0 && (rankStart < 0 || toRank > 0) && (scoreStart < 0 || toScore > 0) && tail > 0;
    if (!isInOrder || end - start > MAX_BYTES || window.editedAt >= start) return;

    // V8 inlines only so much into one function, so the one-byte gaps of most formats are compared without a call.
    const rankGap = toRank === 1 ? view.getUint8(docEnd) : -1, scoreGap = toScore === 1 ? view.getUint8(afterRank) : -1;
    const stops = this.#stops, wholeRanks = this.#wholeRanks, isLong = scoreEnd - scoreStart > SHORT_DECIMAL;
    for (let next = end, row = docs.count; next < stop && row < values.length; row++) {
      if (!sameBytes(view, start, view, next, head)) return;
      const from = next + head, to = findStop(view, from, stops, UP_TO_QUOTE);
      let at = to;
      if (rankStart < 0) marks[row] = 0;
      else {
        if (view.getUint8(at) !== rankGap && !sameBytes(view, docEnd, view, at, toRank)) return;
        at = scanDecimal(view, at + toRank, marks, row);
        if (at < 0 || (wholeRanks && !Number.isInteger(marks[row]))) return;
      }
      if (scoreStart >= 0) {
        if (view.getUint8(at) !== scoreGap && !sameBytes(view, afterRank, view, at, toScore)) return;
        at = isLong ? scanLongDecimal(view, at + toScore, values, row) : scanDecimal(view, at + toScore, values, row);
        if (at < 0) return;
      }
      if (to === from || at - next > MAX_BYTES || !sameBytes(view, afterScore, view, at, tail)) return;
      docs.push(view, from, to);
      window.at = next = at + tail;
      window.line += lines;
    }
  }
}
