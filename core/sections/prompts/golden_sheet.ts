import type { Data } from "../../input/data.ts";
import { InputError, quote } from "../../base/error.ts";
import { nearest, suggest } from "../../base/suggest.ts";
import { located, type Problem } from "../../input/validate.ts";
import { jsonCell } from "./checks/cells.ts";
import { CHECK_TYPES } from "./checks/table.ts";

/** The checks that a cell holds, by its column. `checks` is a JSON list, for options that have no column. */
const COLUMNS = new Map<string, (cell: string) => unknown>([
  ...CHECK_TYPES.entries().flatMap(([type, { fromCell }]) =>
    [
      [type, (cell: string) => checkWith(fromCell(cell), { type })],
      [`not_${type}`, (cell: string) => checkWith(fromCell(cell), { type, not: true })],
    ] as const
  ),
  ["not_contains", unwantedText],
  ["checks", jsonCell],
]);

export function isTextCheck(column: string): boolean {
  return /^(?:not_)?(?:contains|starts_with|exact|regex)/.test(column);
}

function checkWith(options: object | undefined, common: object): object | undefined {
  return options && { ...options, ...common };
}

/** A list read as one text is never found, so the reversed check would always pass. */
function unwantedText(cell: string): object {
  if (!looksLikeList(cell)) return { type: "contains", value: cell, not: true };
  throw new InputError(
    `${
      quote(cell)
    } could be one text or several. Use the column not_contains_any, with | between texts or a JSON list.`,
  );
}

/** "As an AI, I cannot" is a phrase, and "1,000" a number. */
function looksLikeList(cell: string): boolean {
  if (/[|\n]|^\[\s*(?:["'].*)?\]$/.test(cell)) return true;
  const withoutNumbers = cell.replace(/\b\d+(?:,\d+)+\b/g, "0");
  const parts = withoutNumbers.split(/[,;、，；]/).map((part) => part.trim()).filter(Boolean);
  return parts.length > 2 || (parts.length === 2 && (/[;；]/.test(cell) || !parts.some((part) => part.includes(" "))));
}

type Row = Record<string, string>;

const CHECK_WORD = /^not[_ -]|contain|regex|json[_ -]|starts?[_ -]?with|ends?[_ -]?with|^(?:exact|checks?)[_ .\d-]/i;
const BOUND = /^(?:min|max)[_ -]?(?:length|word)/i;
const WANTED =
  /^(?:must|should|shall)_|^(?:(?:required|expected)_(?:keyword|phrase|term|word|substring)s?$|__expected)/;
const UNWANTED =
  /^(?:(?:must|should|shall|does|do)_?n(?:o|['’])?t|never)_|^(?:forbidden|banned|prohibited|disallowed)(?:$|_)/;
const INPUT_FIELD = "input.";
const OWN_COLUMNS = ["id", "input", "question", "tags", "category", ""];

/** Any other column holds notes. One that was meant as a check must not be skipped in silence. */
function looksLikeCheck(column: string): boolean {
  if (column.startsWith(INPUT_FIELD)) return false;
  const isWordedAsCheck = [CHECK_WORD, BOUND, WANTED, UNWANTED].some((pattern) => pattern.test(column));
  return isWordedAsCheck || nearest(column, [...COLUMNS.keys()]) !== undefined;
}

function remedyFor(column: string): string {
  const prefix = column.startsWith("not_") || UNWANTED.test(column) ? "not_" : "";
  const choices = [...CHECK_TYPES.keys().map((type) => prefix + type), "checks"];
  return `${suggest(column, choices)} If it holds no check, call it "notes".`;
}

/** The columns that nothing reads. */
export function noteColumns({ value }: Data): string[] {
  return Object.keys((value as Row[])[0] ?? {})
    .filter((column) => !OWN_COLUMNS.includes(column) && !column.startsWith(INPUT_FIELD) && !looksLikeCheck(column));
}

/** Columns such as `input.plan` make the input an object, for a prompt with several placeholders. */
function inputOf(row: Row): string | Row | undefined {
  const fields = Object.keys(row).filter((column) => column.startsWith(INPUT_FIELD));
  if (fields.length === 0) return row.input?.trim() || row.question?.trim() || undefined;
  const columns = [...["input", "question"].filter((column) => column in row), ...fields];
  return Object.fromEntries(columns.map((column) => [column.replace(INPUT_FIELD, ""), row[column].trim()]));
}

/** A case may be called "total" too, so the row's cells must also read as sums or counts of those above. */
function endsInTotal(rows: readonly Row[], columns: readonly string[]): boolean {
  const last = rows.at(-1);
  if (!last || rows.length < 2 || !/^(?:(?:grand |sub)?totals?|sum|count):?$/i.test(last.id.trim())) return false;
  if (/^\D{8}/.test(last.input ?? last.question ?? "")) return false;
  return columns.every((column) => {
    const cell = last[column].trim();
    if (cell === "" || cell.startsWith("=")) return true;
    const above = rows.slice(0, -1).map((row) => row[column].trim()).filter(Boolean).map(Number);
    const sum = above.reduce((a, b) => a + (b || 0), 0);
    return [above.length, rows.length - 1, sum].some((total) => Math.abs(total - Number(cell)) < 1e-6);
  });
}

/** A spreadsheet's rows as the cases that a JSON golden set would hold. An empty cell is no check. */
export function casesOfSheet(data: Data): unknown[] {
  const all = data.value as Row[];
  const columns = Object.keys(all[0] ?? {}).filter(looksLikeCheck);
  const rows = endsInTotal(all, columns) ? all.slice(0, -1) : all;
  const problems: Problem[] = columns.filter((column) => !COLUMNS.has(column))
    .map((column) => ({ path: [], message: `unknown column ${quote(column)}. ${remedyFor(column)}` }));
  const cases = rows.map((row, index) => ({
    id: row.id.trim(),
    input: inputOf(row),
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
