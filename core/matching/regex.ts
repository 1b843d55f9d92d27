import { InputError, quote } from "../base/error.ts";
import { clip } from "../base/text.ts";
import { watched } from "./guard.ts";
import { remembered } from "./remembered.ts";
import { javascriptTokens, TEXT_END, TEXT_START } from "./regex_dialect.ts";
import { finderFor, unicodeReading, usualReading } from "./regex_readings.ts";
import { nfc } from "./text.ts";

/** Each accepted flag, and what it becomes. `g` changes nothing about whether there is a match. */
const FLAGS: Record<string, string> = { i: "i", m: "m", s: "s", x: "", u: "", g: "", a: "" };

export interface Pattern {
  /** As it was written, for messages: `/refund/i`. */
  shown: string;
  /** Searches anywhere in the text. Call these inside `mapGuarded`. */
  test(text: string): boolean;
  /** The first match. Its index counts in the NFC form of the text. */
  find(text: string): RegExpExecArray | null;
  /** The first group of the last match, or all of that match if the pattern has no group. */
  extract(text: string): string | undefined;
  /** For a pattern that must not match: also tries the ASCII and the Unicode reading of \w, \d and \b. */
  findInAnyReading(text: string): RegExpExecArray | null;
  /** Whether it is certain to match any text at all. */
  matchesEverything(): boolean;
}

const patterns = remembered<Pattern>();

/** A pattern between slashes, with flags. Without flags it could as well be a path. */
export const LITERAL = /^\/(.+)\/([gimsux]{1,3})$/s;

/**
 * Throws an `InputError`, without a place, for a pattern that is invalid or could be misread. With `finalNewline`,
 * `$` also matches before a newline that ends the text, as in Python.
 */
export function compileRegex(pattern: string, flags = "", { finalNewline = false } = {}): Pattern {
  return patterns(`${+finalNewline}${flags.length}/${flags}${pattern}`, () => compile(pattern, flags, finalNewline));
}

function compile(pattern: string, written: string, finalNewline: boolean): Pattern {
  if (LITERAL.test(pattern)) {
    throw new InputError(`${quote(pattern)} would look for the slashes. Drop them and set flags, or start with \\/.`);
  }
  const shown = `/${clip(pattern, 200)}/${written}`;
  const [, inline, body] = /^((?:\(\?[a-zA-Z]+\))*)(.*)$/s.exec(nfc(pattern))!;
  const letters = [...written + inline.replace(/[(?)]/g, "")];
  const unknown = letters.find((flag) => !Object.hasOwn(FLAGS, flag));
  if (unknown) throw new InputError(`the regex flag ${quote(unknown)} is not supported. Use i, m, s or x.`);
  const flags = `u${[...new Set(letters.map((flag) => FLAGS[flag]))].join("")}`;
  const tokens = javascriptTokens(body, letters.includes("x"));
  if (inline.includes("u") && tokens.some((token) => /\\[wd]/i.test(token))) {
    throw new InputError("(?u) is not supported: \\w and \\d know only ASCII. Use \\p{L} for any letter.");
  }
  const pieces = tokens.map((token) => token === "$" && finalNewline ? "(?=\\n?$)" : token);
  let regex: RegExp;
  try {
    regex = new RegExp(pieces.join(""), flags);
  } catch (error) {
    const reason = (error as Error).message.split(": ").at(-1)!.toLowerCase();
    throw new InputError(`${shown} is not a valid regex: ${reason}. Put a backslash before a literal ( [ * + or ?.`);
  }
  const name = `the regex ${shown}`;
  const { find, findInAnyReading } = finders(regex, pieces);
  const test = (text: string): boolean => find(text) !== null;
  const extract = (text: string): string | undefined => {
    // (.*) also matches the nothing at the end of the text.
    const last = [...text.matchAll(new RegExp(regex, `${flags}g`))].findLast(([whole]) => whole !== "");
    return last?.[last.length > 1 ? 1 : 0];
  };
  let universal: boolean | undefined;
  return {
    shown,
    test: (text) => watched(name, text.length, test, nfc(text)),
    find: (text) => watched(name, text.length, find, nfc(text)),
    extract: (text) => watched(name, text.length, extract, nfc(text)),
    findInAnyReading: (text) => watched(name, text.length, findInAnyReading, nfc(text)),
    matchesEverything: () => universal ??= matchesEverything(regex, tokens),
  };
}

function finders(ascii: RegExp, pieces: readonly string[]): Pick<Pattern, "find" | "findInAnyReading"> {
  const usual = finderFor(usualReading, pieces, ascii.flags);
  const unicode = finderFor(unicodeReading, pieces, ascii.flags);
  // On ASCII text all readings agree.
  const isWide = (text: string): boolean => /[\u0080-\uffff]/.test(text);
  const hasBoundary = pieces.some((piece) => /^\\[bB]$/.test(piece));
  const hasSet = pieces.some((piece) => /\\[wd]/i.test(piece));
  const find: Pattern["find"] = (text) => {
    if (!hasBoundary || !isWide(text)) return ascii.exec(text);
    // What both pure readings match, such as \bcaf\w*\b in "café", must not fall between them.
    return usual(text) ?? (hasSet && ascii.test(text) ? unicode(text) : null);
  };
  const findInAnyReading: Pattern["find"] = (text) => {
    if (!(hasBoundary || hasSet) || !isWide(text)) return ascii.exec(text);
    return ascii.exec(text) ?? unicode(text) ?? usual(text);
  };
  return { find, findInAnyReading };
}

/** True when it can match nothing, asking only to be at the start or only to be at the end; or it is `^.*$`. */
function matchesEverything(regex: RegExp, tokens: readonly string[]): boolean {
  const { flags } = regex;
  const starts = ["^", TEXT_START];
  const ends = ["$", TEXT_END];
  const anything = /[sm]/.test(flags) ? /^\^(?:\.|\[\\s\\S\]|\[\^\])\*\??\$$/ : /^\^(?:\[\\s\\S\]|\[\^\])\*\??\$$/;
  if (anything.test(tokens.join(""))) return true;
  // This runs unguarded, and even on empty text a long chain of choices could take for ever.
  if (tokens.filter((token) => /^[|?*]|^\{0/.test(token)).length > 20) return false;
  return regex.test("") && [starts, ends].some((forbidden) => {
    const unconditional = tokens.map((token) => {
      if (/^\(\?<?[=!]$/.test(token)) return "(?:[]";
      return forbidden.includes(token) || /^\\[bB]$/.test(token) ? "[]" : token;
    });
    return new RegExp(unconditional.join(""), flags).test("");
  });
}
