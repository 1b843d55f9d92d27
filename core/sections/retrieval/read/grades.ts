const GRADE_WORDS = new Map([["true", 1], ["yes", 1], ["y", 1], ["false", 0], ["no", 0], ["n", 0]]);

/** The grade of a pair that nobody has judged yet. */
export const BLANK_GRADE = -Infinity;

export function gradeOfWord(text: string): number | undefined {
  return GRADE_WORDS.get(text.toLowerCase());
}
