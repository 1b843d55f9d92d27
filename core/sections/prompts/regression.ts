import { mean, NOISE } from "../../stats/basics.ts";
import { fisherDrop } from "../../stats/fisher.ts";
import { holm } from "../../stats/holm.ts";
import { testDrop } from "../../stats/paired.ts";
import { failsRun, type PromptCase, type RegressionResult } from "./result.ts";
import { isMissing, trialsOf } from "./side.ts";
import { summaryOf } from "./verdict.ts";

export type CheckedCase = Pick<PromptCase, "id" | "input" | "tags" | "digest" | "baseline" | "candidate">;

const isSignificant = (pValue = 1): boolean => pValue < 0.05 - NOISE;
const isPaired = ({ baseline, candidate }: CheckedCase): boolean => !isMissing(baseline) && !isMissing(candidate);
const isSampled = ({ baseline, candidate }: CheckedCase): boolean => Boolean(baseline.samples ?? candidate.samples);

/** Decides what happened to each case, and to the set. */
export function compareSides(checked: readonly CheckedCase[], notInGolden: string[]): RegressionResult {
  const paired = checked.filter(isPaired);
  const sampled = paired.filter(isSampled);
  const drops = adjustedDrops(sampled, "baseline", "candidate");
  const rises = adjustedDrops(sampled, "candidate", "baseline");
  const perCase = checked.map((one): PromptCase => {
    const { id, ...sides } = one;
    const pValue = drops.get(one);
    return { id, status: statusOf(one, pValue, rises.get(one)), ...sides, pValue };
  });
  const idsOf = (wanted: (one: PromptCase) => boolean): string[] => perCase.filter(wanted).map(({ id }) => id);
  const withStatus = (wanted: PromptCase["status"]): string[] => idsOf(({ status }) => status === wanted);
  const overall = sampled.length > 0 ? overallChange(paired) : undefined;
  const result: Omit<RegressionResult, "summary"> = {
    verdict: perCase.some(failsRun) || overall?.significantDrop ? "regressed" : "pass",
    cases: perCase.length,
    baselinePassRate: mean(perCase.map(({ baseline }) => baseline.passRate)),
    candidatePassRate: mean(perCase.map(({ candidate }) => candidate.passRate)),
    regressions: withStatus("regression"),
    improvements: withStatus("improvement"),
    newFailures: withStatus("newFailure"),
    failingOnBoth: withStatus("failing"),
    flaky: withStatus("flaky"),
    missingFromBaseline: idsOf(({ baseline }) => isMissing(baseline)),
    missingFromCandidate: idsOf(({ candidate }) => isMissing(candidate)),
    notInGolden,
    overall,
    perCase,
  };
  return { ...result, summary: summaryOf(result) };
}

function statusOf({ baseline, candidate }: CheckedCase, drop?: number, rise?: number): PromptCase["status"] {
  if (baseline.passed && candidate.passRate === 0 || isSignificant(drop)) return "regression";
  if (isMissing(candidate)) return "missing";
  if (candidate.passed && baseline.passRate === 0 || isSignificant(rise)) return "improvement";
  if (isMissing(baseline)) return "newFailure";
  if (baseline.passed && candidate.passed) return "pass";
  return baseline.passRate + candidate.passRate === 0 ? "failing" : "flaky";
}

type SideName = "baseline" | "candidate";

function adjustedDrops(cases: readonly CheckedCase[], from: SideName, to: SideName): Map<CheckedCase, number> {
  const pValues = holm(cases.map((one) => fisherDrop(trialsOf(one[from]), trialsOf(one[to]))));
  return new Map(cases.map((one, index) => [one, pValues[index]]));
}

/** The case is the unit, so that many samples of one case cannot pass for a change in the whole set. */
function overallChange(paired: readonly CheckedCase[]): RegressionResult["overall"] {
  // Sorted, so that the order of the cases does not change the sampled p.
  const changes = Float64Array.from(paired, ({ baseline, candidate }) => candidate.passRate - baseline.passRate).sort();
  const { pValue, power } = testDrop(changes, 1);
  return { change: mean(changes), pValue, significantDrop: isSignificant(pValue), cases: changes.length, power };
}
