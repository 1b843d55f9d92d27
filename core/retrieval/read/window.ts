import { isUtf8 } from "node:buffer";
import { notUtf8 } from "../../input/bytes.ts";
import { InputError } from "../../input/error.ts";
import { inMebibytes, LIMITS } from "../../input/limits.ts";
import type { Source } from "../../input/source.ts";
import { SLACK } from "./ids.ts";

export const LF = 0x0a, CR = 0x0d, TAB = 0x09, SPACE = 0x20, QUOTE = 0x22, COMMA = 0x2c;

const CAPACITY = 4 * LIMITS.lineBytes;

const decoder = new TextDecoder();

/**
 * A reused buffer that slides over a source. A record that starts before `stop` has a whole line's limit of bytes
 * ahead of it, so scanners never resume in the middle of one. After the data come a line feed and a zero, which end
 * every scanning loop without a bounds check.
 */
export class Window {
  readonly bytes: Uint8Array = new Uint8Array(CAPACITY + 2 + SLACK);
  readonly view: DataView = new DataView(this.bytes.buffer);
  readonly source: Source;
  at = 0;
  stop = 0;
  end = 0;
  /** The line that `at` is on. */
  line = 1;

  constructor(source: Source) {
    this.source = source;
  }

  /** Calls `scan` for each filling of the buffer. It must move `at` to `stop` or beyond. */
  async slideOver(chunks: AsyncIterable<Uint8Array> | Iterable<Uint8Array>, scan: () => void): Promise<void> {
    this.at = this.end = 0;
    this.line = 1;
    for await (const chunk of chunks) {
      if (this.end + chunk.length > CAPACITY) {
        this.#seal(this.end - LIMITS.lineBytes - 1);
        scan();
        this.bytes.copyWithin(0, this.at, this.end);
        this.end -= this.at;
        this.at = 0;
      }
      this.bytes.set(chunk, this.end);
      this.end += chunk.length;
    }
    this.#seal(this.end);
    scan();
  }

  text(start: number, end: number): string {
    return decoder.decode(this.bytes.subarray(start, end));
  }

  error(message: string): InputError {
    return new InputError(`${this.source.name}:${this.line}: ${message}`);
  }

  /** Refuses a record from `start` to `end` that is too long to have been seen whole. */
  checkLength(start: number, end: number): void {
    if (end - start <= LIMITS.lineBytes) return;
    throw this.error(`a record is longer than the limit of ${inMebibytes(LIMITS.lineBytes)}. Is this the right file?`);
  }

  #seal(stop: number): void {
    const { bytes, end } = this;
    this.stop = stop;
    bytes[end] = LF;
    bytes[end + 1] = 0;
    // Unless this is the end of the source, the last character may be waiting for the rest of its bytes.
    let whole = end;
    while (stop < end && end - whole < 4 && bytes[whole - 1] >= 0x80 && bytes[--whole] < 0xc0);
    if (!isUtf8(bytes.subarray(0, whole))) throw notUtf8(this.source, bytes.subarray(0, whole), this.line);
  }
}

/** Where the first control character or byte of `pattern` (one byte, four times) is, from `at` on. */
export function findStop(view: DataView, at: number, pattern: number): number {
  for (;; at += 4) {
    const word = view.getInt32(at, true), other = word ^ pattern;
    // The top bit of each byte that is below 0x20, or that equals the pattern's. The lowest is never a false alarm.
    const hits = ((word - 0x20202020) & ~word | (other - 0x01010101) & ~other) & 0x80808080;
    if (hits !== 0) return at + (Math.clz32(hits & -hits) >> 3 ^ 3);
  }
}
