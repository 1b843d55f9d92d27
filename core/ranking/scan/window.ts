import { isUtf8 } from "node:buffer";
import { notUtf8 } from "../../input/bytes.ts";
import { InputError } from "../../base/error.ts";
import { inMebibytes, LIMITS } from "../../input/limits.ts";
import type { Source } from "../../input/source.ts";
import { notNumber, type NumberRole, plainNumber } from "../records/numbers.ts";
import { scanDecimal } from "./decimal.ts";
import { grown, SLACK } from "./ids.ts";

export const LF = 0x0a;
export const CR = 0x0d;
export const TAB = 0x09;
export const SPACE = 0x20;
export const QUOTE = 0x22;
export const HASH = 0x23;
export const COMMA = 0x2c;

const SPARE = 2 + SLACK;

const decoder = new TextDecoder();

/**
 * A reused buffer that slides over a source. A record that starts before `stop` has a whole record's limit of bytes
 * ahead of it, so scanners never resume in the middle of one. After the data come a line feed and a zero, which end
 * every scanning loop without a bounds check.
 */
export class Window {
  bytes: Uint8Array = new Uint8Array(SPARE);
  view: DataView = new DataView(this.bytes.buffer);
  readonly source: Source;
  at = 0;
  stop = 0;
  end = 0;
  /** The line that `at` is on. */
  line = 1;
  /** Where escapes were last resolved in place, so that the bytes there are no longer those of the file. */
  editedAt = -1;
  readonly #recordBytes: number;
  readonly #capacity: number;

  /** A record longer than `recordBytes` is refused. */
  constructor(source: Source, recordBytes: number = LIMITS.lineBytes, capacity = 4 * recordBytes) {
    this.source = source;
    this.#recordBytes = recordBytes;
    this.#capacity = capacity;
  }

  /** Calls `scan` for each filling of the buffer, from `start` on. It must move `at` to `stop` or beyond. */
  async slideOver(chunks: AsyncIterable<Uint8Array>, scan: () => void, start = { at: 0, line: 1 }): Promise<void> {
    Object.assign(this, start);
    for await (const chunk of chunks) {
      this.#makeRoom(chunk.length, scan);
      this.#reserve(chunk.length);
      this.bytes.set(chunk, this.end);
      this.end += chunk.length;
    }
    this.#scanUpTo(this.end, scan);
  }

  /** As `slideOver`, for part of a plain file. */
  slideOverRange(file: Deno.FsFile, start: number, end: number, scan: () => void): void {
    this.peekAt(file, start, 0);
    const step = this.#capacity - this.#recordBytes - 1;
    for (let left = end - start; left > 0; left -= step) {
      this.#makeRoom(Math.min(left, step), scan);
      this.#read(file, Math.min(left, step));
    }
    this.#scanUpTo(this.end, scan);
  }

  /** Shows `length` bytes of a file from `start`, where a character or record may be cut at either end. */
  peekAt(file: Deno.FsFile, start: number, length: number): void {
    file.seekSync(start, Deno.SeekMode.Start);
    this.at = this.end = 0;
    this.#read(file, length);
    this.#seal(this.end);
  }

  text(start: number, end: number): string {
    return decoder.decode(this.bytes.subarray(start, end));
  }

  /** Reads the bytes from `start` to `end` into `into[index]`, or throws if they are no finite number. */
  readNumber(start: number, end: number, role: NumberRole, into: Float64Array, index: number): void {
    if (scanDecimal(this.view, start, into, index) === end) return;
    const text = this.text(start, end);
    const number = plainNumber(text, role);
    if (number === undefined) throw this.error(notNumber(text, role));
    into[index] = number;
  }

  error(message: string): InputError {
    return new InputError(`${this.source.name}:${this.line}: ${message}`);
  }

  /** Refuses a record from `start` to `end` that is too long to have been seen whole. */
  checkLength(start: number, end: number): void {
    if (end - start <= this.#recordBytes) return;
    throw this.error(`a record is longer than the limit of ${inMebibytes(this.#recordBytes)}. Is this the right file?`);
  }

  /** Small sources, which a server reads by the thousand, get by without the full buffer. */
  #reserve(length: number): void {
    if (this.end + length + SPARE <= this.bytes.length) return;
    this.bytes = grown(this.bytes, (this.end === 0 ? length : this.#capacity) + SPARE);
    this.view = new DataView(this.bytes.buffer);
  }

  #read(file: Deno.FsFile, length: number): void {
    this.#reserve(length);
    for (const end = this.end + length; this.end < end;) {
      const count = file.readSync(this.bytes.subarray(this.end, end));
      if (!count) throw this.error("the file shrank while it was being read. Wait until it is written.");
      this.end += count;
    }
  }

  #makeRoom(length: number, scan: () => void): void {
    if (this.end + length <= this.#capacity) return;
    this.#scanUpTo(this.end - this.#recordBytes - 1, scan);
    this.bytes.copyWithin(0, this.at, this.end);
    this.end -= this.at;
    this.at = 0;
  }

  #scanUpTo(stop: number, scan: () => void): void {
    const { bytes, end } = this;
    this.#seal(stop);
    // Unless this is the end of the source, the last character may be waiting for the rest of its bytes.
    let whole = end;
    while (stop < end && end - whole < 4 && bytes[whole - 1] >= 0x80 && bytes[--whole] < 0xc0);
    if (!isUtf8(bytes.subarray(0, whole))) {
      const skippedLines = bytes.subarray(0, this.at).filter((byte) => byte === LF).length;
      throw notUtf8(this.source, bytes.subarray(0, whole), this.line - skippedLines);
    }
    scan();
  }

  #seal(stop: number): void {
    this.stop = stop;
    this.editedAt = -1;
    this.bytes[this.end] = LF;
    this.bytes[this.end + 1] = 0;
  }
}
