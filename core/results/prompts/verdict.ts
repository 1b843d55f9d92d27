import { totalOf } from "../../base/omitted.ts";
import { count, decimal, percent, pText } from "../../base/text.ts";
import { type Reason, reason, sentenceOf } from "../../base/verdict.ts";
import type { DecidingGate } from "../../scores/gates/settings.ts";
import { isLeftToGate } from "../../scores/section.ts";
import { failsRun, type PromptCase, type RegressionResult } from "./result.ts";
import { isMissing } from "./statuses.ts";

type Counted = Omit<RegressionResult, "summary">;

type IdList =
  | "regressions"
  | "missingFromCandidate"
  | "newFailures"
  | "failingOnBoth"
  | "flaky"
  | "undecided"
  | "forbidden";

/** A reason about the cases of a list, unless it is empty. Its text follows their number. */
function about(regression: Counted, list: IdList, kind: Reason["kind"], singular: string, plural?: string): Reason[] {
  const total = totalOf(regression, list);
  return total === 0 ? [] : [reason(kind, count(total, singular, plural), { cases: regression[list], total })];
}

export function regressionFailures(regression: Counted): Reason[] {
  const cases = (list: IdList, what: string): Reason[] =>
    about(regression, list, "failure", `prompt case ${what}`, `prompt cases ${what}`);
  return [
    ...cases("forbidden", "called a forbidden tool"),
    ...about(regression, "regressions", "failure", "prompt regression"),
    ...cases("missingFromCandidate", "missing from the candidate"),
    ...cases("newFailures", "failing with no baseline output"),
    ...regression.overall?.significantDrop ? [reason("failure", overallText(regression.overall))] : [],
  ];
}

export function regressionReasons(regression: RegressionResult, gates: readonly DecidingGate[] = []): Reason[] {
  const { perCase, problem, judgeError, flips, judge } = regression;
  // A tolerance decides by the mean. An output that is missing fails all the same.
  const tolerant = gates.filter(({ hasTolerance }) => hasTolerance);
  const isGated = (one: Partial<PromptCase>): boolean => isLeftToGate(tolerant, /^prompt_pass_rate$/, one);
  const isTolerated = (one: PromptCase): boolean => failsRun(one) && isGated(one) && !isMissing(one.candidate);
  const tolerated = new Set(perCase.filter(isTolerated).map(({ id }) => id));
  const failures = regressionFailures({
    ...regression,
    regressions: regression.regressions.filter((id) => !tolerated.has(id)),
    newFailures: regression.newFailures.filter((id) => !tolerated.has(id)),
    overall: isGated({}) ? undefined : regression.overall,
  });
  const passed = tolerated.size > 0
    ? reason("remark", `${count(tolerated.size, "prompt regression")} within the tolerance`, { cases: [...tolerated] })
    : reason("success", "no prompt regression");
  const notAsked = judge?.notAsked && `the pairwise judge was not asked about ${count(judge.notAsked, "case")}, ` +
      "which needs --live (in the action, live: true; through MCP, the argument judge.enabled)";
  return [
    ...[problem, judgeError].flatMap((text) => text ? reason("problem", text) : []),
    ...about(regression, "undecided", "problem", "prompt case is undecided", "prompt cases are undecided")
      .map((one) => withCause(one, regression)),
    ...failures.length > 0 ? failures : [passed],
    ...flips ? [reason("caveat", flipsText(flips))] : [],
    ...about(
      regression,
      "failingOnBoth",
      "caveat",
      "prompt case fails on both sides",
      "prompt cases fail on both sides",
    ),
    ...about(regression, "flaky", "caveat", "prompt case is flaky", "prompt cases are flaky"),
    ...notAsked ? [reason("caveat", notAsked)] : [],
  ];
}

function withCause(undecided: Reason, { perCase, modelChecks }: Counted): Reason {
  const first = perCase.find(({ status }) => status === "undecided");
  const sides = first?.confirmation ?? first;
  const why = modelChecks?.error ?? (sides?.candidate.undecided ?? sides?.baseline.undecided)?.[0];
  return why ? { ...undecided, ...reason("problem", `${sentenceOf(undecided)}: ${why}`) } : undecided;
}

function flipsText({ observed, byChance }: NonNullable<Counted["flips"]>): string {
  return `with so few samples, chance alone would explain about ${Math.min(observed, byChance).toFixed(1)} of ` +
    `${count(observed, "flip")} from passing to failing`;
}

export function overallText({ change, pValue, significantDrop, ofSuspects }: NonNullable<Counted["overall"]>): string {
  const size = decimal(Math.abs(change));
  const moved = Number(size) === 0 ? "did not move" : `${change < 0 ? "fell" : "rose"} by ${size}`;
  const meaning = significantDrop ? "a significant drop" : "no significant drop";
  const scope = ofSuspects ? "the suspects' fresh samples" : "all samples";
  return `the prompt pass rate over ${scope} ${moved}, ${meaning} (p ${pText(pValue)})`;
}

export function summaryOf(regression: Counted): string {
  const { cases, baselinePassRate, candidatePassRate, regressions, improvements, overall } = regression;
  const others = [
    [regression.missingFromCandidate, "missing from the candidate"],
    [regression.newFailures, "failing with no baseline output"],
    [regression.failingOnBoth, "failing on both sides"],
    [regression.flaky, "flaky"],
    [regression.undecided ?? [], "undecided"],
  ] as const;
  const counts = [
    count(regressions.length, "regression"),
    count(improvements.length, "improvement"),
    ...others.flatMap(([ids, what]) => ids.length > 0 ? [`${ids.length} ${what}`] : []),
  ];
  const opening = `${count(cases, "case")}: ${counts.join(", ")}.`;
  if (baselinePassRate === null || candidatePassRate === null) return opening;
  const scope = regression.undecided ? " of the decided cases" : "";
  return `${opening} The pass rate${scope} went from ${percent(baselinePassRate)} to ` +
    `${percent(candidatePassRate)}${overall?.significantDrop && !overall.ofSuspects ? ", a significant drop" : ""}.`;
}
