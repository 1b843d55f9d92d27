import { atLineEnd, cutUp, readUtf8 } from "./bytes.ts";
import type { Source } from "./source.ts";

export interface Line {
  /** Without its line feed. */
  text: string;
  /** From 1. */
  line: number;
  /** True for the last line, which is empty when the file ends in a line feed. */
  isUnterminated: boolean;
}

/** A source a line at a time, so that it may be larger than memory. */
export async function* readLines(source: Source, { mayBeTorn = false } = {}): AsyncGenerator<Line> {
  for await (const { text: block, line, isLast } of cutUp(source, readUtf8(source), atLineEnd, mayBeTorn)) {
    const texts = isLast ? [block] : block.slice(0, -1).split("\n");
    for (const [at, text] of texts.entries()) yield { text, line: line + at, isUnterminated: isLast };
  }
}
