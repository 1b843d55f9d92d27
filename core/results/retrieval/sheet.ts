import { stringify } from "csv-stringify/sync";

const ROWS_AT_ONCE = 100;

/** Text for a spreadsheet, in pieces, as a whole sheet can be longer than a string may be. */
export function* csvOf(rows: readonly unknown[][]): Generator<string> {
  for (let first = 0; first < rows.length; first += ROWS_AT_ONCE) {
    yield stringify(rows.slice(first, first + ROWS_AT_ONCE), { quoted_match: /[;\t\r]/, cast: { string: inert } });
  }
}

export function headerOf(columns: readonly string[]): string {
  return stringify([columns], { bom: true });
}

/** An apostrophe keeps a spreadsheet from running a cell as a formula. Reading the sheet takes it off again. */
function inert(text: string): string {
  return text.replace(/^(?=['\s]*[=+\-@])/, "'");
}
