import { comparable } from "./text.ts";

/** A shorter part of a snippet could be at an edge by chance. */
const LEAST_PART = 8;

/** A snippet in its passage. With `cut`, the passage's start or end leaves only a part of it. */
export interface Around {
  before: string;
  match: string;
  after: string;
  cut?: "start" | "end";
}

/** How much of a snippet must be at a passage's edge to count as cut by it. */
export function leastPartOf(snippet: string): number {
  return Math.max(LEAST_PART, Math.ceil(snippet.length / 3));
}

/** Finds the snippet, or else its longest part at an edge, with up to `room` characters on each side. */
export function aroundSnippet(text: string, written: string, room: number): Around | undefined {
  const snippet = comparable(written.trim(), false);
  const searched = comparable(text.trim(), false);
  const spaced = text.trim().replace(/\s+/g, " ");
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
  if (searched.includes(snippet)) return at(searched.indexOf(snippet), snippet.length);
  for (let length = snippet.length - 1; length >= leastPartOf(snippet); length--) {
    if (searched.endsWith(snippet.slice(0, length))) return { ...at(searched.length - length, length), cut: "end" };
    if (searched.startsWith(snippet.slice(-length))) return { ...at(0, length), cut: "start" };
  }
  return undefined;
}
