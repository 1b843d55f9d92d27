// Bytes are read four at a time, as a little-endian word.

/** Whether `length` bytes, at least one, are the same in two places. */
export function sameBytes(a: DataView, atA: number, b: DataView, atB: number, length: number): boolean {
  for (; length > 4; length -= 4, atA += 4, atB += 4) if (a.getInt32(atA, true) !== b.getInt32(atB, true)) return false;
  return (a.getInt32(atA, true) ^ b.getInt32(atB, true)) << 8 * (4 - length) === 0;
}

/** Where the first byte equal to `pattern` or below `floor` is, from `at` on. Each is one byte, four times over. */
export function findStop(view: DataView, at: number, pattern: number, floor = 0x20202020): number {
  for (;; at += 4) {
    const stops = stopsIn(view.getInt32(at, true), pattern, floor);
    if (stops !== 0) return at + bytesBefore(stops);
  }
}

/** The top bit of each byte that is a stop. Borrows can set higher ones too, but the lowest is never a false alarm. */
export function stopsIn(word: number, pattern: number, floor: number): number {
  const other = word ^ pattern;
  return ((word - floor) & ~word | (other - 0x01010101) & ~other) & 0x80808080;
}

/** How many bytes of a word come before the first of its `stops`. */
export function bytesBefore(stops: number): number {
  return Math.clz32(stops & -stops) >> 3 ^ 3;
}

/** A word with only its first 0 to 3 bytes. */
export function firstBytes(word: number, length: number): number {
  return word & (1 << 8 * length) - 1;
}
