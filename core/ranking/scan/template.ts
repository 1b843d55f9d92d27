import type { Collector } from "./collector.ts";
import type { Columns } from "./layout.ts";
import { scanDecimal, scanLongDecimal, SHORT_DECIMAL } from "./decimal.ts";
import type { Rows } from "./rows.ts";
import { HASH, type Window } from "./window.ts";
import { findStop, sameBytes } from "./words.ts";

/** Longer records take the ordinary path, which checks their length. */
const MAX_BYTES = 4096;
/** Stops `findStop` at spaces and quotes too. */
const UP_TO_QUOTE = 0x23232323;

/** The record that was just read. Field `i` spans `bounds[2i]` to `bounds[2i + 1]`. */
export interface Sample {
  start: number;
  /** The line breaks in it. */
  lines: number;
  bounds: Int32Array;
  columns: Columns;
  system?: string;
  /** Set when records of other queries may follow. */
  collector?: Collector;
}

/**
 * The fast path. Within a query, nearly every record is the last one with another document and other numbers. So
 * once a scanner has read a record properly, the following ones are matched against its bytes, whatever the format.
 * The first that differs in any other way is left to the scanner. Where the collector allows, the query may differ too.
 */
export class Template {
  /** The byte besides spaces, quotes and control characters that ends an id, four times over. */
  readonly #stops: number;
  readonly #wholeRanks: boolean;
  /** Qrels mark each row with its line. */
  readonly #marksLines: boolean;

  constructor(stop: string, { wholeRanks = false, marksLines = false } = {}) {
    this.#stops = Math.imul(stop.charCodeAt(0), 0x01010101);
    this.#wholeRanks = wholeRanks;
    this.#marksLines = marksLines;
  }

  /** Adds to `rows` the records like the sample, which ends at `window.at`. */
  readAlike(window: Window, rows: Rows, sample: Sample): void {
    const { start, lines, bounds, columns: { query, doc, rank, value }, system, collector } = sample;
    const docStart = bounds[2 * doc];
    const docEnd = bounds[2 * doc + 1];
    const rankStart = rank < 0 ? -1 : bounds[2 * rank];
    const scoreStart = value < 0 ? -1 : bounds[2 * value];
    const { view, stop, at: end } = window;
    const { docs, values, marks } = rows;
    const afterRank = rankStart < 0 ? docEnd : bounds[2 * rank + 1];
    const afterScore = scoreStart < 0 ? afterRank : bounds[2 * value + 1];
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
    const isLong = afterScore - scoreStart > SHORT_DECIMAL;
    const markStep = this.#marksLines ? lines : 0;
    const room = Math.min(values.length, docs.hashes.length);
    let headStart = start;
    for (let next = end, row = docs.count; next < stop && row < room; row++) {
      let queryEnd = -1;
      if (!sameBytes(view, headStart, view, next, head)) {
        queryEnd = collector ? this.#otherQueryEnd(view, next, sample) : -1;
        if (queryEnd < 0) return;
        headStart = next;
        head = queryEnd - next + docStart - bounds[2 * query + 1];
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
      if (queryEnd >= 0 && !collector!.switchTo!(view, next + bounds[2 * query] - start, queryEnd, system)) {
        return;
      }
      docs.count++;
      window.at = next = at + tail;
      window.line += lines;
    }
  }

  /** Where the query ends, if the record at `next` is like the template in all else before the document. Or -1. */
  #otherQueryEnd(view: DataView, next: number, { start, bounds, columns: { query, doc } }: Sample): number {
    const queryEnd = bounds[2 * query + 1];
    const from = next + bounds[2 * query] - start;
    if (from > next && !sameBytes(view, start, view, next, from - next)) return -1;
    const to = findStop(view, from, this.#stops, UP_TO_QUOTE);
    const mayBeComment = view.getUint8(from) === HASH;
    return to > from && !mayBeComment && sameBytes(view, queryEnd, view, to, bounds[2 * doc] - queryEnd) ? to : -1;
  }
}
