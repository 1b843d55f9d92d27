import { InputError, quote } from "../../base/error.ts";
import { valueInCell } from "../../input/lists.ts";
import { parseJson } from "../../input/json.ts";
import { unlessRefused } from "../../input/parsed.ts";
import { compileRegex, LITERAL } from "../../matching/regex.ts";
import type { Test } from "./check.ts";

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

/** The bars of a token such as <|im_end|> are part of it. */
const BAR_OR_LINE = /(?<!<)\|(?!>)|\n/;

export function listCell(cell: string): { values: unknown } {
  const isPlain = cell.startsWith("[") || BAR_OR_LINE.test(cell) || !/[,;、，；]/.test(cell);
  if (isPlain) return { values: itemsIn(cell, BAR_OR_LINE) };
  throw new InputError(`${quote(cell)} could be one text or several. Separate them with |, or write a JSON list.`);
}

/** Reads options from a JSON object, or from the named groups of the first pattern that matches. */
export function numbersCell(cell: string, patterns: readonly RegExp[], examples: string): object {
  if (cell.startsWith("{")) return jsonCell(cell) as object;
  const groups = patterns.map((pattern) => pattern.exec(cell)?.groups).find(Boolean);
  if (!groups) throw new InputError(`cannot read ${quote(cell)}. Write it as ${examples}.`);
  return Object.fromEntries(Object.entries(groups).flatMap(([key, text]) => text ? [[key, Number(text)]] : []));
}

// A list or a pattern that is read as one text is never found, so a reversed check on it would always pass.

/** Marks a reversed check that was typed in a cell. As a symbol, it is in no digest and no stored result. */
export const FROM_CELL = Symbol("from a cell");

/** A comma inside a number, as in 1,000, is not a separator. */
const SEPARATOR = /[;|\n•、，；]| \/ |(?<!\b\d+),|,(?!\d+\b)/;
const BULLET = /^(?:[-*+–—]\s|[•‣◦▪●·])\s*/;
const NUMBERING = /^(?:\d+\.\s|\(?(?:\d+|[a-z])\))\s*/i;
const QUOTED = /^["'“”‘’„«`](.+)["'“”‘’»`]$/s;
const PATTERN_SIGN = /^\/.+\/\w{0,3}$|^\^|\\[bdsw.]|\.[*+]|\(\?|\(.+\|.+\)/;

/** The texts that a cell could also stand for: the items of a list without their marks, and what is inside quotes. */
function textsIn(cell: string, hasOthers: boolean): string[] {
  const list = cell.startsWith("[") ? valueInCell(cell) : undefined;
  const parts = Array.isArray(list) && list.every((item) => typeof item === "string") ? list : cell.split(SEPARATOR);
  const items = parts.map((part) => part.trim()).filter(Boolean);
  // A token such as <|im_end|> is not a list.
  const isList = (parts === list || items.length > 1) && items.every((item) => /[\p{L}\p{N}\p{So}\p{Sc}]/u.test(item));
  return [cell, ...isList ? items : []]
    // A lone "5. Mai" is not numbered.
    .map((text) => isList || hasOthers ? text.replace(NUMBERING, "") : text)
    .map((text) => text.replace(BULLET, "").replace(QUOTED, "$1"))
    .filter((text) => text !== cell && text !== "");
}

function patternTest(cell: string): ((output: string) => boolean) | undefined {
  const pattern = LITERAL.exec(cell)?.[1] ?? cell.replace(/^\/(.+)\/$/s, "$1");
  return PATTERN_SIGN.test(cell) ? unlessRefused(() => compileRegex(pattern, "i"))?.test : undefined;
}

type Reading = { cell: string; as: string; finds?(output: string): unknown };

/** Wraps `test` to throw when a cell is not found as written, but is found as a list, unquoted, or as a regex or text. */
export function inEveryReading(
  cells: readonly string[],
  isRegex: boolean,
  test: Test,
  testOf: (text: string) => Test,
): Test {
  const asText = (cell: string, text: string): Reading => ({
    cell,
    as: quote(text),
    finds: (output) => testOf(text)(output).holds,
  });
  const readings = cells.flatMap((cell): Reading[] => {
    const texts = textsIn(cell, cells.length > 1).map((text) => asText(cell, text));
    if (!isRegex) return [...texts, { cell, as: "a regex", finds: patternTest(cell) }];
    // The commas and bars of a cell that is plainly a pattern divide no list.
    return /[\\|[({]/.test(cell) ? [asText(cell, cell)] : [asText(cell, cell), ...texts];
  });
  return (output) => {
    const finding = test(output);
    const other = finding.holds ? undefined : readings.find(({ finds }) => finds?.(output));
    if (!other) return finding;
    throw new InputError(
      `the cell ${quote(other.cell)} is ambiguous: an output passes it as written, and fails it as ${other.as}. ` +
        'Use the column not_contains_any with a JSON list such as ["a", "b"], or not_regex with its signs escaped.',
    );
  };
}
