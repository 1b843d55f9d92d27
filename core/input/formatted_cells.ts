import { InputError } from "../base/error.ts";
import { columnName, type Header } from "./header.ts";
import { LIMITS } from "./limits.ts";
import { rolesOf } from "./mapping.ts";
import type { Source } from "./source.ts";
import type { FormattedCell } from "./table_file.ts";

/**
 * Typing 50%, $40.00 or a date makes a number with a format. What was typed is not kept, so it cannot be compared as
 * text. `csv` is the workbook as far as its header, or further.
 */
export function refuseFormattedText(
  source: Source,
  csv: string,
  { names, start }: Header,
  cells: readonly FormattedCell[],
  isText: (column: string) => boolean,
): void {
  // A line break inside a title's cell starts no row.
  const headerRow = csv.slice(0, start).replace(/"[^"]*"/g, "").split("\n").length;
  const roleOf = new Map(rolesOf(source).map(([role, path]) => [columnName(path), role]));
  const holdsText = names.map((column) => isText(roleOf.get(column) ?? column));
  const refused = cells.filter(({ row, column }) => row > headerRow && holdsText[column - 1]);
  if (refused.length === 0) return;
  throw new InputError(
    refused.slice(0, LIMITS.problems).map(({ row, column }) =>
      `${source.name}:${row}: ${
        names[column - 1]
      }: the cell holds a formatted number or date, and not the text that it shows. ` +
      "Format it as text and type it again, or save the sheet as CSV."
    ),
  );
}
