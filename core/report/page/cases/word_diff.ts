import { diffArrays } from "diff";

export interface Piece {
  text: string;
  changed: boolean;
}

/** Past these, a diff takes too long and marks too much to be read. */
const MAX_LENGTH = 50_000;
const MAX_EDITS = 1000;

// A segmenter, and not spaces, finds the words: Japanese has none, and a Devanagari vowel sign must keep its letter.
const words = new Intl.Segmenter("en", { granularity: "word" });

/** Both texts in pieces, with the words that only one has marked. `undefined` if they are too long or too unlike. */
export function wordDiff(before: string, after: string): [before: Piece[], after: Piece[]] | undefined {
  if (before.length + after.length > MAX_LENGTH) return undefined;
  const split = (text: string): string[] => Array.from(words.segment(text), ({ segment }) => segment);
  const changes = diffArrays(split(before), split(after), { maxEditLength: MAX_EDITS });
  const side = (own: "added" | "removed", other: "added" | "removed"): Piece[] =>
    changes!.filter((change) => !change[other]).map((change, index, kept) => {
      const text = change.value.join("");
      // A space between two changed words reads better as part of the change.
      return { text, changed: change[own] || (text === " " && !!kept[index - 1]?.[own] && !!kept[index + 1]?.[own]) };
    });
  return changes && [side("removed", "added"), side("added", "removed")];
}
