// A class of all Unicode's letters takes milliseconds to compile, and a \b needs eight. A set with a pattern for each
// case would run out of memory for code. So the classes are written out for only the blocks that the text uses.

const BLOCK_SIZE = 256;
const LETTERS = /[\p{L}\p{M}\p{N}_]+/gu;
/** These scripts put no space between their own letters and a Latin word or a number. */
const UNSPACED = /[\p{scx=Han}\p{scx=Hira}\p{scx=Kana}\p{sc=Hang}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmr}\p{sc=Mymr}]+/gu;

/** Each is what goes between the brackets of a class. */
export interface Alphabet {
  letters: string;
  unspaced: string;
}

const byBlock = new Map<number, Alphabet>();

/** The blocks of the text's characters, after those that are `known`. The first block is always among them. */
export function blocksOf(text: string, known: Iterable<number> = [0]): Set<number> {
  const blocks = new Set(known);
  for (let at = 0; at < text.length; at++) {
    const code = text.codePointAt(at)!;
    if (code >= BLOCK_SIZE) blocks.add(Math.floor(code / BLOCK_SIZE));
  }
  return blocks;
}

export function alphabetOf(blocks: Iterable<number>): Alphabet {
  const parts = Array.from(blocks, (block) => byBlock.getOrInsertComputed(block, alphabetOfBlock));
  return {
    letters: parts.map(({ letters }) => letters).join(""),
    unspaced: parts.map(({ unspaced }) => unspaced).join(""),
  };
}

function alphabetOfBlock(block: number): Alphabet {
  const characters = String.fromCodePoint(...Array.from({ length: BLOCK_SIZE }, (_, at) => block * BLOCK_SIZE + at));
  const rangesOf = (members: RegExp): string => (characters.match(members) ?? []).map(rangeOf).join("");
  return { letters: rangesOf(LETTERS), unspaced: rangesOf(UNSPACED) };
}

function rangeOf(consecutive: string): string {
  const characters = [...consecutive];
  return `${characters[0]}-${characters.at(-1)}`;
}
