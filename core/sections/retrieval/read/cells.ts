import { InputError, quote } from "../../../base/error.ts";
import { DECIMAL } from "../../../base/text.ts";
import { isLongInteger } from "../../../base/values.ts";
import { parseJson } from "../../../input/json.ts";
import { pythonLiteral } from "../../../input/python_literal.ts";
import { BLANK_GRADE, gradeOfWord } from "./grades.ts";

export function isBlank(value: unknown): boolean {
  return value === undefined || value === null || (typeof value === "string" && value.trim() === "");
}

/** An id as text, or `undefined` for what cannot be one. */
export function idOf(value: unknown): string | undefined {
  if (typeof value === "string") return value === "" ? undefined : value;
  if (typeof value === "number") return String(value);
  return isLongInteger(value) ? value.rawJSON : undefined;
}

export function numberOf(value: unknown, role: "grade" | "score" | "rank"): number {
  if (role === "grade" && isBlank(value)) return BLANK_GRADE;
  const text = (idOf(value) ?? String(value)).trim().replace(/^(-?\d+),(\d{1,2}|\d{4,})$/, "$1.$2");
  const word = role === "grade" ? gradeOfWord(text) : undefined;
  const number = DECIMAL.test(text) ? Number(text) : word;
  if (Number.isFinite(number)) return number!;
  throw new InputError(`the ${role} is not a finite number${role === "grade" ? ", yes or no" : ""}. Correct it.`);
}

/** The list or object in a cell, as JSON, Python or NumPy writes it. Any other value is given back. */
export function unpacked(cell: unknown): unknown {
  if (typeof cell !== "string" || !/^\s*(?:\[.*\]|\{.*\})\s*$/s.test(cell)) return cell;
  const withCommas = (): string =>
    cell.replace(
      /('(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|[\d}])(\s+(?=['"\d{]))?/g,
      (_, item, gap) => gap ? `${item},` : item,
    );
  const value = jsonIn(cell) ?? pythonLiteral(cell) ?? pythonLiteral(withCommas());
  return typeof value === "object" ? value : cell;
}

function jsonIn(cell: string): unknown {
  if (/^[\s[{(]*'/.test(cell)) return undefined;
  try {
    return parseJson(cell, "");
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

/** What a field with a plural name holds. Commas are part of a text, but between ids they could mean either. */
export function listIn(cell: unknown, name: string, items: "ids" | "texts"): unknown {
  if (isBlank(cell)) return [];
  const value = unpacked(cell);
  if (typeof value !== "string") return idOf(value) === undefined ? value : [value];
  const marks = [";", "|"].filter((mark) => value.includes(mark));
  const isBrokenList = /^\s*\[\s*(?:['"{[(]|\w+\()/.test(value);
  if (isBrokenList || marks.length > 1 || (items === "ids" && marks.length === 0 && value.includes(","))) {
    throw new InputError(
      `the cell under ${quote(name)} is ambiguous: it could be one item or several. ` +
        'Write a JSON list such as ["a", "b"], or separate the items with ";" alone.',
    );
  }
  return value.split(/[;|]/).map((item) => item.trim()).filter(Boolean);
}

/** A cell without its padding, and without the apostrophe that keeps a spreadsheet from taking it for a formula. */
export function cleanCell(cell: string): string {
  return cell.trim().replace(/^'(?='*[=+\-@])/, "");
}
