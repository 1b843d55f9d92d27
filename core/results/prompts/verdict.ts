import { totalOf } from "../../base/omitted.ts";
import { count, decimal, percent, pText, someOf } from "../../base/text.ts";
import { type Reason, reason } from "../../base/verdict.ts";
import type { DecidingGate } from "../../scores/gates/settings.ts";
import { isLeftToGate } from "../../scores/section.ts";
import { failsRun, type PromptCase, type RegressionResult } from "./result.ts";
import { isMissing } from "./side.ts";

type Counted = Omit<RegressionResult, "summary">;

export function regressionFailures(regression: Counted): Reason[] {
  const named = (list: "regressions" | "missingFromCandidate" | "newFailures", noun: string, rest = ""): Reason[] => {
    const total = totalOf(regression, list);
    const cases = regression[list];
    return total === 0 ? [] : [reason("failure", count(total, noun) + rest, { cases, total })];
  };
  return [
    ...named("regressions", "prompt regression"),
    ...named("missingFromCandidate", "prompt case", " missing from the candidate"),
    ...named("newFailures", "prompt case", " failing with no baseline output"),
    ...regression.overall?.significantDrop ? [reason("failure", overallText(regression.overall))] : [],
  ];
}

export function regressionReasons(regression: RegressionResult, gates: readonly DecidingGate[] = []): Reason[] {
  const caveat = (list: "failingOnBoth" | "flaky", verbs: [string, string], rest: string): Reason[] => {
    const total = totalOf(regression, list);
    const text = `${count(total, `prompt case ${verbs[0]}`, `prompt cases ${verbs[1]}`)} ${rest}`;
    return total === 0 ? [] : [reason("caveat", text, { cases: regression[list], total })];
  };
  // A tolerance decides by the mean. An output that is missing fails all the same.
  const tolerant = gates.filter(({ hasTolerance }) => hasTolerance);
  const isTolerated = (one: PromptCase): boolean =>
    isLeftToGate(tolerant, /^prompt_pass_rate$/, one) && !isMissing(one.candidate);
  const tolerated = new Set(regression.perCase.filter((one) => failsRun(one) && isTolerated(one)).map(({ id }) => id));
  const deciding = (ids: string[]): string[] => ids.filter((id) => !tolerated.has(id));
  const failures = regressionFailures({
    ...regression,
    regressions: deciding(regression.regressions),
    newFailures: deciding(regression.newFailures),
    overall: isLeftToGate(tolerant, /^prompt_pass_rate$/, {}) ? undefined : regression.overall,
  });
  const passed = tolerated.size > 0
    ? reason("remark", `${count(tolerated.size, "prompt regression")} within the tolerance`, { cases: [...tolerated] })
    : reason("success", "no prompt regression");
  return [
    ...regression.problem ? [reason("problem", regression.problem)] : [],
    ...regression.judgeError ? [reason("problem", regression.judgeError)] : [],
    ...undecidedReasons(regression),
    ...failures.length > 0 ? failures : [passed],
    ...regression.flips ? [reason("caveat", flipsText(regression.flips))] : [],
    ...caveat("failingOnBoth", ["fails", "fail"], "on both sides"),
    ...caveat("flaky", ["is", "are"], "flaky"),
    ...regression.judge?.notAsked ? [reason("caveat", notAskedText(regression.judge.notAsked))] : [],
  ];
}

function notAskedText(cases: number): string {
  return `the pairwise judge was not asked about ${count(cases, "case")}, which needs --live ` +
    "(in the action, live: true; through MCP, the argument judge.enabled)";
}

function undecidedReasons(regression: Counted): Reason[] {
  const total = totalOf(regression, "undecided");
  if (total === 0) return [];
  const cases = regression.undecided ?? [];
  const first = regression.perCase.find(({ status }) => status === "undecided");
  const sides = first?.confirmation ?? first;
  const why = regression.modelChecks?.error ?? (sides?.candidate.undecided ?? sides?.baseline.undecided)?.[0];
  const text = `${count(total, "prompt case is", "prompt cases are")} undecided (${someOf(cases, total, 3)})`;
  return [reason("problem", why ? `${text}: ${why}` : text, { cases, total })];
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
