import { totalOf } from "../../base/omitted.ts";
import { type Agreement, canBeMean, hasCounts } from "../../scores/agreement.ts";
import type { PromptCase, RegressionResult } from "./result.ts";
import { regressionFailures } from "./verdict.ts";

export function regressionAgreement(regression: RegressionResult): Agreement {
  const { cases, perCase } = regression;
  const listed = (
    list: "regressions" | "newFailures" | "missingFromCandidate",
    status: PromptCase["status"],
  ): boolean => totalOf(regression, list) >= perCase.filter((one) => one.status === status).length;
  const rates = (side: "baseline" | "candidate"): number[] => perCase.map((one) => one[side].passRate);
  return {
    omitted: hasCounts(regression),
    cases: cases > 0 && cases === totalOf(regression, "perCase"),
    verdict: (regression.verdict === "pass") === (regressionFailures(regression).length === 0),
    regressions: listed("regressions", "regression"),
    newFailures: listed("newFailures", "newFailure"),
    missingFromCandidate: listed("missingFromCandidate", "missing"),
    perCase: perCase.every(({ status, baseline, candidate }) =>
      candidate.passed === (candidate.passRate === 1) && candidate.passed === (candidate.failures.length === 0) &&
      (status === "regression" || !baseline.passed || candidate.passRate > 0)
    ),
    baselinePassRate: canBeMean(regression.baselinePassRate, rates("baseline"), cases),
    candidatePassRate: canBeMean(regression.candidatePassRate, rates("candidate"), cases),
  };
}
