export type Cell = string | number | undefined;

const ROWS_AT_ONCE = 100;

/** Text for a spreadsheet, in pieces, as a whole sheet can be longer than a string may be. */
export function* csvOf(rows: readonly Cell[][]): Generator<string> {
  for (let first = 0; first < rows.length; first += ROWS_AT_ONCE) {
    yield rows.slice(first, first + ROWS_AT_ONCE).map(lineOf).join("");
  }
}

export function headerOf(columns: readonly string[]): string {
  return `\ufeff${lineOf(columns)}`;
}

function lineOf(cells: readonly Cell[]): string {
  return `${cells.map(written).join(",")}\n`;
}

/** csv-stringify searches each cell several times, which would be a third of the time of `pool`. */
function written(cell: Cell = ""): string {
  if (typeof cell === "number") return String(cell);
  // An apostrophe keeps a spreadsheet from running a cell as a formula. Reading the sheet takes it off again.
  const inert = cell.replace(/^(?=['\s]*[=+\-@])/, "'");
  return /[",;\t\r\n]/.test(inert) ? `"${inert.replaceAll('"', '""')}"` : inert;
}
