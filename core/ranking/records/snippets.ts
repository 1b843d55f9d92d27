import { Buffer } from "node:buffer";
import { leastPartOf } from "../../matching/around.ts";
import { comparable } from "../../matching/text.ts";

const SPACE = 0x20;

/** A snippet in `comparable` form, with its longest word, which is the quickest to look for. */
export interface Snippet {
  text: string;
  anchor: string;
  anchorAt: number;
}

export function snippetOf(written: string): Snippet {
  const text = comparable(written.trim(), false);
  const anchor = text.split(" ").reduce((longest, word) => word.length > longest.length ? word : longest);
  return { text, anchor, anchorAt: text.indexOf(anchor) };
}

/** Gives a test of whether the text holds a snippet, with the answers of the `contains` check. */
export function snippetSearch(text: string): (snippet: Snippet) => boolean {
  const isAscii = Buffer.byteLength(text) === text.length;
  // Rewriting the white space of every hit would take longer than all the rest of a run.
  const searched = isAscii ? text.toLowerCase() : comparable(text, false);
  return (snippet) => isAscii ? includesWithAnySpacing(searched, snippet) : searched.includes(snippet.text);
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

function includesWithAnySpacing(text: string, snippet: Snippet): boolean {
  for (let at = text.indexOf(snippet.anchor); at >= 0; at = text.indexOf(snippet.anchor, at + 1)) {
    if (matchesFrom(text, at, snippet, 1) && matchesFrom(text, at, snippet, -1)) return true;
  }
  return false;
}

/** Walks from the anchor to one end of the snippet. */
function matchesFrom(text: string, at: number, snippet: Snippet, step: 1 | -1): boolean {
  for (let index = snippet.anchorAt; index >= 0 && index < snippet.text.length; index += step) {
    if (at < 0 || at >= text.length) return false;
    const wanted = snippet.text.charCodeAt(index);
    const found = text.charCodeAt(at);
    if (wanted === SPACE ? !isSpace(found) : wanted !== found) return false;
    at += step;
    while (wanted === SPACE && isSpace(text.charCodeAt(at))) at += step;
  }
  return true;
}

function isSpace(code: number): boolean {
  return code === SPACE || (code >= 0x09 && code <= 0x0d);
}
