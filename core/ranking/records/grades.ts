import { InputError } from "../../base/error.ts";
import { DECIMAL } from "../../base/text.ts";
import { idOf, isBlank } from "../../input/lists.ts";
const GRADE_WORDS = new Map([["true", 1], ["yes", 1], ["y", 1], ["false", 0], ["no", 0], ["n", 0]]);

/** The grade of a pair that nobody has judged yet. */
export const BLANK_GRADE = -Infinity;

export function gradeOfWord(text: string): number | undefined {
  return GRADE_WORDS.get(text.toLowerCase());
}

export function numberOf(value: unknown, role: "grade" | "score" | "rank"): number {
  if (role === "grade" && isBlank(value)) return BLANK_GRADE;
  const text = (idOf(value) ?? String(value)).trim().replace(/^(-?\d+),(\d{1,2}|\d{4,})$/, "$1.$2");
  const word = role === "grade" ? gradeOfWord(text) : undefined;
  const number = DECIMAL.test(text) ? Number(text) : word;
  if (Number.isFinite(number)) return number!;
  throw new InputError(`the ${role} is not a finite number${role === "grade" ? ", yes or no" : ""}. Correct it.`);
}
