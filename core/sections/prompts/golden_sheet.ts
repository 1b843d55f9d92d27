import type { Data } from "../../input/data.ts";
import { InputError, quote } from "../../base/error.ts";
import { suggest } from "../../base/suggest.ts";
import { located, type Problem } from "../../input/validate.ts";
import { jsonCell } from "./checks/cells.ts";
import { CHECK_TYPES } from "./checks/table.ts";

/** The checks that a cell holds, by its column. `checks` is a JSON list, for options that have no column. */
const COLUMNS = new Map<string, (cell: string) => unknown>([
  ...CHECK_TYPES.entries().flatMap(([type, { fromCell }]) =>
    [
      [type, (cell: string) => ({ ...fromCell(cell), type })],
      [`not_${type}`, (cell: string) => ({ ...fromCell(cell), type, not: true })],
    ] as const
  ),
  ["not_contains", unwantedText],
  ["checks", jsonCell],
]);

/** A list read as one text is never found, so the reversed check would always pass. */
function unwantedText(cell: string): object {
  if (!/[|\n]/.test(cell)) return { type: "contains", value: cell, not: true };
  throw new InputError(`${quote(cell)} could be one text or several. Use the column not_contains_any, or checks.`);
}

/** A spreadsheet's rows as the cases that a JSON golden set would hold. An empty cell is no check. */
export function casesOfSheet(data: Data): unknown[] {
  const rows = data.value as Record<string, string>[];
  const columns = Object.keys(rows[0] ?? {}).filter((column) => !["id", "input", "tags", "category"].includes(column));
  const problems: Problem[] = columns.filter((column) => !COLUMNS.has(column)).map((column) => {
    const prefix = column.startsWith("not_") ? "not_" : "";
    const choices = [...CHECK_TYPES.keys().map((type) => prefix + type), "checks"];
    return { path: [], message: `unknown column ${quote(column)}. ${suggest(column, choices)}` };
  });
  const cases = rows.map((row, index) => ({
    id: row.id.trim(),
    input: row.input.trim() || undefined,
    tags: row.tags,
    category: row.category,
    checks: columns.flatMap((column) => {
      // A space around a cell's text cannot be seen, and would quietly defeat a not_contains.
      const cell = row[column].trim();
      try {
        return cell === "" ? [] : COLUMNS.get(column)?.(cell) ?? [];
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
        problems.push({ path: [index, column], message: error.message });
        return [];
      }
    }),
  }));
  if (problems.length > 0) throw located(data, problems);
  return cases;
}
