import { SLACK } from "./ids.ts";
import type { Rows } from "./rows.ts";

/**
 * Rows packed end to end, in shared memory. A row is a head, its value and its document. The head is one word when
 * the label, the mark and the document's length are small, and so is a value that loses nothing by it. A usual row takes
 * 8 bytes and its id.
 */
export interface Pages {
  full: DataView[];
  /** The page being filled, its size, and how far it is filled. */
  last: DataView;
  size: number;
  end: number;
}

const FIELD_BITS = 11;
const FIELD_MASK = (1 << FIELD_BITS) - 1;
const MAX_SHORT_LENGTH = 0xff;
/** The top two bits of a head say how the value is kept, or that a whole label, length, mark and value follow. */
const KIND_SHIFT = 30;
const MILLIONTHS = 0;
const FLOAT32 = 1;
const FLOAT64 = 2;
const LONG_HEAD = 3;
const LONG_HEAD_BYTES = 20;
const MAX_PAGE_BYTES = 64 * 1024;

export function emptyPages(): Pages {
  return { full: [], last: new DataView(new SharedArrayBuffer(0)), size: 0, end: 0 };
}

export function pack(pages: Pages, label: number, { docs, values, marks }: Rows, row: number): void {
  const from = docs.bounds[row];
  const length = docs.bounds[row + 1] - from;
  const needed = LONG_HEAD_BYTES + valueBytes(LONG_HEAD) + length + SLACK;
  if (pages.end + needed > pages.size) addPage(pages, needed);
  const page = pages.last;
  const mark = marks[row];
  const value = values[row];
  const millionths = Math.floor(value * 1e6 + 0.5) | 0;
  let at = pages.end;
  let kind = LONG_HEAD;
  if (mark === (mark & FIELD_MASK) && label <= FIELD_MASK && length <= MAX_SHORT_LENGTH) {
    kind = millionths / 1e6 === value ? MILLIONTHS : Math.fround(value) === value ? FLOAT32 : FLOAT64;
    page.setInt32(at, kind << KIND_SHIFT | (length << FIELD_BITS | mark) << FIELD_BITS | label, true);
    at += 4;
  } else {
    page.setInt32(at, kind << KIND_SHIFT, true);
    page.setInt32(at + 4, label, true);
    page.setInt32(at + 8, length, true);
    page.setFloat64(at + 12, mark, true);
    at += LONG_HEAD_BYTES;
  }
  if (kind === MILLIONTHS) page.setInt32(at, millionths, true);
  else if (kind === FLOAT32) page.setFloat32(at, value, true);
  else page.setFloat64(at, value, true);
  at += valueBytes(kind);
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
    const kind = head >>> KIND_SHIFT;
    const isLong = kind === LONG_HEAD;
    const rows = groups[isLong ? page.getInt32(at + 4, true) : head & FIELD_MASK];
    const length = isLong ? page.getInt32(at + 8, true) : head >> 2 * FIELD_BITS & MAX_SHORT_LENGTH;
    const row = rows.next();
    rows.marks[row] = isLong ? page.getFloat64(at + 12, true) : head >> FIELD_BITS & FIELD_MASK;
    at += isLong ? LONG_HEAD_BYTES : 4;
    if (kind === MILLIONTHS) rows.values[row] = page.getInt32(at, true) / 1e6;
    else rows.values[row] = kind === FLOAT32 ? page.getFloat32(at, true) : page.getFloat64(at, true);
    at += valueBytes(kind);
    rows.docs.push(page, at, at + length);
    at += length;
  }
}

function valueBytes(kind: number): number {
  return kind < FLOAT64 ? 4 : 8;
}

function addPage(pages: Pages, needed: number): void {
  if (pages.end > 0) pages.full.push(new DataView(pages.last.buffer, 0, pages.end + SLACK));
  pages.size = Math.max(needed, Math.min(8 * (pages.size || needed), MAX_PAGE_BYTES));
  pages.last = new DataView(new SharedArrayBuffer(pages.size));
  pages.end = 0;
}
