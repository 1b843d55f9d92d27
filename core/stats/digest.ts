/**
 * A 64-bit fingerprint of a set of items, whatever their order. It notices edits and is not cryptographic.
 * Stored results hold these, so the arithmetic must never change.
 */
export class Digest {
  #high = 0;
  #low = 0;

  /** Adds one item: some bytes and a label for them. */
  add(bytes: Uint8Array, start = 0, end = bytes.length, label = ""): this {
    let high = 0x811c9dc5 | 0;
    let low = end - start;
    for (let at = start; at < end + label.length; at++) {
      const unit = at < end ? bytes[at] : label.charCodeAt(at - end);
      high = Math.imul(high ^ unit, 0x01000193);
      low = Math.imul(low ^ unit, 0x9e3779b1);
      low ^= low >>> 15;
    }
    this.#high = (this.#high + avalanche(high)) | 0;
    this.#low = (this.#low + avalanche(low)) | 0;
    return this;
  }

  /** Adds every item of another digest. */
  addAll(other: Digest): this {
    this.#high = (this.#high + other.#high) | 0;
    this.#low = (this.#low + other.#low) | 0;
    return this;
  }

  toString(): string {
    words.setInt32(0, this.#high);
    words.setInt32(4, this.#low);
    return wordBytes.toHex();
  }
}

const wordBytes = new Uint8Array(8);
const words = new DataView(wordBytes.buffer);
const encoder = new TextEncoder();
/** Reused for short texts, as making an array takes longer than hashing it. */
const scratch = new Uint8Array(4096);

/** The digest of a JSON value. The order of object keys does not matter. */
export function digestOf(value: unknown): string {
  const text = canonical(value);
  const bytes = text.length * 3 <= scratch.length ? scratch : new Uint8Array(text.length * 3);
  return new Digest().add(bytes, 0, encoder.encodeInto(text, bytes).written).toString();
}

/** A shuffle that depends on the keys alone, so any first part of it is a random sample that can be recognised later. */
export function shuffled<Item>(items: readonly Item[], keyOf: (item: Item) => unknown): Item[] {
  return items.map((item) => ({ item, place: digestOf(keyOf(item)) }))
    .sort((a, b) => Number(a.place > b.place) - Number(a.place < b.place)).map(({ item }) => item);
}

function canonical(value: unknown): string {
  if (typeof value !== "object" || value === null) return JSON.stringify(value) ?? "";
  let members = "";
  if (Array.isArray(value)) {
    for (const item of value) members += `,${canonical(item)}`;
    return `[${members.slice(1)}]`;
  }
  const record = value as Record<string, unknown>;
  for (const key of Object.keys(record).sort()) {
    if (record[key] !== undefined) members += `${members && ","}${JSON.stringify(key)}:${canonical(record[key])}`;
  }
  return `{${members}}`;
}

function avalanche(word: number): number {
  word = Math.imul(word ^ (word >>> 16), 0x85ebca6b);
  word = Math.imul(word ^ (word >>> 13), 0xc2b2ae35);
  return word ^ (word >>> 16);
}
