import { type Alphabet, alphabetOf, blocksOf } from "./regex_alphabet.ts";

// JavaScript's \w, \d and \b know only ASCII, and Python's know every script.

/** Rewrites one token of a pattern. */
type Reading = (token: string, alphabet: Alphabet) => string;

/** Searches with the pattern as it is read. It is compiled on first use, and again for a text with new blocks. */
export function finderFor(
  reading: Reading,
  tokens: readonly string[],
  flags: string,
): (text: string) => RegExpExecArray | null {
  let compiled: { blocks: Set<number>; regex: RegExp } | undefined;
  return (text) => {
    const blocks = blocksOf(text, compiled?.blocks);
    if (!compiled || blocks.size > compiled.blocks.size) {
      const alphabet = alphabetOf(blocks);
      compiled = { blocks, regex: new RegExp(tokens.map((token) => reading(token, alphabet)).join(""), flags) };
    }
    return compiled.regex.exec(text);
  };
}

/** The usual reading: \b knows every letter, while \w and \d stay ASCII. */
export function usualReading(token: string, { letters, unspaced }: Alphabet): string {
  const afterUnspaced = `(?<=[${unspaced}])(?=\\w)(?<=[${letters}])`;
  const beforeUnspaced = `(?<=\\w)(?=[${unspaced}])(?=[${letters}])`;
  return withBoundary(token, `(?:${boundaryOf(letters)}|${afterUnspaced}|${beforeUnspaced})`);
}

export function unicodeReading(token: string, { letters }: Alphabet): string {
  if (/^\\[wWdD]$/.test(token)) return unicodeClass(`[${token}]`, letters);
  return token.startsWith("[") ? unicodeClass(token, letters) : withBoundary(token, boundaryOf(letters));
}

function boundaryOf(letters: string): string {
  const word = `[${letters}]`;
  return `(?:(?<=${word})(?!${word})|(?<!${word})(?=${word}))`;
}

function withBoundary(token: string, boundary: string): string {
  if (token === "\\b") return boundary;
  return token === "\\B" ? `(?!${boundary})` : token;
}

function unicodeClass(token: string, letters: string): string {
  const inClass: Record<string, string> = { "\\w": letters, "\\d": "\\p{Nd}", "\\D": "\\P{Nd}", "\\W": "\\P{Any}" };
  const widened = token.replace(/\\./gs, (escape) => inClass[escape] ?? escape);
  if (!token.match(/\\./gs)?.includes("\\W")) return widened;
  // A class cannot hold the opposite of several properties, so \W is asked apart.
  return token.startsWith("[^") ? `(?:(?=[${letters}])${widened})` : `(?:(?=${widened}|[^${letters}])[^])`;
}
