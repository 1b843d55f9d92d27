/** How far down a header may sit, below titles and notes. */
const SEARCHED_LINES = 30;

export interface Header {
  delimiter: string;
  /** Lower case, with `_` for spaces and hyphens. Empty for an unnamed column, such as pandas' index. */
  names: string[];
  /** Where the header's line starts and ends in the text, and its number. */
  start: number;
  end: number;
  line: number;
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
      const cells = delimiter === " " ? content.trim().split(/\s+/) : content.split(delimiter);
      const names = cells.map(columnName);
      if (accepts(names)) return { delimiter, names, start, end: start + content.length, line };
    }
  }
}

export function columnName(cell: string): string {
  const name = cell.trim().replace(/^"(.*)"$/, "$1").trim().toLowerCase().replace(/[\s-]+/g, "_");
  return /^unnamed:_\d+$/.test(name) ? "" : name;
}
