import { totalOf } from "../../base/omitted.ts";
import { count, decimal, percent, pText, someOf } from "../../base/text.ts";
import type { RegressionResult } from "./result.ts";

type Counted = Omit<RegressionResult, "summary">;

/** Why the prompt checks fail the run. */
export function regressionFailures(regression: Counted): string[] {
  const named = (list: "regressions" | "missingFromCandidate" | "newFailures", noun: string, rest = ""): string[] => {
    const total = totalOf(regression, list), names = regression[list];
    return total === 0 ? [] : [`${count(total, noun)}${rest}${names.length ? ` (${someOf(names, total, 3)})` : ""}`];
  };
  return [
    ...named("regressions", "prompt regression"),
    ...named("missingFromCandidate", "prompt case", " missing from the candidate"),
    ...named("newFailures", "prompt case", " failing with no baseline output"),
    ...regression.overall?.significantDrop ? [overallText(regression.overall)] : [],
  ];
}

/** What a reader should know even when the run passes. */
export function regressionCaveats(regression: RegressionResult): string[] {
  const failing = totalOf(regression, "failingOnBoth"), flaky = totalOf(regression, "flaky");
  return [
    ...failing > 0 ? [`${count(failing, "prompt case fails", "prompt cases fail")} on both sides`] : [],
    ...flaky > 0 ? [`${count(flaky, "prompt case is", "prompt cases are")} flaky`] : [],
  ];
}

export function overallText({ change, pValue, significantDrop }: NonNullable<Counted["overall"]>): string {
  const size = decimal(Math.abs(change));
  const moved = Number(size) === 0 ? "did not move" : `${change < 0 ? "fell" : "rose"} by ${size}`;
  const meaning = significantDrop ? "a significant drop" : "no significant drop";
  return `the prompt pass rate over all samples ${moved}, ${meaning} (p ${pText(pValue)})`;
}

export function summaryOf(regression: Counted): string {
  const { cases, baselinePassRate, candidatePassRate, regressions, improvements, overall } = regression;
  const others = [
    [regression.missingFromCandidate, "missing from the candidate"],
    [regression.newFailures, "failing with no baseline output"],
    [regression.failingOnBoth, "failing on both sides"],
    [regression.flaky, "flaky"],
  ] as const;
  const counts = [
    count(regressions.length, "regression"),
    count(improvements.length, "improvement"),
    ...others.flatMap(([ids, what]) => ids.length > 0 ? [`${ids.length} ${what}`] : []),
  ];
  return `${count(cases, "case")}: ${counts.join(", ")}. The pass rate went from ${percent(baselinePassRate)} to ` +
    `${percent(candidatePassRate)}${overall?.significantDrop ? ", a significant drop" : ""}.`;
}
