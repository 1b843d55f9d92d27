import { findNodeAtLocation, type Node, parseTree, printParseErrorCode, visit } from "jsonc-parser";
import { InputError, quote } from "../base/error.ts";
import { LIMITS } from "./limits.ts";
import { lineAt, type Parsed, type Path, tooDeep } from "./parsed.ts";
import { countKeys, exactInteger, parsedOrNothing } from "../base/values.ts";

/**
 * Parses one JSON value that begins on `firstLine` of the file `name`. Unlike `JSON.parse` it keeps long integers
 * exact, refuses a repeated key and deep nesting, allows comments and trailing commas, and never quotes the text.
 */
export function parseJson(text: string, name: string, firstLine = 1): unknown {
  const { keys, depth, hasLongInteger } = survey(text);
  if (depth > LIMITS.nesting) throw tooDeep(`${name}:${firstLine}`);
  try {
    const value = JSON.parse(text, hasLongInteger ? keepDigits : undefined);
    if (countKeys(value, LIMITS.nesting) === keys) return value;
  } catch {
    // Repaired or reported below.
  }
  const strict = toStrictJson(text);
  if (strict !== text) return parseJson(strict, name, firstLine);
  throwFirstFault(text, name, firstLine);
  throw new InputError(`${name}:${firstLine}: not valid JSON. Check it with a JSON validator.`);
}

/** Parses JSON or JSONL. One object in a file that is named as JSONL is a list of one. */
export function parseJsonOrLines(text: string, name: string): Parsed {
  const isLines = startsAsLines(text) ?? (isNamedJsonl(name) && /^\s*\{/.test(text));
  return isLines ? parseJsonLines(text, name) : { value: parseJson(text, name), format: "json", lineOf: locator(text) };
}

/** Whether the first line is a whole list or object and more follows, or `undefined` when nothing follows it. */
export function startsAsLines(text: string): boolean | undefined {
  const trimmed = text.trim();
  if (!trimmed.includes("\n") && !trimmed.includes("\r")) return undefined;
  const [, first, more] = /^([^\r\n]*)\s*(\S)/.exec(trimmed)!;
  return more !== "/" && /^[[{]/.test(first) && (isJson(first) || isJson(toStrictJson(first)));
}

export function isNamedJsonl(name: string): boolean {
  return /\.(?:jsonl|ndjson)(?:\.gz)?$/i.test(name);
}

/** A list of the lines that are not blank, as `parseLine` reads them. */
export function parseJsonLines(text: string, name: string, firstLine = 1, parseLine = parseJson): Parsed {
  const value: unknown[] = [];
  const lines: number[] = [];
  text.split(text.includes("\r") ? /\r\n?|\n/ : "\n").forEach((content, index) => {
    if (!/\S/.test(content)) return;
    value.push(parseLine(content, name, firstLine + index));
    lines.push(firstLine + index);
  });
  return { value, format: "jsonl", lineOf: locatorOfLines(lines) };
}

/** A separate function, so that the closure does not keep the parsed values alive. */
function locatorOfLines(lines: readonly number[]): Parsed["lineOf"] {
  return (path) => lines[path[0] as number];
}

export function isJson(text: string): boolean {
  return parsedOrNothing(text) !== undefined;
}

/** A string, which is matched only to be passed over; a comment; a trailing comma; Python's missing number. */
const LOOSE_JSON = /("[^"\\\n]*(?:\\.[^"\\\n]*)*"?)|\/\/.*|\/\*[^]*?(?:\*\/|$)|,(?=\s*[\]}])(?<![[{,]\s*,)|\bNaN\b/g;

/** Keeps line numbers. A trailing comma before a comment needs a second pass. */
function toStrictJson(text: string): string {
  return text.replace(
    LOOSE_JSON,
    (found, string) => string ?? (found === "NaN" ? "null" : found.replace(/[^\n]/g, " ")),
  );
}

/** For JSON that we wrote, and so need not check. Its long integers stay exact. */
export function parseOwnJson<Value>(text: string): Value {
  return JSON.parse(text, /[:,[]-?\d{16}/.test(text) ? keepDigits : undefined);
}

function keepDigits(_key: string, value: unknown, context?: { source?: string }): unknown {
  return typeof value === "number" && /^-?\d{16,}$/.test(context?.source ?? "")
    ? exactInteger(context!.source!)
    : value;
}

/** One cheap pass for what `JSON.parse` would hide or choke on. */
function survey(text: string): { keys: number; depth: number; hasLongInteger: boolean } {
  const found = { keys: 0, depth: 0, hasLongInteger: false };
  for (let at = 0, depth = 0, digits = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code >= 0x30 && code <= 0x39) {
      if (++digits === 16 && text[at - 16] !== ".") found.hasLongInteger = true;
      continue;
    }
    digits = 0;
    if (code === 0x22) at = closingQuote(text, at);
    else if (code === 0x3a) found.keys++;
    else if (code === 0x7b || code === 0x5b) found.depth = Math.max(found.depth, ++depth);
    else if (code === 0x7d || code === 0x5d) depth--;
  }
  return found;
}

function closingQuote(text: string, opening: number): number {
  for (let at = text.indexOf('"', opening + 1); at >= 0; at = text.indexOf('"', at + 1)) {
    let before = at - 1;
    while (text.charCodeAt(before) === 0x5c) before--;
    if ((at - before) % 2 === 1) return at;
  }
  return text.length;
}

function throwFirstFault(text: string, name: string, firstLine: number): void {
  const openKeys: Set<string>[] = [];
  const open = (): void => void openKeys.push(new Set());
  const close = (): void => void openKeys.pop();
  visit(text, {
    onObjectBegin: open,
    onArrayBegin: open,
    onObjectEnd: close,
    onArrayEnd: close,
    onObjectProperty(key, _offset, _length, line) {
      if (openKeys.at(-1)!.has(key)) throw repeatedKey(`${name}:${firstLine + line}`, key);
      openKeys.at(-1)!.add(key);
    },
    onError(code, offset, length, line, column) {
      const endsEarly = offset + length >= text.trimEnd().length && openKeys.length > 0;
      const reason = endsEarly
        ? "it ends too early. Check that the file is complete"
        : faultOf(text, printParseErrorCode(code), column);
      throw new InputError(`${name}:${firstLine + line}: not valid JSON: ${reason}.`);
    },
  });
}

function faultOf(text: string, fault: string, column: number): string {
  if (/^\s*```/.test(text)) return "it is inside a Markdown code fence. Remove the ``` lines";
  if (fault === "EndOfFileExpected") {
    return `more follows a whole value, at column ${column + 1}. JSONL has one value on each line, and no comments`;
  }
  return `${fault.replace(/\B[A-Z]/g, " $&").toLowerCase()} at column ${column + 1}. ` +
    "JSON needs double quotes, commas between items, and has no None or True";
}

export function repeatedKey(place: string, key: string): InputError {
  return new InputError(`${place}: the key ${quote(key)} is a duplicate, and one value would be lost. Keep one.`);
}

function locator(text: string): (path: Path) => number | undefined {
  let tree: Node | undefined;
  return (path) => {
    tree ??= parseTree(text, [], { allowTrailingComma: true });
    for (let length = path.length; tree && length >= 0; length--) {
      const node = findNodeAtLocation(tree, path.slice(0, length) as (string | number)[]);
      if (node) return lineAt(text, node.offset);
    }
  };
}

/** Each outermost pair of braces, and any brace that is left open, with the rest of the text. */
export function objectSpans(text: string): string[] {
  const spans: string[] = [];
  let start = 0;
  let depth = 0;
  let isQuoted = false;
  for (let at = 0; at < text.length; at++) {
    const mark = text[at];
    if (depth === 0 && mark !== "{") continue;
    if (mark === "\\") at++;
    if (mark === '"') isQuoted = !isQuoted;
    if (isQuoted) continue;
    if (mark === "{" && depth++ === 0) start = at;
    if (mark === "}" && --depth === 0) spans.push(text.slice(start, at + 1));
  }
  return depth > 0 ? [...spans, text.slice(start)] : spans;
}
