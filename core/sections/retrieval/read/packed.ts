import { SLACK } from "./ids.ts";
import type { Rows } from "./rows.ts";

/**
 * Rows packed end to end, in shared memory. A row is a head, its value and its document. The head is one word when
 * the label, the mark and the document's length are small, which makes a usual row 19 bytes.
 */
export interface Pages {
  full: DataView[];
  /** The page being filled, and how far. */
  last: DataView;
  end: number;
  /** The size of the next page. */
  nextBytes: number;
}

const FIELD_BITS = 12;
const FIELD_MASK = (1 << FIELD_BITS) - 1;
const MAX_SHORT_LENGTH = 0xff;
/** In place of a short head, where a label, a length and a mark follow. No document is empty. */
const LONG_HEAD = 0;
const LONG_HEAD_BYTES = 20;
const VALUE_BYTES = 8;
const FIRST_PAGE_BYTES = 256;
const MAX_PAGE_BYTES = 64 * 1024;

export function emptyPages(): Pages {
  return { full: [], last: new DataView(new SharedArrayBuffer(0)), end: 0, nextBytes: FIRST_PAGE_BYTES };
}

export function pack(pages: Pages, label: number, { docs, values, marks }: Rows, row: number): void {
  const from = docs.bounds[row];
  const length = docs.bounds[row + 1] - from;
  const needed = LONG_HEAD_BYTES + VALUE_BYTES + length + SLACK;
  if (pages.end + needed > pages.last.byteLength) addPage(pages, needed);
  const page = pages.last;
  const mark = marks[row];
  let at = pages.end;
  if (mark === (mark & FIELD_MASK) && label <= FIELD_MASK && length <= MAX_SHORT_LENGTH) {
    page.setInt32(at, (length << FIELD_BITS | mark) << FIELD_BITS | label, true);
    at += 4;
  } else {
    page.setInt32(at, LONG_HEAD, true);
    page.setInt32(at + 4, label, true);
    page.setInt32(at + 8, length, true);
    page.setFloat64(at + 12, mark, true);
    at += LONG_HEAD_BYTES;
  }
  page.setFloat64(at, values[row], true);
  at += VALUE_BYTES;
  const ids = docs.view;
  for (let done = 0; done < length; done += 4) page.setInt32(at + done, ids.getInt32(from + done, true), true);
  pages.end = at + length;
}

/** Adds each row to the group of its label, in the order in which they were packed. */
export function unpack(pages: Pages, groups: readonly Rows[]): void {
  for (const page of pages.full) unpackPage(page, page.byteLength - SLACK, groups);
  unpackPage(pages.last, pages.end, groups);
}

function unpackPage(page: DataView, end: number, groups: readonly Rows[]): void {
  for (let at = 0; at < end;) {
    const head = page.getInt32(at, true);
    const isLong = head === LONG_HEAD;
    const rows = groups[isLong ? page.getInt32(at + 4, true) : head & FIELD_MASK];
    const length = isLong ? page.getInt32(at + 8, true) : head >>> 2 * FIELD_BITS;
    const row = rows.next();
    rows.marks[row] = isLong ? page.getFloat64(at + 12, true) : head >> FIELD_BITS & FIELD_MASK;
    at += isLong ? LONG_HEAD_BYTES : 4;
    rows.values[row] = page.getFloat64(at, true);
    at += VALUE_BYTES;
    rows.docs.push(page, at, at + length);
    at += length;
  }
}

function addPage(pages: Pages, needed: number): void {
  if (pages.end > 0) pages.full.push(new DataView(pages.last.buffer, 0, pages.end + SLACK));
  pages.last = new DataView(new SharedArrayBuffer(Math.max(needed, pages.nextBytes)));
  pages.end = 0;
  pages.nextBytes = Math.min(4 * pages.nextBytes, MAX_PAGE_BYTES);
}
