// JavaScript's \w, \d and \b know only ASCII, and Python's know every script. These rewrite one token of a pattern.

const LETTERS = "\\p{L}\\p{M}\\p{N}_";
const WORD = `[${LETTERS}]`;
const BOUNDARY = `(?:(?<=${WORD})(?!${WORD})|(?<!${WORD})(?=${WORD}))`;
/** These scripts put no space between their own letters and a Latin word or a number. */
const UNSPACED = "[\\p{scx=Han}\\p{scx=Hira}\\p{scx=Kana}\\p{sc=Hang}\\p{sc=Thai}\\p{sc=Lao}\\p{sc=Khmr}\\p{sc=Mymr}]";
const MIXED_BOUNDARY = `(?:${BOUNDARY}|(?<=${UNSPACED})(?=\\w)(?<=${WORD})|(?<=\\w)(?=${UNSPACED})(?=${WORD}))`;

const IN_CLASS: Record<string, string> = { "\\w": LETTERS, "\\d": "\\p{Nd}", "\\D": "\\P{Nd}", "\\W": "\\P{Any}" };

function withBoundary(token: string, boundary: string): string {
  if (token === "\\b") return boundary;
  return token === "\\B" ? `(?!${boundary})` : token;
}

/** The usual reading: \b knows every letter, while \w and \d stay ASCII. */
export function usualReading(token: string): string {
  return withBoundary(token, MIXED_BOUNDARY);
}

export function unicodeReading(token: string): string {
  if (/^\\[wWdD]$/.test(token)) return unicodeClass(`[${token}]`);
  return token.startsWith("[") ? unicodeClass(token) : withBoundary(token, BOUNDARY);
}

function unicodeClass(token: string): string {
  const widened = token.replace(/\\./gs, (escape) => IN_CLASS[escape] ?? escape);
  if (!token.match(/\\./gs)?.includes("\\W")) return widened;
  // A class cannot hold the opposite of several properties, so \W is asked apart.
  return token.startsWith("[^") ? `(?:(?=${WORD})${widened})` : `(?:(?=${widened}|[^${LETTERS}])[^])`;
}
