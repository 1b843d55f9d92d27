import { NO_OUTPUT } from "../../cases/checks/list.ts";
import { collapse } from "../../scores/baseline/drop_gate.ts";
import { mean, NOISE } from "../../stats/basics.ts";
import { fisherDrop, leastFisherDrop, stratifiedDrop, type Trials } from "../../stats/fisher.ts";
import { holm } from "../../stats/holm.ts";
import { stratifiedPower } from "../../stats/stratified_power.ts";
import { failsRun, type PromptCase, type RegressionResult, type Sample, type SideName } from "./result.ts";
import { isMissing, isUndecided, trialsOf, unguardedAnswer } from "./statuses.ts";
import { summaryOf } from "./verdict.ts";

export type CheckedCase = Omit<PromptCase, "status" | "pValue" | "judge">;

const LEVEL = 0.05;

const isSignificant = (pValue = 1): boolean => pValue < LEVEL - NOISE;
const isPaired = ({ baseline, candidate }: CheckedCase): boolean => !isMissing(baseline) && !isMissing(candidate);
const isFlip = ({ baseline, candidate }: CheckedCase): boolean => baseline.passed && candidate.passRate === 0;

/** Decides what happened to each case, and to the set. */
export function compareSides(
  checked: readonly CheckedCase[],
  notInGolden: string[],
  overallLevel = LEVEL,
): RegressionResult {
  const paired = checked.filter((one) => !isUndecided(one) && isPaired(one));
  const sampled = paired.filter(({ baseline, candidate }) => baseline.samples ?? candidate.samples);
  const drops = adjustedDrops(sampled, "baseline", "candidate");
  const rises = adjustedDrops(sampled, "candidate", "baseline");
  const perCase = checked.map((one): PromptCase => {
    const { id, ...sides } = one;
    const pValue = drops.get(one);
    return { id, status: statusOf(one, pValue, rises.get(one)), ...sides, pValue };
  });
  const overall = sampled.length > 0 ? overallChange(paired, overallLevel) : undefined;
  return concludeCases(perCase, notInGolden, { overall, flips: flipsOf(sampled) });
}

/** The verdict and the counts, from cases that have their status. */
function concludeCases(
  perCase: PromptCase[],
  notInGolden: string[],
  { overall, flips }: Pick<RegressionResult, "overall" | "flips">,
): RegressionResult {
  const decided = perCase.filter((one) => !isUndecided(one));
  const idsOf = (wanted: (one: PromptCase) => boolean): string[] => perCase.filter(wanted).map(({ id }) => id);
  const withStatus = (wanted: PromptCase["status"]): string[] => idsOf(({ status }) => status === wanted);
  const passRateOf = (side: SideName): number | null =>
    decided.length === 0 ? null : mean(decided.map((one) => one[side].passRate));
  const undecided = withStatus("undecided");
  const forbidden = idsOf(({ candidate, confirmation }) =>
    Boolean(candidate.forbidden ?? confirmation?.candidate.forbidden)
  );
  const hasRegressed = perCase.some(failsRun) || forbidden.length > 0 || overall?.significantDrop;
  const passesNone = decided.length > 0 &&
    decided.every(({ baseline, candidate }) => baseline.passRate + candidate.passRate === 0);
  const problem = passesNone && !hasRegressed
    ? "no case passes on either side, so nothing was shown. Check the outputs against the checks"
    : collapse(decided.map((one) => [unguardedAnswer(one, "baseline"), unguardedAnswer(one, "candidate")]));
  const result: Omit<RegressionResult, "summary"> = {
    ...problem && { problem },
    verdict: undecided.length > 0 || problem ? "incomplete" : hasRegressed ? "regressed" : "pass",
    cases: perCase.length,
    baselinePassRate: passRateOf("baseline"),
    candidatePassRate: passRateOf("candidate"),
    regressions: withStatus("regression"),
    improvements: withStatus("improvement"),
    newFailures: withStatus("newFailure"),
    failingOnBoth: withStatus("failing"),
    flaky: withStatus("flaky"),
    ...undecided.length > 0 && { undecided },
    ...forbidden.length > 0 && { forbidden },
    missingFromBaseline: idsOf((one) => lacks(one, "baseline")),
    missingFromCandidate: idsOf((one) => lacks(one, "candidate")),
    notInGolden,
    overall,
    flips,
    perCase,
  };
  return { ...result, summary: summaryOf(result) };
}

function statusOf(one: CheckedCase, drop?: number, rise?: number): PromptCase["status"] {
  const { baseline, candidate, newlyFailed } = one;
  if (isUndecided(one)) return "undecided";
  if (isFlip(one) || isFlipBesideOutage(one) || newlyFailed || isSignificant(drop)) return "regression";
  if (isMissing(candidate)) return "missing";
  if (candidate.passed && baseline.passRate === 0 || isSignificant(rise)) return "improvement";
  if (isMissing(baseline)) return "newFailure";
  if (baseline.passed && candidate.passed) return "pass";
  return baseline.passRate + candidate.passRate === 0 ? "failing" : "flaky";
}

/** A request that failed while the baseline was made must not turn a case that broke into a flaky one. */
function isFlipBesideOutage({ baseline, candidate }: CheckedCase): boolean {
  const isOutage = ({ output, failures }: Sample): boolean => output === "" && failures[0] === NO_OUTPUT;
  const passedWhenHeard = baseline.samples?.every((sample) => sample.passed || isOutage(sample)) ?? false;
  return passedWhenHeard && baseline.passRate > 0 && candidate.passRate === 0 && !isMissing(candidate);
}

/** A side that a target's outage left without an output is undecided, and not missing. */
function lacks(one: PromptCase, name: SideName): boolean {
  const side = (one.confirmation ?? one)[name];
  return isMissing(side) && !side.undecided;
}

function trialsFrom(one: CheckedCase, from: SideName = "baseline", to: SideName = "candidate"): [Trials, Trials] {
  return [trialsOf(one[from]), trialsOf(one[to])];
}

/** Holm-adjusted p-values. Cases with too few samples ever to be significant are left out of the correction. */
function adjustedDrops(cases: readonly CheckedCase[], from: SideName, to: SideName): Map<CheckedCase, number> {
  const pValues = new Map(cases.map((one) => [one, fisherDrop(...trialsFrom(one, from, to))]));
  const couldDiffer = cases.filter((one) => isSignificant(leastFisherDrop(...trialsFrom(one, from, to))));
  const adjusted = holm(couldDiffer.map((one) => pValues.get(one)!));
  couldDiffer.forEach((one, index) => pValues.set(one, adjusted[index]));
  return pValues;
}

function overallChange(paired: readonly CheckedCase[], level: number): RegressionResult["overall"] {
  // Sorted, so that the order of the cases does not change the last digits.
  const changes = Float64Array.from(paired, ({ baseline, candidate }) => candidate.passRate - baseline.passRate).sort();
  const change = mean(changes);
  const trials = paired.map((one) => trialsFrom(one)).sort(byCounts);
  const pValue = stratifiedDrop(trials);
  const significantDrop = change < 0 && pValue < level - NOISE;
  return { change, pValue, significantDrop, cases: changes.length, power: stratifiedPower(trials, change, level) };
}

function byCounts([a, b]: [Trials, Trials], [c, d]: [Trials, Trials]): number {
  return a.total - c.total || a.passes - c.passes || b.total - d.total || b.passes - d.passes;
}

/** From this many samples a side, chance seldom turns a case from always passing to always failing. */
const ENOUGH_SAMPLES = 5;

function flipsOf(sampled: readonly CheckedCase[]): RegressionResult["flips"] {
  const few = sampled.filter((one) => trialsFrom(one).some(({ total }) => total < ENOUGH_SAMPLES));
  const observed = few.filter(isFlip).length;
  if (observed === 0) return undefined;
  let byChance = 0;
  for (const [before, after] of few.map((one) => trialsFrom(one))) {
    // A flip can be chance only if the passes on both sides add up to the baseline's sample count.
    if (before.passes + after.passes === before.total) byChance += leastFisherDrop(before, after);
  }
  return { observed, byChance };
}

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
