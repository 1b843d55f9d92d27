import { Buffer, isAscii } from "node:buffer";
import { nfc } from "../../matching/text.ts";
import { bytesBefore, firstBytes, sameBytes, stopsIn } from "./words.ts";

const encoder = new TextEncoder();

/** Ids are read four bytes at a time, so every buffer that holds them ends with this much spare room. */
export const SLACK = 8;

const MAX_BYTES = 2 ** 31 - 1;

type MemoryKind = new (bytes: number) => ArrayBufferLike;

/** A copy with room for `length` items. Not `ArrayBuffer.transfer`, after which V8 slows every typed array. */
export function grown<Items extends Uint8Array | Int32Array | Float64Array>(items: Items, length: number): Items {
  const Memory = items.buffer.constructor as MemoryKind;
  const Kind = items.constructor as new (buffer: ArrayBufferLike) => Items;
  const copy = new Kind(new Memory(length * items.BYTES_PER_ELEMENT));
  copy.set(items);
  return copy;
}

/** Memory that is not copied when it crosses to another thread. */
export function sharedIntegers(length: number): Int32Array {
  return new Int32Array(new SharedArrayBuffer(4 * length));
}

/** Ids kept as bytes, end to end. Making a string of each would cost more than all the scoring. */
export class IdList {
  count = 0;
  bytes: Uint8Array;
  view: DataView;
  /** Id `i` spans `bounds[i]` to `bounds[i + 1]`. */
  bounds: Int32Array;
  hashes: Int32Array;
  #buffer: Buffer | undefined;

  /** Starts with room for so many ids and bytes. In shared memory, it costs nothing to send to another thread. */
  constructor(ids = 8, bytes = 64, Memory: MemoryKind = ArrayBuffer) {
    this.bytes = new Uint8Array(new Memory(bytes));
    this.view = new DataView(this.bytes.buffer);
    this.bounds = new Int32Array(new Memory(4 * (ids + 1)));
    this.hashes = new Int32Array(new Memory(4 * ids));
  }

  /** Restores the methods of a list that crossed from another thread. */
  static revive(data: IdList): IdList {
    return Object.assign(new IdList(), data);
  }

  push(from: DataView, start: number, end: number): void {
    const index = this.count;
    let to = this.bounds[index];
    const bytesNeeded = to + end - start + 2 * SLACK;
    if (index === this.hashes.length || bytesNeeded > this.bytes.length) this.#grow(bytesNeeded);
    const view = this.view;
    let hash = 0;
    for (; start + 4 <= end; start += 4, to += 4) {
      const word = from.getInt32(start, true);
      view.setInt32(to, word, true);
      hash = mixed(hash, word);
    }
    const last = firstBytes(from.getInt32(start, true), end - start);
    view.setInt32(to, last, true);
    this.hashes[index] = mixed(hash, last);
    this.bounds[index + 1] = to + end - start;
    this.count++;
  }

  /**
   * Copies the id that starts at `at` and ends before a stop, in the same pass that finds the stop, and says where
   * that is. It becomes part of the list by `count++`. Gives -1 if there is no room for it.
   */
  draft(from: DataView, at: number, pattern: number, floor: number): number {
    const { view, count, bounds } = this;
    const limit = this.bytes.length - SLACK;
    let hash = 0;
    for (let to = bounds[count]; to < limit; at += 4, to += 4) {
      const word = from.getInt32(at, true);
      view.setInt32(to, word, true);
      const stops = stopsIn(word, pattern, floor);
      if (stops !== 0) {
        const length = bytesBefore(stops);
        this.hashes[count] = mixed(hash, firstBytes(word, length));
        bounds[count + 1] = to + length;
        return at + length;
      }
      hash = mixed(hash, word);
    }
    return -1;
  }

  pushFrom(other: IdList, index: number): void {
    this.push(other.view, other.bounds[index], other.bounds[index + 1]);
  }

  pushText(id: string): void {
    const start = this.bounds[this.count];
    this.#grow(start + 3 * id.length + 2 * SLACK);
    // The id is encoded where it belongs, so that pushing it only hashes it.
    this.push(this.view, start, start + encoder.encodeInto(id, this.bytes.subarray(start)).written);
  }

  /** These ids in Unicode's composed form. File names from macOS have an accent apart from its letter. */
  composed(): IdList {
    const bytes = this.bytes.subarray(0, this.bounds[this.count]);
    if (isAscii(bytes)) return this;
    const all = Buffer.from(bytes).toString();
    if (nfc(all) === all) return this;
    const list = new IdList();
    for (let index = 0; index < this.count; index++) list.pushText(nfc(this.text(index)));
    return list;
  }

  /** Whether id `index` has exactly these bytes. */
  is(index: number, other: DataView, start: number, end: number): boolean {
    const at = this.bounds[index];
    return this.bounds[index + 1] - at === end - start && sameBytes(this.view, at, other, start, end - start);
  }

  /** Orders two ids by their bytes, as `strcmp` does. */
  compare(a: number, b: number): number {
    const { bytes, bounds } = this;
    let atA = bounds[a];
    let atB = bounds[b];
    for (; atA < bounds[a + 1] && atB < bounds[b + 1]; atA++, atB++) {
      if (bytes[atA] !== bytes[atB]) return bytes[atA] - bytes[atB];
    }
    return bounds[a + 1] - atA - (bounds[b + 1] - atB);
  }

  text(index: number): string {
    // For short texts, a `TextDecoder` is several times slower.
    if (this.#buffer?.length !== this.bytes.length) this.#buffer = Buffer.from(this.bytes.buffer);
    return this.#buffer.toString("utf8", this.bounds[index], this.bounds[index + 1]);
  }

  #grow(bytesNeeded: number): void {
    if (this.count === this.hashes.length) {
      this.hashes = grown(this.hashes, this.hashes.length * 2);
      this.bounds = grown(this.bounds, this.hashes.length + 1);
    }
    if (bytesNeeded <= this.bytes.length) return;
    if (bytesNeeded > MAX_BYTES) throw new RangeError("more than 2 GiB of ids");
    this.bytes = grown(this.bytes, Math.min(MAX_BYTES, 2 * bytesNeeded));
    this.view = new DataView(this.bytes.buffer);
  }
}

function mixed(hash: number, word: number): number {
  return Math.imul(hash ^ hash >>> 15 ^ word, 0x9e3779b1);
}

/** A hash table over an `IdList`. The hash only picks the slot: ids match by their bytes. */
export class IdIndex {
  /** An id's index plus one, or zero for a free slot. */
  #slots = new Int32Array(0);
  #shift = 0;
  #ids = new IdList();

  /** Empties the table and sizes it for `capacity` ids of `ids`. */
  reset(ids: IdList, capacity: number): this {
    this.#ids = ids;
    // At most an eighth full, so that the first slot tried is nearly always the answer.
    this.#shift = Math.clz32(capacity | 1) - 3;
    const size = 2 ** (32 - this.#shift);
    if (size > this.#slots.length) this.#slots = new Int32Array(size);
    else this.#slots.fill(0, 0, size);
    return this;
  }

  /** The indexed id that equals id `index` of `list`, or -1. */
  find(list: IdList, index: number): number {
    return this.#slots[this.#slotFor(list, index)] - 1;
  }

  /** Indexes an id. Gives the equal id that it displaces, or -1. */
  put(index: number): number {
    const slot = this.#slotFor(this.#ids, index);
    const displaced = this.#slots[slot] - 1;
    this.#slots[slot] = index + 1;
    return displaced;
  }

  /** Indexes every id. `onRepeat` is told of one that displaces an equal one. */
  putAll(onRepeat?: (index: number, displaced: number) => void): this {
    const slots = this.#slots;
    const shift = this.#shift;
    const { count, hashes } = this.#ids;
    for (let index = 0; index < count; index++) {
      const slot = hashes[index] >>> shift;
      if (slots[slot] === 0) slots[slot] = index + 1;
      else {
        const displaced = this.put(index);
        if (displaced >= 0) onRepeat?.(index, displaced);
      }
    }
    return this;
  }

  #slotFor(list: IdList, index: number): number {
    const slots = this.#slots;
    const ids = this.#ids;
    const hash = list.hashes[index];
    for (let slot = hash >>> this.#shift;; slot = (slot + 1) & (-1 >>> this.#shift)) {
      const held = slots[slot] - 1;
      if (held < 0) return slot;
      if (ids.hashes[held] === hash && ids.is(held, list.view, list.bounds[index], list.bounds[index + 1])) return slot;
    }
  }
}

/** Numbers ids as they first appear. */
export class IdNumbers {
  readonly ids: IdList = new IdList();
  readonly #index = new IdIndex().reset(this.ids, 1);

  numberOf(from: DataView, start: number, end: number): number {
    const ids = this.ids;
    const added = ids.count;
    ids.push(from, start, end);
    const known = this.#index.find(ids, added);
    if (known >= 0) {
      ids.count = added;
      return known;
    }
    const isPowerOfTwo = (added & added - 1) === 0;
    if (isPowerOfTwo) this.#index.reset(ids, added).putAll();
    else this.#index.put(added);
    return added;
  }
}
