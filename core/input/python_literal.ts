import { exactInteger } from "../base/values.ts";
import { LIMITS } from "./limits.ts";

/** pandas writes a missing value as `nan`. */
const WORDS = new Map<string, unknown>([
  ["True", true],
  ["False", false],
  ["None", null],
  ["true", true],
  ["false", false],
  ["null", null],
  ["np.True_", true],
  ["np.False_", false],
  ["nan", null],
  ["NaN", null],
]);
const ESCAPES: Readonly<Record<string, string>> = { n: "\n", r: "\r", t: "\t", "\\": "\\", "'": "'", '"': '"' };
const ESCAPE = /\\(x[\da-fA-F]{2}|u[\da-fA-F]{4}|U00(?:10|0[\da-fA-F])[\da-fA-F]{4}|.)/gs;
/** A mark, the quote that opens a text, or a number or name. */
const TOKEN = /\s*([\w.+-]+|\S|$)/y;
const NUMBER = /^-?(?:0|[1-9]\d*)(?:\.\d*)?(?:[eE][+-]?\d+)?$/;
/** NumPy writes its values as calls, such as `np.float32(0.5)` and `array([1, 2], dtype=object)`. */
const NUMPY_TYPE = /^(?:array|np\.(?:str_|u?int\d+|float\d+))$/;
const NUMPY_CALL_END = /\s*(?:,\s*dtype=[\w'<>]+)?\)/y;

/**
 * The value of a Python literal as `repr` or NumPy writes it, or `undefined` when it holds what JSON cannot.
 * Tuples and sets become lists.
 */
export function pythonLiteral(text: string): unknown {
  try {
    const reader = new LiteralReader(text);
    const value = reader.value(0);
    return reader.take("") ? value : undefined;
  } catch (error) {
    if (error === NO_LITERAL) return undefined;
    throw error;
  }
}

/** Made once: many cells are tried, and a stack trace for each would take longer than the reading. */
const NO_LITERAL = new Error("not a Python literal");

class LiteralReader {
  readonly #text: string;
  #at = 0;

  constructor(text: string) {
    this.#text = text;
  }

  value(depth: number): unknown {
    if (depth > LIMITS.nesting) throw NO_LITERAL;
    const token = this.#next();
    if (token === "'" || token === '"') return this.#string(token);
    if (token === "[") return this.#items("]", depth);
    if (token === "(") return this.#items(")", depth);
    if (token === "{") return this.#dictOrSet(depth);
    if (WORDS.has(token)) return WORDS.get(token);
    if (NUMBER.test(token)) return /^-?\d{16,}$/.test(token) ? exactInteger(token) : Number(token);
    if (!NUMPY_TYPE.test(token) || !this.take("(")) throw NO_LITERAL;
    const wrapped = this.value(depth + 1);
    this.#match(NUMPY_CALL_END);
    return wrapped;
  }

  /** Moves past the next token if it is this one. The end of the text is the empty token. */
  take(token: string): boolean {
    const start = this.#at;
    if (this.#next() === token) return true;
    this.#at = start;
    return false;
  }

  #next(): string {
    return this.#match(TOKEN)[1];
  }

  #match(pattern: RegExp): RegExpExecArray {
    pattern.lastIndex = this.#at;
    const match = pattern.exec(this.#text);
    if (!match) throw NO_LITERAL;
    this.#at = pattern.lastIndex;
    return match;
  }

  #items(closing: string, depth: number): unknown[] {
    const items: unknown[] = [];
    while (!this.take(closing)) {
      items.push(this.value(depth + 1));
      // NumPy puts only white space between items.
      if (!this.take(",") && !/[\s\])}]/.test(this.#text[this.#at] ?? "")) throw NO_LITERAL;
    }
    return items;
  }

  #dictOrSet(depth: number): unknown {
    const entries = new Map<string, unknown>();
    while (!this.take("}")) {
      const key = this.value(depth + 1);
      if (!this.take(":")) {
        if (entries.size > 0) throw NO_LITERAL;
        this.take(",");
        return [key, ...this.#items("}", depth)];
      }
      const name = typeof key === "string" ? key : JSON.stringify(key);
      if (entries.has(name) || Array.isArray(key)) throw NO_LITERAL;
      entries.set(name, this.value(depth + 1));
      if (this.take(",")) continue;
      if (this.take("}")) break;
      throw NO_LITERAL;
    }
    return Object.fromEntries(entries);
  }

  #string(mark: string): string {
    const text = this.#text;
    let end = this.#at;
    while (end < text.length && text[end] !== mark) end += text[end] === "\\" ? 2 : 1;
    if (end >= text.length) throw NO_LITERAL;
    const body = text.slice(this.#at, end);
    this.#at = end + 1;
    return body.replace(ESCAPE, unescaped);
  }
}

function unescaped(whole: string, code: string): string {
  return code.length > 1 ? String.fromCodePoint(parseInt(code.slice(1), 16)) : ESCAPES[code] ?? whole;
}
