import { InputError } from "../../base/error.ts";
import { readUtf8 } from "../../input/bytes.ts";
import { inMebibytes, LIMITS } from "../../input/limits.ts";
import type { Source } from "../../input/source.ts";
import { RowIndex } from "./row_index.ts";

const PIECE_LENGTH = 64 * 1024;

/** Reads runs files through once, keeping none of their long text. */
export async function scanRuns(sources: readonly Source[]): Promise<RowIndex> {
  const rowIndex = new RowIndex();
  for (const [file, source] of sources.entries()) {
    for await (const { text, line, isUnterminated } of linesOf(source)) {
      rowIndex.add(text, { name: source.name, file, line }, isUnterminated);
    }
  }
  return rowIndex;
}

/** Reads scanned files again, and gives the one current line of each task, without its line break. */
export async function* currentLines(sources: readonly Source[], rowIndex: RowIndex): AsyncGenerator<string> {
  for (const [file, source] of sources.entries()) {
    const current = rowIndex.currentLines(file);
    for await (const { text, line } of linesOf(source)) if (current.has(line)) yield text.trim();
  }
}

/** Ends each line and joins them into pieces, as one write for each would be slow. */
export async function* inPieces(lines: AsyncIterable<string> | Iterable<string>): AsyncGenerator<string> {
  let piece = "";
  for await (const line of lines) {
    piece += `${line}\n`;
    if (piece.length < PIECE_LENGTH) continue;
    yield piece;
    piece = "";
  }
  if (piece) yield piece;
}

export async function* linesOf(
  source: Source,
): AsyncGenerator<{ text: string; line: number; isUnterminated: boolean }> {
  // Not fatal: a kill can tear the last line inside a character.
  const decoder = new TextDecoder();
  let start = "", line = 1;
  for await (const chunk of readUtf8(source)) {
    let from = 0;
    for (let end; (end = chunk.indexOf(0x0a, from)) >= 0; from = end + 1, start = "") {
      yield { text: start + decoder.decode(chunk.subarray(from, end)), line: line++, isUnterminated: false };
    }
    start += decoder.decode(chunk.subarray(from), { stream: true });
    if (start.length > LIMITS.documentBytes) {
      throw new InputError(
        `${source.name}:${line}: longer than the limit of ${inMebibytes(LIMITS.documentBytes)} for a row.`,
      );
    }
  }
  yield { text: start + decoder.decode(), line, isUnterminated: true };
}
