import { InputError, quote } from "../base/error.ts";
import { isLongInteger } from "../base/values.ts";
import { parseJson } from "./json.ts";
import { unlessRefused } from "./parsed.ts";
import { pythonLiteral } from "./python_literal.ts";

/** A tuple counts only if it starts with a text: "(1,500)" is an amount. */
const LIST_OR_OBJECT = /^\s*(?:\[.*\]|\{.*\}|\(['"].*,.*\))\s*$/s;
/** In one pair of brackets, or opening as a list does. "[draft] plans.md" is an id. */
const BROKEN_LIST = /^\s*(?:\[[^\]]*(?:\]\s*)?$|[[{(]\s*(?:['"{[(]|[\w.]+\()|array\()/;

/** How people and Python write that there are none. */
export const NO_ITEMS = /^(?:n\/a|none|null|nan|(?:set)?\(\)|[-–—])$/i;

export function isBlank(value: unknown): boolean {
  return value === undefined || value === null || (typeof value === "string" && value.trim() === "");
}

export function holdsNothing(cell: unknown): boolean {
  return isBlank(cell) || (typeof cell === "string" && NO_ITEMS.test(cell));
}

/** An id as text, or `undefined` for what cannot be one. */
export function idOf(value: unknown): string | undefined {
  if (typeof value === "string") return value === "" ? undefined : value;
  if (typeof value === "number") return String(value);
  return isLongInteger(value) ? value.rawJSON : undefined;
}

/** The value in a table's cell, as JSON or as pandas writes it, or `undefined` when it is neither. */
export function valueInCell(cell: string): unknown {
  // Failing as JSON is slow, and a single quote shows at once that it would.
  const json = /^[\s[{(]*'/.test(cell) ? undefined : unlessRefused(() => parseJson(cell, ""));
  return json === undefined ? pythonLiteral(cell) : json;
}

/** Parses a list or object in a cell, as JSON, Python or NumPy writes it. Returns any other value unchanged. */
export function unpacked(cell: unknown): unknown {
  if (typeof cell !== "string" || !LIST_OR_OBJECT.test(cell)) return cell;
  return valueInCell(cell) ?? cell;
}

/** A cell of `passages` is never split, as a passage may contain any separator. */
type Items = "ids" | "snippets" | "texts" | "passages";

/** Reads a cell that holds a list. */
export function listIn(cell: unknown, name: string, items: Items): unknown {
  if (holdsNothing(cell)) return [];
  const value = unpacked(cell);
  if (typeof value !== "string") return idOf(value) === undefined ? value : [value];
  // DuckDB and Spark write a list without quotes, as [a.md, b.md].
  const bare = items === "ids" && /^\[.*\]$/s.test(value) && value.slice(1, -1).split(",").map((id) => id.trim());
  if (bare && bare.every((id) => /^(?!\.{3}$|NULL$)[^\s'"‘’“”[\]{}();|…]+$/.test(id))) return bare;
  if (BROKEN_LIST.test(value)) {
    throw new InputError(
      `the cell under ${quote(name)} looks like a list, but is cut short or is neither JSON nor plain Python. ` +
        'Write it as JSON, such as ["a", "b"].',
    );
  }
  if (items === "passages") return [value];
  const marks = [";", "|"].filter((mark) => value.includes(mark));
  // A comma may be part of an id, and a line break part of a snippet.
  const isDoubtful = items !== "texts" && value.trim().includes(items === "ids" ? "," : "\n");
  if (marks.length > 1 || (marks.length === 0 && isDoubtful)) {
    throw new InputError(
      `the cell under ${quote(name)} is ambiguous: it could be one item or several. ` +
        'Write a JSON list such as ["a", "b"], or separate the items with ";" alone.',
    );
  }
  return value.split(items === "ids" ? /[;|\n]/ : /[;|]/).map((item) => item.trim()).filter(Boolean);
}

/** A cell without its padding, and without the apostrophe that keeps a spreadsheet from taking it for a formula. */
export function cleanCell(cell: string): string {
  return cell.trim().replace(/^'(?='*[=+\-@])/, "");
}
