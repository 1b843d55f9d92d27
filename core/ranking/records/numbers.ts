import { InputError, quote } from "../../base/error.ts";
import { DECIMAL } from "../../base/text.ts";
import { idOf, isBlank } from "../../input/lists.ts";

export type NumberRole = "grade" | "score" | "rank";

const GRADE_WORDS = new Map([["true", 1], ["yes", 1], ["y", 1], ["false", 0], ["no", 0], ["n", 0]]);

/** The grade of a pair that nobody has judged yet. */
export const BLANK_GRADE = -Infinity;

export function numberOf(value: unknown, role: NumberRole): number {
  if (role === "grade" && isBlank(value)) return BLANK_GRADE;
  // Before three digits, a comma may separate thousands.
  const text = (idOf(value) ?? String(value)).trim().replace(/^(-?\d+),(\d{1,2}|\d{4,})$/, "$1.$2");
  const number = plainNumber(text, role);
  if (number === undefined) throw new InputError(notNumber(text, role));
  return number;
}

export function plainNumber(text: string, role: NumberRole): number | undefined {
  if (DECIMAL.test(text) && Number.isFinite(Number(text))) return Number(text);
  return role === "grade" ? GRADE_WORDS.get(text.toLowerCase()) : undefined;
}

export function notNumber(text: string, role: NumberRole): string {
  // Other text is not quoted: the file may not be evaluation data at all.
  const shown = /^([-+\d.,%e]{0,24}|[-+]?(nan|inf(inity)?|null|none|n\/?a))$/i.test(text) ? ` ${quote(text)}` : "";
  const remedy = text.includes(",")
    ? "Write it with a decimal point"
    : "Correct it, or remove a title, total or repeated header";
  return `the ${role}${shown} is not a finite number. ${remedy}.`;
}
