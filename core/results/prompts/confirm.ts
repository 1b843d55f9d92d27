import { type CheckedCase, compareSides, concludeCases } from "./regression.ts";
import { failsRun, type PromptCase, type RegressionResult } from "./result.ts";

/** Enough for Fisher's test to single out a case that went from always passing to seldom. */
export const FRESH_SAMPLES = 10;

/** Half the usual level, since the tests of single cases can raise a false alarm too. */
const TOGETHER_LEVEL = 0.025;

/** The cases that the first round gives any reason to doubt. */
export function promptSuspects({ perCase }: RegressionResult): string[] {
  const isLower = ({ status, baseline, candidate }: PromptCase): boolean =>
    status !== "undecided" && candidate.passRate < baseline.passRate;
  return perCase.filter((one) => failsRun(one) || isLower(one)).map(({ id }) => id);
}

/**
 * Decides the suspects on their fresh samples alone, because the first were chosen for looking bad. The pass rates
 * stay those of the first round for the same reason: asking only the failures again would raise them.
 */
export function withConfirmation(first: RegressionResult, fresh: readonly CheckedCase[]): RegressionResult {
  const second = compareSides(fresh, [], TOGETHER_LEVEL);
  const again = new Map(second.perCase.map((one) => [one.id, one]));
  const perCase = first.perCase.map((one): PromptCase => {
    const retried = again.get(one.id);
    if (!retried) return one;
    const { baseline, candidate, pValue, newlyFailed } = retried;
    const status = failsRun(retried) || retried.status === "undecided" ? retried.status : "flaky";
    return { ...one, status, pValue, newlyFailed, confirmation: { baseline, candidate } };
  });
  // A small drop in many cases shows in none of them alone.
  const overall = second.overall && { ...second.overall, ofSuspects: true };
  const confirmation = { suspects: fresh.length, samples: FRESH_SAMPLES };
  return { ...concludeCases(perCase, first.notInGolden, { overall }), confirmation };
}
