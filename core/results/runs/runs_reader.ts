import { parseOwnJson } from "../../input/json.ts";
import { readLines } from "../../input/lines.ts";
import type { Source } from "../../input/source.ts";
import type { Row } from "./row.ts";
import { RowIndex } from "./row_index.ts";

const PIECE_LENGTH = 64 * 1024;

/** Reads runs files through once, keeping none of their long text. `onRow` sees rows that are later replaced too. */
export async function scanRuns(sources: readonly Source[], onRow?: (row: Row) => void): Promise<RowIndex> {
  const rowIndex = new RowIndex();
  for (const [file, source] of sources.entries()) {
    for await (const { text, line, isUnterminated } of readLines(source)) {
      const row = rowIndex.add(text, { name: source.name, file, line }, isUnterminated);
      if (row) onRow?.(row);
    }
  }
  return rowIndex;
}

/** Reads scanned files again, and gives the one current line of each task, without its line break. */
export async function* currentLines(sources: readonly Source[], rowIndex: RowIndex): AsyncGenerator<string> {
  for (const [file, source] of sources.entries()) {
    const current = rowIndex.currentLines(file);
    for await (const { text, line } of readLines(source)) if (current.has(line)) yield text.trim();
  }
}

export async function* currentRows(sources: readonly Source[], rowIndex: RowIndex): AsyncGenerator<Row> {
  for await (const line of currentLines(sources, rowIndex)) yield parseOwnJson(line);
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
