// JavaScript's \w, \d and \b know only ASCII, and Python's know every script.

export type Find = (text: string) => RegExpExecArray | null;

/** `find` makes only \b Unicode-aware. `findInAnyReading` also tries all-ASCII and all-Unicode. */
export function findersOf(ascii: RegExp, tokens: readonly string[]): Record<"find" | "findInAnyReading", Find> {
  const usual = finderFor(usualReading, tokens, ascii.flags);
  const unicode = finderFor(unicodeReading, tokens, ascii.flags);
  const hasBoundary = tokens.some((token) => /^\\[bB]$/.test(token));
  const hasSet = tokens.some((token) => /\\[wd]/i.test(token));
  // On ASCII text all readings agree.
  const isWide = (text: string): boolean => /[\u0080-\uffff]/.test(text);
  return {
    find(text) {
      if (!hasBoundary || !isWide(text)) return ascii.exec(text);
      // If the all-ASCII and all-Unicode readings both match, as \bcaf\w*\b does "café", so must this.
      return usual(text) ?? (hasSet && ascii.test(text) ? unicode(text) : null);
    },
    findInAnyReading: (text) =>
      ascii.exec(text) ?? ((hasBoundary || hasSet) && isWide(text) ? unicode(text) ?? usual(text) : null),
  };
}

const BLOCK_SIZE = 256;
const LETTERS = /[\p{L}\p{M}\p{N}_]+/gu;
/** These scripts put no space between their own letters and a Latin word or a number. */
const UNSPACED = /[\p{scx=Han}\p{scx=Hira}\p{scx=Kana}\p{sc=Hang}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmr}\p{sc=Mymr}]+/gu;

// A class of all Unicode's letters takes milliseconds to compile, and a set with a pattern for each case would run out
// of memory for code. So the classes are written out, for only the blocks that texts have used.
const blocks = new Set<number>();
let letters = "";
let unspaced = "";

function addBlock(block: number): void {
  const characters = String.fromCodePoint(...Array.from({ length: BLOCK_SIZE }, (_, at) => block * BLOCK_SIZE + at));
  const rangesOf = (members: RegExp): string =>
    (characters.match(members) ?? []).map((run) => `${[...run][0]}-${[...run].at(-1)}`).join("");
  letters += rangesOf(LETTERS);
  unspaced += rangesOf(UNSPACED);
  blocks.add(block);
}

/** Compiles the rewritten tokens on first use, and again when there are new blocks. */
function finderFor(rewrite: (token: string) => string, tokens: readonly string[], flags: string): Find {
  let compiled: { blockCount: number; regex: RegExp } | undefined;
  return (text) => {
    if (!blocks.has(0)) addBlock(0);
    for (let at = 0; at < text.length; at++) {
      const block = Math.floor(text.codePointAt(at)! / BLOCK_SIZE);
      if (block > 0 && !blocks.has(block)) addBlock(block);
    }
    if (compiled?.blockCount !== blocks.size) {
      compiled = { blockCount: blocks.size, regex: new RegExp(tokens.map(rewrite).join(""), flags) };
    }
    return compiled.regex.exec(text);
  };
}

function usualReading(token: string): string {
  return withBoundary(token, `|(?<=[${unspaced}])(?=\\w)(?<=[${letters}])|(?<=\\w)(?=[${unspaced}])(?=[${letters}])`);
}

function unicodeReading(token: string): string {
  if (/^\\[wWdD]$/.test(token)) return unicodeReading(`[${token}]`);
  if (!token.startsWith("[")) return withBoundary(token);
  const inClass: Record<string, string> = { "\\w": letters, "\\d": "\\p{Nd}", "\\D": "\\P{Nd}", "\\W": "\\P{Any}" };
  const widened = token.replace(/\\./gs, (escape) => inClass[escape] ?? escape);
  if (!token.match(/\\./gs)?.includes("\\W")) return widened;
  // A class cannot negate a union of properties, so \W needs a lookahead.
  return token.startsWith("[^") ? `(?:(?=[${letters}])${widened})` : `(?:(?=${widened}|[^${letters}])[^])`;
}

function withBoundary(token: string, alternatives = ""): string {
  const boundary = `(?<=[${letters}])(?![${letters}])|(?<![${letters}])(?=[${letters}])${alternatives}`;
  return token === "\\b" ? `(?:${boundary})` : token === "\\B" ? `(?!${boundary})` : token;
}
