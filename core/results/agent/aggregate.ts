import { count } from "../../base/text.ts";
import type { Settings } from "../../cases/calls/options.ts";
import { hasOnlyIgnoredSteps } from "../../scorers/calls/findings.ts";
import { mean } from "../../stats/basics.ts";
import { passHatK, type Tally } from "../../stats/pass_hat_k.ts";
import { groupedWilson } from "../../stats/wilson.ts";
import type { CaseResult, ToolCallsResult } from "./result.ts";

/** The section's result for a list of checked cases, which is not empty. */
export function aggregate(cases: CaseResult[], settings: Settings): ToolCallsResult {
  const tallies = [...Map.groupBy(cases, ({ id }) => id).values()].map(tallyOf);
  const total = (amountOf: (result: CaseResult) => number): number =>
    cases.reduce((sum, result) => sum + amountOf(result), 0);
  const passes = total(({ passed }) => Number(passed));
  const forbidden = total((result) => Number(result.forbidden.length > 0));
  const ignored = total((result) => Number(hasOnlyIgnoredSteps(result)));
  const grouping = tallies.length < cases.length ? `, over ${count(tallies.length, "id")}` : "";
  const warning = forbidden > 0 ? `; ${forbidden} called a forbidden tool` : "";
  return {
    passed: passes === cases.length,
    order: settings.order,
    score: mean(cases.map(({ score }) => score)),
    matched: total(({ matched }) => matched),
    callCount: total(({ callCount }) => callCount),
    steps: [],
    unexpected: [],
    forbidden: [],
    calls: [],
    summary: `${passes} of ${count(cases.length, "tool-call case")} passed${grouping}${warning}.`,
    settings,
    caseCounts: { ids: tallies.length, failed: cases.length - passes, forbidden, ...ignored > 0 && { ignored } },
    passRate: passes / cases.length,
    passRateInterval: groupedWilson(tallies),
    passHatK: Object.fromEntries(passHatK(tallies).map((value, index) => [index + 1, value])),
    cases,
  };
}

export function tallyOf(trials: readonly CaseResult[]): Tally {
  return { trials: trials.length, passes: trials.filter(({ passed }) => passed).length };
}
