import { totalOf } from "../../base/omitted.ts";
import type { Settings } from "../../cases/calls/options.ts";
import { isOverLimit } from "../../scorers/calls/findings.ts";
import { type Agreement, canBeMean, hasCounts, isClose } from "../../scores/agreement.ts";
import type { Outcome } from "../../trials/checked_calls.ts";
import { aggregate } from "./aggregate.ts";
import type { ToolCallsResult } from "./result.ts";

export function toolCallsAgreement(toolCalls: ToolCallsResult): Agreement {
  const { cases, caseCounts, settings, passRate, passHatK } = toolCalls;
  if (!cases && !caseCounts) {
    return { ...outcomeAgreement(toolCalls, settings), passRate: passRate === undefined && passHatK === undefined };
  }
  if (!cases || !caseCounts) return { caseCounts: false };
  const total = totalOf(toolCalls, "cases");
  const passes = cases.map((one) => Number(one.passed));
  const chances = total > 0 && total === cases.length ? aggregate(cases, settings).passHatK : undefined;
  const forbidden = cases.map((one) => Number(totalOf(one, "forbidden") > 0));
  return {
    omitted: hasCounts(toolCalls),
    cases: cases.every((one) => Object.values(outcomeAgreement(one, one.settings ?? settings)).every(Boolean)),
    caseCounts: canBeMean(1 - caseCounts.failed / total, passes, total) &&
      canBeMean(caseCounts.forbidden / total, forbidden, total) && caseCounts.forbidden <= caseCounts.failed,
    passed: toolCalls.passed === (caseCounts.failed === 0),
    score: canBeMean(toolCalls.score, cases.map(({ score }) => score), total),
    passRate: isClose(passRate ?? NaN, 1 - caseCounts.failed / total),
    passHatK: Object.entries(passHatK ?? {}).every(([k, chance]) =>
      chances ? isClose(chance, chances[k]) : (chance < 1) === (caseCounts.failed > 0)
    ),
  };
}

function outcomeAgreement(outcome: Outcome & { failures?: string[] }, settings: Settings): Agreement {
  const { matched, steps, passed } = outcome;
  const total = totalOf(outcome, "steps");
  const isClean = !outcome.failures && matched === total && totalOf(outcome, "forbidden") === 0 &&
    !isOverLimit(outcome.callCount, settings) && (settings.extra === "allow" || totalOf(outcome, "unexpected") === 0);
  return {
    omitted: hasCounts(outcome),
    matched: total === 0 ? matched === 0 : canBeMean(matched / total, steps.map((step) => Number(step.passed)), total),
    steps: steps.every((step) => step.passed === (typeof step.matchedIndex === "number")),
    callCount: outcome.callCount === matched + totalOf(outcome, "unexpected"),
    passed: passed === isClean,
    score: isClose(outcome.score, total === 0 ? Number(passed) : matched / total),
  };
}
