import { Buffer } from "node:buffer";
import { leastPartOf } from "../../matching/around.ts";
import { comparable } from "../../matching/text.ts";

/** A snippet in `comparable` form, with its words, the longest and so the rarest first. */
export interface Snippet {
  text: string;
  words: string[];
}

export function snippetOf(written: string): Snippet {
  const text = comparable(written.trim(), false);
  return { text, words: text.split(" ").sort((a, b) => b.length - a.length) };
}

/** Prepares a text for snippet searches, which match as the `contains` check does. */
export function snippetSearch(text: string): (snippet: Snippet) => boolean {
  // Rewriting the white space of every hit would take longer than all the rest of a run, and most lack some word.
  const isAscii = Buffer.byteLength(text) === text.length;
  const rough = isAscii ? text.toLowerCase() : comparable(text, false);
  let exact = isAscii ? undefined : rough;
  return (snippet) =>
    snippet.words.every((word) => rough.includes(word)) &&
    (rough.includes(snippet.text) || (exact ??= comparable(text, false)).includes(snippet.text));
}

/** Whether the text ends with the snippet's start, or starts with its end: a third of it, at the least. */
export function isCutByEdge(text: string, { text: snippet }: Snippet): boolean {
  const least = leastPartOf(snippet);
  const trimmed = text.trim();
  // A look at three characters rules out nearly every hit.
  const edge = (glance: string, start: number, end?: number): string => {
    const plain = /[^ -~]| {2}/.test(glance) ? comparable(glance, false) : glance.toLowerCase();
    return snippet.includes(plain) ? comparable(trimmed.slice(start, end), false) : "";
  };
  const head = edge(trimmed.slice(0, 3), 0, 2 * snippet.length);
  const tail = edge(trimmed.slice(-3), -2 * snippet.length);
  if (!head && !tail) return false;
  for (let length = least; length < snippet.length; length++) {
    if (tail.endsWith(snippet.slice(0, length)) || head.startsWith(snippet.slice(-length))) return true;
  }
  return false;
}
