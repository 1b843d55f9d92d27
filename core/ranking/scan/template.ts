import type { Collector } from "./collector.ts";
import { scanDecimal, scanLongDecimal, SHORT_DECIMAL } from "./decimal.ts";
import type { Rows } from "./rows.ts";
import { HASH, type Window } from "./window.ts";
import { findStop, sameBytes } from "./words.ts";

/** Longer records take the ordinary path, which checks their length. */
const MAX_BYTES = 4096;
/** Stops `findStop` at spaces and quotes too. */
const UP_TO_QUOTE = 0x23232323;

/**
 * The fast path. Within a query, nearly every record is the last one with another document and other numbers. So
 * once a scanner has read a record properly, the following ones are matched against its bytes, whatever the format.
 * The first that differs in any other way is left to the scanner. Where the collector allows, the query may differ too.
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
  queryStart = -1;
  queryEnd = -1;
  system: string | undefined;
  /** Set when records of other queries may follow. */
  collector: Collector | undefined;
  /** Qrels mark each row with its line. */
  marksLines = false;

  constructor(stop: string, wholeRanks = false) {
    this.#stops = Math.imul(stop.charCodeAt(0), 0x01010101);
    this.#wholeRanks = wholeRanks;
  }

  /** Adds to `rows` the records like the one that ends at `window.at`, each of which spans `lines` line breaks. */
  readAlike(window: Window, rows: Rows, lines: number): void {
    const { start, docStart, docEnd, rankStart, rankEnd, scoreStart, scoreEnd } = this;
    const { view, stop, at: end } = window;
    const { docs, values, marks } = rows;
    const afterRank = rankStart < 0 ? docEnd : rankEnd;
    const afterScore = scoreStart < 0 ? afterRank : scoreEnd;
    let head = docStart - start;
    const toRank = rankStart - docEnd;
    const toScore = scoreStart - afterRank;
    const tail = end - afterScore;
    const isInOrder = head > 0 && (rankStart < 0 || toRank > 0) && (scoreStart < 0 || toScore > 0) && tail > 0;
    if (!isInOrder || end - start > MAX_BYTES || window.editedAt >= start) return;

    // V8 inlines only so much into one function, so the one-byte gaps of most formats are compared without a call.
    const rankGap = toRank === 1 ? view.getUint8(docEnd) : -1;
    const scoreGap = toScore === 1 ? view.getUint8(afterRank) : -1;
    const stops = this.#stops;
    const wholeRanks = this.#wholeRanks;
    const isLong = scoreEnd - scoreStart > SHORT_DECIMAL;
    const markStep = this.marksLines ? lines : 0;
    const room = Math.min(values.length, docs.hashes.length);
    let headStart = start;
    for (let next = end, row = docs.count; next < stop && row < room; row++) {
      let queryEnd = -1;
      if (!sameBytes(view, headStart, view, next, head)) {
        queryEnd = this.collector ? this.#otherQueryEnd(view, next) : -1;
        if (queryEnd < 0) return;
        headStart = next;
        head = queryEnd - next + docStart - this.queryEnd;
      }
      const from = next + head;
      const to = docs.draft(view, from, stops, UP_TO_QUOTE);
      if (to <= from) return;
      let at = to;
      if (rankStart < 0) marks[row] = marks[row - 1] + markStep;
      else {
        if (view.getUint8(at) !== rankGap && !sameBytes(view, docEnd, view, at, toRank)) return;
        at = scanDecimal(view, at + toRank, marks, row);
        if (at < 0 || (wholeRanks && !Number.isInteger(marks[row]))) return;
      }
      if (scoreStart < 0) values[row] = 1;
      else {
        if (view.getUint8(at) !== scoreGap && !sameBytes(view, afterRank, view, at, toScore)) return;
        at = isLong ? scanLongDecimal(view, at + toScore, values, row) : scanDecimal(view, at + toScore, values, row);
        if (at < 0) return;
      }
      if (at - next > MAX_BYTES || !sameBytes(view, afterScore, view, at, tail)) return;
      if (queryEnd >= 0 && !this.collector!.switchTo!(view, next + this.queryStart - start, queryEnd, this.system)) {
        return;
      }
      docs.count++;
      window.at = next = at + tail;
      window.line += lines;
    }
  }

  /** Where the query ends, if the record at `next` is like the template in all else before the document. Or -1. */
  #otherQueryEnd(view: DataView, next: number): number {
    const { start, queryStart, queryEnd, docStart } = this;
    const from = next + queryStart - start;
    if (from > next && !sameBytes(view, start, view, next, from - next)) return -1;
    const to = findStop(view, from, this.#stops, UP_TO_QUOTE);
    const mayBeComment = view.getUint8(from) === HASH;
    return to > from && !mayBeComment && sameBytes(view, queryEnd, view, to, docStart - queryEnd) ? to : -1;
  }
}
