import { visibleQuote } from "../../matching/json.ts";
import { nfc } from "../../matching/text.ts";

const BEFORE = 40;
const LENGTH = 140;

/** The output, quoted. Of a long one, the part around `index`. */
export function excerpt(output: string, index = 0): string {
  const text = nfc(output);
  const start = Math.max(0, Math.min(index - BEFORE, text.length - LENGTH));
  return visibleQuote(start === 0 ? text : `…${text.slice(start, start + LENGTH + 1).toWellFormed()}`, LENGTH + 1);
}

/** An excerpt around `sought`, or else its longest word, so that a search for "30 days" shows "60 days". */
export function excerptNear(output: string, sought: string): string {
  if (output.length <= LENGTH) return excerpt(output);
  const text = nfc(output).toLowerCase();
  const phrase = nfc(sought).toLowerCase();
  const words = phrase.split(/[\s\p{P}\p{S}]+/u).filter((word) => word.length > 2);
  const clue = [phrase, ...words.sort((a, b) => b.length - a.length)].find((part) => text.includes(part));
  return excerpt(output, clue === undefined ? 0 : text.indexOf(clue));
}
