import { CR, LF, QUOTE, SPACE, TAB, type Window } from "./window.ts";
import { findStop } from "./words.ts";

/** Fields past this many are counted but not located. */
export const MAX_FIELDS = 1024;

const VERTICAL_TAB = 0x0b;
const FORM_FEED = 0x0c;

/** Cuts a window into records of fields. */
export interface Splitter {
  /** Field `i` of the last record spans `bounds[2i]` to `bounds[2i + 1]`. */
  readonly bounds: Int32Array;
  /** How many fields the last record had, counting the empty ones at its end. */
  readonly cells?: number;
  /** Moves `window.at` to the end of the record, before any line break, and counts its fields: none if it is empty. */
  split(window: Window): number;
  /** Called at the end of the source. */
  finish?(window: Window): void;
}

/** Fields between runs of white space, as in TREC files. */
export class WhitespaceSplitter implements Splitter {
  readonly bounds: Int32Array = new Int32Array(2 * MAX_FIELDS);

  split(window: Window): number {
    const { bytes, view } = window;
    const bounds = this.bounds;
    let at = window.at;
    let found = 0;
    for (;;) {
      const end = findStop(view, at, 0x20202020);
      if (end > at) {
        bounds[found++] = at;
        bounds[found++] = end;
      }
      const byte = bytes[end];
      if (byte !== SPACE && byte !== TAB && byte !== VERTICAL_TAB && byte !== FORM_FEED) {
        window.at = end;
        return found >> 1;
      }
      at = end + 1;
    }
  }
}

/**
 * Fields between single delimiters, trimmed, with CSV quoting. A general CSV library makes a string of every cell,
 * which is some twenty times too slow for a run.
 */
export class DelimitedSplitter implements Splitter {
  readonly bounds: Int32Array = new Int32Array(2 * MAX_FIELDS);
  cells = 0;
  readonly #delimiter: number;
  /** Where the text of the last quoted field ends. */
  #unquotedEnd = 0;

  constructor(delimiter: string) {
    this.#delimiter = delimiter.charCodeAt(0);
  }

  split(window: Window): number {
    const { bytes, view } = window;
    const bounds = this.bounds;
    const delimiter = this.#delimiter;
    const pattern = Math.imul(delimiter, 0x01010101);
    // Spreadsheets pad rows with empty cells, which do not count.
    let filled = 0;
    for (let at = window.at, field = 0;; at++, field++) {
      while (bytes[at] === SPACE) at++;
      let start = at;
      let end: number;
      if (bytes[at] === QUOTE) {
        at = this.#unquote(window, ++start);
        end = this.#unquotedEnd;
      } else {
        at = findStop(view, at, pattern);
        while (bytes[at] === TAB && delimiter !== TAB) at = findStop(view, at + 1, pattern);
        for (end = at; end > start && bytes[end - 1] <= SPACE;) end--;
      }
      bounds[2 * field] = start;
      bounds[2 * field + 1] = end;
      if (end > start) filled = field + 1;
      if (bytes[at] !== delimiter) {
        window.at = at;
        this.cells = field + 1;
        return filled;
      }
    }
  }

  /** Undoubles the quotes of the field at `start`, in place, and gives the position after it. */
  #unquote(window: Window, start: number): number {
    const bytes = window.bytes;
    let to = start;
    let at = start;
    let lines = 0;
    for (; bytes[at] !== QUOTE || bytes[++at] === QUOTE; at++) {
      if (at >= window.end) {
        throw window.error("a quote is never closed. Close it, or check that the file is complete.");
      }
      if (bytes[at] === LF) lines++;
      bytes[to++] = bytes[at];
    }
    this.#unquotedEnd = to;
    if (to < at - 1) window.editedAt = start;
    while (bytes[at] === SPACE) at++;
    if (bytes[at] !== this.#delimiter && bytes[at] !== LF && bytes[at] !== CR) {
      throw window.error('text follows a closing quote. Write a quote inside a cell as "".');
    }
    window.line += lines;
    return at;
  }
}
