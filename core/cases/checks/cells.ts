import { InputError, quote } from "../../base/error.ts";
import { valueInCell } from "../../input/lists.ts";
import { parseJson } from "../../input/json.ts";

export function jsonCell(cell: string): unknown {
  const value = valueInCell(cell);
  if (value !== undefined) return value;
  // Parsing it again says what is wrong with it.
  try {
    return parseJson(cell, "");
  } catch (error) {
    // The caller knows the place.
    throw error instanceof InputError ? new InputError(error.message.replace(/^:\d+: /, "")) : error;
  }
}

/** The items of a JSON list, or else the texts between separators. */
export function itemsIn(cell: string, separator: RegExp): unknown {
  return cell.startsWith("[") ? jsonCell(cell) : cell.split(separator).map((item) => item.trim()).filter(Boolean);
}

export function listCell(cell: string): { values: unknown } {
  if (/^\[|[|\n]/.test(cell) || !/[,;、，；]/.test(cell)) return { values: itemsIn(cell, /[|\n]/) };
  throw new InputError(`${quote(cell)} could be one text or several. Separate them with |, or write a JSON list.`);
}

/** Reads options from a JSON object, or from the named groups of the first pattern that matches. */
export function numbersCell(cell: string, patterns: readonly RegExp[], examples: string): object {
  if (cell.startsWith("{")) return jsonCell(cell) as object;
  const groups = patterns.map((pattern) => pattern.exec(cell)?.groups).find(Boolean);
  if (!groups) throw new InputError(`cannot read ${quote(cell)}. Write it as ${examples}.`);
  return Object.fromEntries(Object.entries(groups).flatMap(([key, text]) => text ? [[key, Number(text)]] : []));
}
