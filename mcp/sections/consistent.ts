import { aggregate } from "../../core/sections/agent/aggregate.ts";
import { isOverLimit } from "../../core/sections/agent/findings.ts";
import type { Settings } from "../../core/sections/agent/options.ts";
import type { Outcome, ToolCallsResult } from "../../core/sections/agent/result.ts";
import { InputError } from "../../core/base/error.ts";
import type { PromptCase, RegressionResult } from "../../core/sections/prompts/result.ts";
import { regressionFailures } from "../../core/sections/prompts/verdict.ts";
import { type Capped, totalOf } from "../../core/base/omitted.ts";
import type { ComparisonResult, RetrievalResult } from "../../core/sections/retrieval/result.ts";
import type { Sections } from "../../core/suite/result.ts";

/** For each field, whether it agrees with the rest of its section. */
type Agreement = Record<string, boolean>;

const TOLERANCE = 1e-9;

/** A model writes a section out again to pass it on. One that it has shortened or altered must not get a verdict. */
export function requireConsistent({ retrieval, comparison, toolCalls, regression }: Sections): void {
  if (regression?.judgeError) {
    throw new InputError("regression: its judge failed, so it has no verdict. Run detect_prompt_regression again.");
  }
  const problems = Object.entries({
    retrieval: retrieval && retrievalAgreement(retrieval),
    comparison: comparison && comparisonAgreement(comparison),
    toolCalls: toolCalls && toolCallsAgreement(toolCalls),
    regression: regression && regressionAgreement(regression),
  }).flatMap(([section, agreement = {}]) => {
    const fields = Object.keys(agreement).filter((field) => !agreement[field]);
    return fields.length === 0 ? [] : [
      `${section}: the rest of the section contradicts ${fields.join(", ")}. Pass it exactly as the tool returned ` +
      "it, with every list item, every digit and `omitted`, or use run_suite.",
    ];
  });
  if (problems.length > 0) throw new InputError(problems);
}

function retrievalAgreement(retrieval: RetrievalResult): Agreement {
  const { queries, perQuery } = retrieval, means = Object.entries(retrieval.metrics);
  return {
    omitted: hasCounts(retrieval),
    queries: queries > 0 && queries === totalOf(retrieval, "perQuery"),
    metrics: means.length > 0 &&
      means.every(([name, mean]) => canBeMean(mean, perQuery.map(({ metrics }) => metrics[name]), queries)),
  };
}

function comparisonAgreement(comparison: ComparisonResult): Agreement {
  const { queries, perQuery, configs, pairs: [top = comparison], winner, runnerUp, significant, delta } = comparison;
  const [first, second] = configs;
  return {
    omitted: [comparison, ...configs].every(hasCounts),
    queries: queries > 0 && queries === totalOf(comparison, "perQuery"),
    configs: configs.every(({ interval }, at) =>
      canBeMean(interval.mean, perQuery.map(({ values }) => values[at]), queries)
    ),
    winner: first?.name === winner && second?.name === runnerUp && delta.mean > -TOLERANCE &&
      isClose(first.interval.mean - second.interval.mean, delta.mean),
    significant: significant === top.significant &&
      (!significant || comparison.pValue < 1 - comparison.bootstrap.confidence),
  };
}

function toolCallsAgreement(toolCalls: ToolCallsResult): Agreement {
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

function outcomeAgreement(outcome: Outcome, settings: Settings): Agreement {
  const { matched, steps, passed } = outcome, total = totalOf(outcome, "steps");
  const isClean = matched === total && totalOf(outcome, "forbidden") === 0 &&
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

function regressionAgreement(regression: RegressionResult): Agreement {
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

/** Whether `total` values between 0 and 1, of which some are `known`, can have this mean. */
function canBeMean(mean: number, known: readonly number[], total: number): boolean {
  const least = known.reduce((sum, value) => sum + value, 0) / total;
  return mean >= least - TOLERANCE && mean <= least + (total - known.length) / total + TOLERANCE;
}

function isClose(a: number, b: number): boolean {
  return Math.abs(a - b) <= TOLERANCE;
}

function hasCounts({ omitted = {} }: Capped): boolean {
  return Object.values(omitted).every((count) => Number.isInteger(count) && count >= 0);
}
