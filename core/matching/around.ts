import { comparable, singleSpaced } from "./text.ts";

/** A shorter part of a snippet could be at an edge by chance. */
const LEAST_PART = 8;

/** A snippet in its passage. With `cut`, the passage's start or end leaves only a part of it. */
export interface Around {
  before: string;
  match: string;
  after: string;
  cut?: "start" | "end";
}

/** The longest part of a snippet, a third at the least, that a passage's `head` starts with or its `tail` ends with. */
export function partAtEdge(head: string, tail: string, snippet: string): [cut: Around["cut"], length: number] | [] {
  const least = Math.max(LEAST_PART, Math.ceil(snippet.length / 3));
  for (let length = snippet.length - 1; length >= least; length--) {
    // One character rules out most lengths, without cutting the snippet.
    if (snippet[length - 1] === tail.at(-1) && tail.endsWith(snippet.slice(0, length))) return ["end", length];
    if (snippet.at(-length) === head[0] && head.startsWith(snippet.slice(-length))) return ["start", length];
  }
  return [];
}

/** Finds the snippet, or else its longest part at an edge, with up to `room` characters on each side. */
export function aroundSnippet(text: string, written: string, room: number): Around | undefined {
  const snippet = comparable(written.trim(), false);
  const searched = comparable(text.trim(), false);
  const spaced = singleSpaced(text.trim());
  // Folding can change a text's length, and the positions then hold only for the folded text.
  const shown = spaced.length === searched.length ? spaced : searched;
  const at = (start: number, length: number): Around => {
    const end = start + length;
    return {
      before: (start > room ? "…" : "") + shown.slice(Math.max(0, start - room), start).toWellFormed(),
      match: shown.slice(start, end).toWellFormed(),
      after: shown.slice(end, end + room).toWellFormed() + (end + room < shown.length ? "…" : ""),
    };
  };
  const start = searched.indexOf(snippet);
  if (start >= 0) return at(start, snippet.length);
  const [cut, length = 0] = partAtEdge(searched, searched, snippet);
  return cut && { ...at(cut === "end" ? searched.length - length : 0, length), cut };
}
