import { InputError } from "../base/error.ts";

/** One piece of a pattern: an escape, a whole character class, a group's opening, a quantifier or a character. */
const TOKEN =
  /\\[pPuNx]\{[^}]*\}|\\k<[^>]*>|\\U[\da-fA-F]{8}|\\.|\[\^\](?![^[]*\])|\[\^?\]?(?:\[:\w+:\]|\\.|[^\]\\])*(?:\]|\\?$)|\(\?(?:#[^)]*\)|P=\w+\)|P?<[\p{L}_][^>]*>|<?[=!]|[>(|]|[a-zA-Z-]*[:)])|(?:[*+?]|\{(?:\d+,?\d*|,\d+)\})[?+]?|./gsu;
const CLASS_TOKEN = /\\[pPuNx]\{[^}]*\}|\\U[\da-fA-F]{8}|\[:\w+:\]|\\.|./gsu;

export const TEXT_START = "(?<![^])";
export const TEXT_END = "(?![^])";

/** Atomic and conditional groups, late flags, possessive repeats, POSIX classes, and escapes that JavaScript lacks. */
const UNSUPPORTED =
  /^(?:\(\?[>(|]|\(\?[a-zA-Z-]+\)|(?:[*+?]|\{.*\})\+|\[:\w+:\]|\\[Nx]\{.*|\\[^AZzbBdDsSwWfnrtvacxukpPU\W\d_])$/s;

const REWRITTEN: readonly [spelling: RegExp, javascript: string][] = [
  [/^\\A$/, TEXT_START],
  [/^\\[Zz]$/, TEXT_END],
  [/^\\a$/, "\\x07"],
  [/^\\U(\w{8})$/, "\\u{$1}"],
  [/^\(\?#.*/s, "(?:)"],
  [/^\(\?P</, "(?<"],
  [/^\(\?P=(\w+)\)$/, "\\k<$1>"],
  [/^\{,/, "{0,"],
  [/^[{}\]]$/, "\\$&"],
];

/** Translates a JavaScript or Python pattern into tokens for JavaScript's strict Unicode mode. */
export function javascriptTokens(pattern: string, verbose: boolean): string[] {
  if (!verbose) return (pattern.match(TOKEN) ?? []).map(translate);
  // In Python's verbose mode, white space and comments only lay the pattern out.
  const tokens = pattern.match(new RegExp(`#[^\\n]*|${TOKEN.source}`, TOKEN.flags)) ?? [];
  return tokens.filter((token) => !/^[#\t-\r ]/.test(token)).map(translate);
}

function translate(token: string): string {
  if (/^[\w ]$/.test(token)) return token;
  if (token === "\b") throw new InputError('the pattern has a backspace. In JSON, a word boundary is written "\\\\b".');
  if (UNSUPPORTED.test(token)) {
    throw new InputError(`${token} is not supported here. Write it as JavaScript does, with any flags at the start.`);
  }
  if (token.startsWith("[") && token.endsWith("]")) return translateClass(token);
  const rule = REWRITTEN.find(([spelling]) => spelling.test(token));
  if (rule) return token.replace(...rule);
  // Unicode mode refuses a needless backslash, such as those that Python's `re.escape` writes.
  return /^\\[^a-zA-Z\d]$/u.test(token) ? `\\u{${token.codePointAt(1)!.toString(16)}}` : token;
}

function translateClass(token: string): string {
  const opening = token.startsWith("[^") ? "[^" : "[";
  const members = token.slice(opening.length, -1).match(CLASS_TOKEN) ?? [];
  const isSet = (member = ""): boolean => /^\\[dDsSwWpP]/.test(member);
  const translated = members.map((member, index) => {
    if (member === "-" && (isSet(members[index - 1]) || isSet(members[index + 1]))) return "\\-";
    if (/^\\[AZz]$/.test(member)) throw new InputError(`${member} cannot be inside [...]. Move it out.`);
    return translate(member);
  });
  return `${opening}${translated.join("")}]`;
}
