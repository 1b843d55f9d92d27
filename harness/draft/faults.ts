import { comparable } from "../../core/matching/text.ts";
import { snippetOf, snippetSearch } from "../../core/ranking/records/snippets.ts";
import type { Passage } from "./passages.ts";
/** A shorter quote is in too many chunks, and a longer one is cut by their edges. */
export const QUOTE_LENGTH = { least: 15, most: 250 };
/** Texts are compared by their runs of this many characters, which needs no knowledge of a language's words. */
const RUN = 5;
/** The share of a text's runs at which another is taken to repeat it. */
const MOST_SHARED = 0.75;

export interface Drafted extends Passage {
  question: string;
  quote: string;
}

/** Why a drafted case cannot be kept beside the `kept` ones, if it cannot. */
export function faultOf({ question, quote, text }: Drafted, kept: readonly Drafted[]): string | undefined {
  if (!snippetSearch(text)(snippetOf(quote))) return "the quote is not in the passage";
  if (quote.length < QUOTE_LENGTH.least || quote.length > QUOTE_LENGTH.most) return "the quote is too short or long";
  if (repeats(question, quote) || repeats(quote, question)) return "the question gives the quote away";
  const isCopy = (other: Drafted): boolean =>
    (repeats(question, other.question) && repeats(other.question, question)) || repeats(other.quote, quote);
  return kept.some(isCopy) ? "it is a near copy of another" : undefined;
}

/** Whether `whole` holds most of `part`. */
function repeats(whole: string, part: string): boolean {
  const [searched, wanted] = [whole, part].map((text) => comparable(text, false));
  const runs = Array.from({ length: Math.max(1, wanted.length - RUN + 1) }, (_, at) => wanted.slice(at, at + RUN));
  return runs.filter((run) => searched.includes(run)).length >= MOST_SHARED * runs.length;
}
