import { InputError, quote } from "../base/error.ts";
import { isLongInteger } from "../base/values.ts";
import { valueInCell } from "./cell.ts";

const LIST_OR_OBJECT = /^\s*(?:\[.*\]|\{.*\})\s*$/s;
/** Only under a plural name: elsewhere, "(1, 2)" may be an id. */
const TUPLE = /^\s*\((?:[^,]*,.*)?\)\s*$/s;
/** In one pair of brackets, or opening as a list does. "[draft] plans.md" is an id. */
const BROKEN_LIST = /^\s*(?:\[[^\]]*(?:\]\s*)?$|[[{(]\s*(?:['"{[(]|[\w.]+\()|array\()/;

/** How people and Python write that there are none. */
export const NO_ITEMS = /^(?:n\/a|none|null|nan|set\(\)|[-–—])$/i;

export function isBlank(value: unknown): boolean {
  return value === undefined || value === null || (typeof value === "string" && value.trim() === "");
}

/** An id as text, or `undefined` for what cannot be one. */
export function idOf(value: unknown): string | undefined {
  if (typeof value === "string") return value === "" ? undefined : value;
  if (typeof value === "number") return String(value);
  return isLongInteger(value) ? value.rawJSON : undefined;
}

/** The list or object in a cell, as JSON, Python or NumPy writes it. Any other value is given back. */
export function unpacked(cell: unknown): unknown {
  if (typeof cell !== "string" || !LIST_OR_OBJECT.test(cell)) return cell;
  return valueInCell(cell) ?? cell;
}

/** What separates the items in a cell that is no list, and what could as well be part of one. */
const ITEMS = {
  ids: { separator: /[;|\n]/, doubtful: /,/ },
  snippets: { separator: /[;|]/, doubtful: /\n/ },
  texts: { separator: /[;|]/, doubtful: undefined },
};

/** A passage may hold any mark, so a plain cell is one. */
type Items = keyof typeof ITEMS | "passages";

/** What a field with a plural name holds. */
export function listIn(cell: unknown, name: string, items: Items): unknown {
  if (isBlank(cell) || (typeof cell === "string" && NO_ITEMS.test(cell))) return [];
  const value = isTuple(cell, items) ? valueInCell(cell) ?? cell : unpacked(cell);
  if (typeof value !== "string") return idOf(value) === undefined ? value : [value];
  const bareIds = items === "ids" ? bareIdsIn(value) : undefined;
  if (bareIds) return bareIds;
  if (BROKEN_LIST.test(value)) {
    throw new InputError(
      `the cell under ${quote(name)} looks like a list, but is cut short or is neither JSON nor plain Python. ` +
        'Write it as JSON, such as ["a", "b"].',
    );
  }
  if (items === "passages") return [value];
  const marks = [";", "|"].filter((mark) => value.includes(mark));
  if (marks.length > 1 || (marks.length === 0 && ITEMS[items].doubtful?.test(value.trim()))) {
    throw new InputError(
      `the cell under ${quote(name)} is ambiguous: it could be one item or several. ` +
        'Write a JSON list such as ["a", "b"], or separate the items with ";" alone.',
    );
  }
  return value.split(ITEMS[items].separator).map((item) => item.trim()).filter(Boolean);
}

/** Python puts texts in quotes. Without them, "(1,500)" is an amount. */
function isTuple(cell: unknown, items: Items): cell is string {
  return typeof cell === "string" && TUPLE.test(cell) && (items === "ids" || !/^\s*\(\s*-?\d/.test(cell));
}

/** DuckDB and Spark write a list without quotes, as `[a.md, b.md]`. */
function bareIdsIn(cell: string): string[] | undefined {
  const ids = /^\[(.*)\]$/s.exec(cell.trim())?.[1].split(",").map((id) => id.trim());
  return ids?.every((id) => /^[^\s'"‘’“”[\]{}();|]+$/.test(id) && !/^(?:\.{3}|…|NULL)$/.test(id)) ? ids : undefined;
}

/** A cell without its padding, and without the apostrophe that keeps a spreadsheet from taking it for a formula. */
export function cleanCell(cell: string): string {
  return cell.trim().replace(/^'(?='*[=+\-@])/, "");
}
