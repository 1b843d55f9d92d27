import { type ScoreTable, UNIT_RANGE } from "../../scores/table.ts";
import type { RegressionResult } from "./result.ts";
import { unguardedAnswer } from "./side.ts";

export const PROMPT_METRIC = "prompt_pass_rate";
export const CASE = ["case", "cases"] as const;

/** The candidate's side, which is what gates and a stored baseline are about. */
export function regressionScores(regression: RegressionResult): Omit<ScoreTable, "name"> {
  const { perCase, candidatePassRate, omitted, undecided } = regression;
  const judge = regression.modelChecks && { id: regression.modelChecks.model };
  return {
    noun: CASE,
    metrics: [{ name: PROMPT_METRIC, range: UNIT_RANGE, isPassRate: true, isMain: true, judge }],
    headline: PROMPT_METRIC,
    cases: perCase,
    variants: ["candidate"],
    column: () =>
      new Float64Array(perCase.map(({ status, candidate }) => status === "undecided" ? NaN : candidate.passRate)),
    stated: () => candidatePassRate ?? NaN,
    emptyCases: () => new Set(regression.missingFromCandidate),
    unguardedAnswers: () => perCase.map((one) => unguardedAnswer(one, "candidate")),
    isRepeated: perCase.some(({ candidate }) => candidate.samples),
    answerOf: (_, position) => perCase[position].candidate,
    isCut: Boolean(omitted?.perCase),
    isUndecided: undecided !== undefined,
    settings: {},
  };
}
