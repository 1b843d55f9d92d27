import { lineAt } from "./parsed.ts";

/** How far down a header may sit, below titles and notes. */
const SEARCHED_LINES = 30;
const LONGEST_QUOTED_NAME = 1000;

export interface Header {
  delimiter: string;
  /** Lower case, with `_` for spaces and hyphens. Empty for an unnamed column, such as pandas' index. */
  names: string[];
  /** Where the header starts and ends in the text, and the numbers of its first and last lines. */
  start: number;
  end: number;
  line: number;
  lastLine: number;
}

/** Finds the first line that, split by one of the delimiters, has the column names that `accepts` wants. */
export function findHeader(
  text: string,
  accepts: (names: string[]) => boolean,
  delimiters: readonly string[] = [",", "\t", ";", "|"],
): Header | undefined {
  let line = 0;
  for (const { 1: content, index: start } of text.matchAll(/([^\r\n]*)(?:\r\n?|\n|$)/g)) {
    if (++line > SEARCHED_LINES) break;
    for (const delimiter of delimiters) {
      const { cells, end } = delimiter === " "
        ? { cells: content.trim().split(/\s+/), end: start + content.length }
        : rowAt(text, start, delimiter);
      const names = cells.map(columnName);
      if (!accepts(names)) continue;
      return { delimiter, names, start, end, line, lastLine: line + lineAt(text.slice(start, end)) - 1 };
    }
  }
}

/** The cells of the row that begins at `start`. One in quotes may hold the delimiter, or a line break. */
function rowAt(text: string, start: number, delimiter: string): { cells: string[]; end: number } {
  const ends = `${delimiter}\\r\\n`;
  const cell = new RegExp(`"(?:[^"]|""){0,${LONGEST_QUOTED_NAME}}"(?![^${ends}])|[^${ends}]*`, "y");
  const cells: string[] = [];
  let end = start - 1;
  do {
    cell.lastIndex = end + 1;
    cells.push(cell.exec(text)![0]);
    end = cell.lastIndex;
  } while (text[end] === delimiter);
  return { cells, end };
}

export function columnName(cell: string): string {
  const unquoted = cell.trim().replace(/^"(.*)"$/s, "$1").replaceAll('""', '"');
  const name = unquoted.trim().toLowerCase().replace(/[\s-]+/g, "_");
  return /^unnamed:_\d+$/.test(name) ? "" : name;
}
