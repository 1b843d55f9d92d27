import { InputError } from "../../base/error.ts";
import { type Line, readLines } from "../../input/lines.ts";
import type { Source } from "../../input/source.ts";
import { RowIndex } from "./row_index.ts";

const PIECE_LENGTH = 64 * 1024;

/** Reads runs files through once, keeping none of their long text. */
export async function scanRuns(sources: readonly Source[]): Promise<RowIndex> {
  const rowIndex = new RowIndex();
  for (const [file, source] of sources.entries()) {
    for await (const { text, line, isUnterminated } of linesOf(source)) {
      if (line === 1) refuseOtherLayout(text, source);
      rowIndex.add(text, { name: source.name, file, line }, isUnterminated);
    }
  }
  return rowIndex;
}

/** Rows that end in carriage returns would pass for one torn line, which a resume overwrites. */
function refuseOtherLayout(firstLine: string, { name }: Source): void {
  if (/\r\s*\S/.test(firstLine)) {
    throw new InputError(`${name}: its lines end in carriage returns. Save it with LF or CRLF line ends.`);
  }
  if (/^\s*\[/.test(firstLine)) {
    throw new InputError(`${name}: a JSON list, not one row on each line. Use the file that evalsmith sweep wrote.`);
  }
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

/** A kill can tear the last line of a runs file anywhere. */
export function linesOf(source: Source): AsyncGenerator<Line> {
  return readLines(source, { mayBeTorn: true });
}
