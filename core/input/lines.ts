import { atLineEnd, cutUp, readUtf8 } from "./bytes.ts";
import type { Source } from "./source.ts";

interface Line {
  /** Without its line feed. */
  text: string;
  /** From 1. */
  line: number;
  /** True for the last line, which is empty when the file ends in a line feed. */
  isUnterminated: boolean;
}

/** A file of any size, a line at a time. A kill can tear its last line anywhere. */
export async function* readLines(source: Source): AsyncGenerator<Line> {
  for await (const { text: block, line, isLast } of cutUp(source, readUtf8(source), atLineEnd, true)) {
    const texts = isLast ? [block] : block.slice(0, -1).split("\n");
    for (const [at, text] of texts.entries()) yield { text, line: line + at, isUnterminated: isLast };
  }
}
