import type { InputError } from "../../base/error.ts";
import { LIMITS } from "../../input/limits.ts";
import { tooDeep } from "../../input/parsed.ts";
import { COMMA, CR, LF, QUOTE, SPACE, TAB, type Window } from "./window.ts";

export const OPEN_OBJECT = 0x7b;
export const CLOSE_OBJECT = 0x7d;
export const OPEN_LIST = 0x5b;
export const CLOSE_LIST = 0x5d;
const COLON = 0x3a;
const BACKSLASH = 0x5c;
const SLASH = 0x2f;

/** The bytes that numbers and words such as `null` are made of. */
const IS_BARE = Uint8Array.from({ length: 256 }, (_, byte) => Number(/[\w.+-]/.test(String.fromCharCode(byte))));

const encoder = new TextEncoder();

/** Reads JSON tokens from a window without making strings, so that a run may be larger than any string. */
export class JsonCursor {
  /** The bytes of the last scalar read, with escapes resolved. */
  start = 0;
  end = 0;
  readonly #window: Window;

  constructor(window: Window) {
    this.#window = window;
  }

  /** Skips white space and `//` comments, and gives the next byte: zero at the end of the data. */
  peek(): number {
    const window = this.#window;
    const byte = window.bytes[window.at];
    return byte > SPACE && byte !== SLASH ? byte : this.#skipSpace();
  }

  take(byte: number): boolean {
    if (this.peek() !== byte) return false;
    this.#window.at++;
    return true;
  }

  expect(byte: number): void {
    if (!this.take(byte)) throw this.unexpected(`"${String.fromCharCode(byte)}"`);
  }

  /** Reads a key and its colon. */
  key(): void {
    if (this.peek() !== QUOTE) throw this.unexpected("a key in double quotes");
    this.#string();
    this.expect(COLON);
  }

  /** Reads a string, number or word. */
  scalar(what: string): void {
    if (this.peek() === QUOTE) return this.#string();
    const window = this.#window;
    const bytes = window.bytes;
    let at = this.start = window.at;
    while (IS_BARE[bytes[at]] === 1) at++;
    if (at === this.start) throw this.unexpected(what);
    window.at = this.end = at;
  }

  /** Reads an id: a string, or a number's digits. */
  id(): void {
    const first = this.peek();
    const bytes = this.#window.bytes;
    if (first === QUOTE) return this.#string();
    if (first !== 0x2d && (first < 0x30 || first > 0x39)) throw this.unexpected("an id (a string or a number)");
    this.scalar("an id");
    // pandas writes a column of whole numbers as 12.0 once it has had a gap.
    if (bytes[this.end - 2] === 0x2e && bytes[this.end - 1] === 0x30) this.end -= 2;
  }

  skipValue(depth = 0): void {
    const opening = this.peek();
    if (opening !== OPEN_OBJECT && opening !== OPEN_LIST) return this.scalar("a value");
    if (depth >= LIMITS.nesting) throw tooDeep(`${this.#window.source.name}:${this.#window.line}`);
    const closing = opening === OPEN_OBJECT ? CLOSE_OBJECT : CLOSE_LIST;
    this.#window.at++;
    if (this.take(closing)) return;
    do {
      if (opening === OPEN_OBJECT) this.key();
      this.skipValue(depth + 1);
    } while (this.take(COMMA));
    this.expect(closing);
  }

  unexpected(wanted: string): InputError {
    const window = this.#window;
    if (window.at < window.end) return window.error(`expected ${wanted} in the JSON here. Correct the file.`);
    if (window.stop < window.end) window.checkLength(0, Infinity);
    return window.error("the JSON ends too early. Check that the file is complete.");
  }

  #skipSpace(): number {
    const window = this.#window;
    const bytes = window.bytes;
    for (; window.at < window.end; window.at++) {
      const byte = bytes[window.at];
      if (byte === LF) window.line++;
      else if (byte === SLASH && bytes[window.at + 1] === SLASH) window.at = bytes.indexOf(LF, window.at) - 1;
      else if (byte !== SPACE && byte !== CR && byte !== TAB) return byte;
    }
    return 0;
  }

  #string(): void {
    const window = this.#window;
    const bytes = window.bytes;
    let at = this.start = window.at + 1;
    let hasEscape = false;
    for (let byte = bytes[at]; byte !== QUOTE; byte = bytes[++at]) {
      if (byte === BACKSLASH) {
        hasEscape = true;
        at++;
      } else if (byte < SPACE) {
        window.at = at;
        throw this.unexpected("a closing quote");
      }
    }
    this.end = at;
    window.at = at + 1;
    if (hasEscape) this.#unescape();
  }

  /** In place: an escape is never shorter than what it stands for. */
  #unescape(): void {
    const window = this.#window;
    let text: string;
    try {
      text = JSON.parse(window.text(this.start - 1, this.end + 1));
    } catch {
      throw window.error("a backslash starts no valid JSON escape. Write a backslash as \\\\.");
    }
    window.editedAt = this.start;
    this.end = this.start + encoder.encodeInto(text, window.bytes.subarray(this.start, this.end)).written;
  }
}
