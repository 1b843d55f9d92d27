import { totalOf } from "../../base/omitted.ts";
import { type Agreement, canBeMean, hasCounts } from "../../scores/agreement.ts";
import type { PromptCase, RegressionResult } from "./result.ts";
import { isUndecided } from "./side.ts";
import { regressionFailures } from "./verdict.ts";

export function regressionAgreement(regression: RegressionResult): Agreement {
  const { cases, perCase } = regression;
  const listed = (
    list: "regressions" | "newFailures" | "missingFromCandidate",
    status: PromptCase["status"],
  ): boolean => totalOf(regression, list) >= perCase.filter((one) => one.status === status).length;
  const undecided = totalOf(regression, "undecided");
  const decided = perCase.filter((one) => !isUndecided(one));
  const agrees = (rate: number | null, side: "baseline" | "candidate"): boolean => {
    if (rate === null) return undecided === cases;
    return canBeMean(rate, decided.map((one) => one[side].passRate), cases - undecided);
  };
  const verdict = undecided > 0 || regression.problem
    ? "incomplete"
    : regressionFailures(regression).length > 0
    ? "regressed"
    : "pass";
  return {
    omitted: hasCounts(regression),
    cases: cases > 0 && cases === totalOf(regression, "perCase"),
    verdict: regression.verdict === verdict,
    undecided: undecided >= perCase.length - decided.length,
    regressions: listed("regressions", "regression"),
    newFailures: listed("newFailures", "newFailure"),
    missingFromCandidate: listed("missingFromCandidate", "missing"),
    perCase: decided.every(({ status, baseline, candidate, confirmation }) =>
      candidate.passed === (candidate.passRate === 1) && candidate.passed === (candidate.failures.length === 0) &&
      (status === "regression" || confirmation !== undefined || !baseline.passed || candidate.passRate > 0)
    ),
    baselinePassRate: agrees(regression.baselinePassRate, "baseline"),
    candidatePassRate: agrees(regression.candidatePassRate, "candidate"),
  };
}
