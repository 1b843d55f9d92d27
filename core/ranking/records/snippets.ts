import { Buffer } from "node:buffer";
import { partAtEdge } from "../../matching/around.ts";
import { comparable } from "../../matching/text.ts";

/** A snippet in `comparable` form, with its words. */
export interface Snippet {
  text: string;
  words: string[];
}

export function snippetOf(written: string): Snippet {
  const text = comparable(written.trim(), false);
  return { text, words: text.split(" ") };
}

/** Prepares a text for snippet searches, which match as the `contains` check does. */
export function snippetSearch(text: string): (snippet: Snippet) => boolean {
  // Rewriting the white space of every hit would take longer than all the rest of a run.
  const isAscii = Buffer.byteLength(text) === text.length;
  const searched = isAscii ? text.toLowerCase() : comparable(text, false);
  return ({ words }) => includesWords(searched, words);
}

/** Whether the words follow one another in the text, with any ASCII white space between them. */
function includesWords(text: string, words: readonly string[]): boolean {
  for (let at = text.indexOf(words[0]); at >= 0 && at < text.length; at = text.indexOf(words[0], at + 1)) {
    let end = at + words[0].length;
    let next = 1;
    for (; next < words.length && isSpace(text.charCodeAt(end)); next++) {
      while (isSpace(text.charCodeAt(end))) end++;
      if (!text.startsWith(words[next], end)) break;
      end += words[next].length;
    }
    if (next === words.length) return true;
  }
  return false;
}

const isSpace = (code: number): boolean => code === 0x20 || (code >= 0x09 && code <= 0x0d);

/** Whether the text ends with the snippet's start, or starts with its end. */
export function isCutByEdge(text: string, { text: snippet }: Snippet): boolean {
  const trimmed = text.trim();
  // A look at three characters rules out nearly every hit.
  const edge = (glance: string, start: number, end?: number): string => {
    const plain = /[^ -~]| {2}/.test(glance) ? comparable(glance, false) : glance.toLowerCase();
    return snippet.includes(plain) ? comparable(trimmed.slice(start, end), false) : "";
  };
  const head = edge(trimmed.slice(0, 3), 0, 2 * snippet.length);
  const tail = edge(trimmed.slice(-3), -2 * snippet.length);
  return Boolean(head || tail) && partAtEdge(head, tail, snippet).length > 0;
}
