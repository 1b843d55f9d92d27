import { InputError, quote } from "../base/error.ts";
import { clip } from "../base/text.ts";
import { watched } from "./guard.ts";
import { remembered } from "./remembered.ts";
import { javascriptTokens, TEXT_END, TEXT_START } from "./regex_dialect.ts";
import { type Find, findersOf } from "./regex_readings.ts";
import { nfc } from "./text.ts";

export interface Pattern {
  /** As it was written, for messages: `/refund/i`. */
  shown: string;
  /** Searches anywhere in the text. Call these inside `mapGuarded`. */
  test(text: string): boolean;
  /** The first match. Its index counts in the NFC form of the text. */
  find: Find;
  /** The first group of the last match, or all of that match if the pattern has no group. */
  extract(text: string): string | undefined;
  /** For a pattern that must not match: also tries the ASCII and the Unicode reading of \w, \d and \b. */
  findInAnyReading: Find;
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
  const letters = written + inline.replace(/[(?)]/g, "");
  // u, g and a change nothing about whether there is a match.
  const [unknown] = letters.match(/[^imsxuga]/u) ?? [];
  if (unknown) throw new InputError(`the regex flag ${quote(unknown)} is not supported. Use i, m, s or x.`);
  const flags = `u${[...new Set(letters.match(/[ims]/g))].join("")}`;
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
  const guarded = <Found>(search: (text: string) => Found) => (text: string): Found =>
    watched(name, text.length, search, nfc(text));
  const { find, findInAnyReading } = findersOf(regex, pieces);
  let universal: boolean | undefined;
  return {
    shown,
    test: guarded((text) => find(text) !== null),
    find: guarded(find),
    findInAnyReading: guarded(findInAnyReading),
    extract: guarded((text) => {
      // (.*) also matches the nothing at the end of the text.
      const last = [...text.matchAll(new RegExp(regex, `${flags}g`))].findLast(([whole]) => whole !== "");
      return last?.[last.length > 1 ? 1 : 0];
    }),
    matchesEverything: () => universal ??= matchesEverything(regex, tokens),
  };
}

/** True if it matches the empty string with at most one kind of anchor, or is `^.*$`. */
function matchesEverything(regex: RegExp, tokens: readonly string[]): boolean {
  const { flags, source } = regex;
  // Trying a regex compiles it, which most need not pay for: they start with a letter that must be there.
  if (/^\p{L}(?![?*{])/u.test(source) && !source.includes("|")) return false;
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
