// An MCP client's model retypes each result that it passes on. One that it shortened or altered must get no verdict.
import { InputError } from "../base/error.ts";
import { type Capped, totalOf } from "../base/omitted.ts";
import type { Settings } from "../cases/calls/options.ts";
import { isOverLimit } from "../scorers/calls/findings.ts";
import { passHatK } from "../stats/pass_hat_k.ts";
import type { CaseResult, ToolCallsResult } from "./agent/result.ts";
import { callTrials, isForbidden, tallyOf, trialsById } from "./agent/scores.ts";
import type { ComparisonResult } from "./compare/result.ts";
import type { PromptCase, RegressionResult, SideName } from "./prompts/result.ts";
import { isUndecided } from "./prompts/statuses.ts";
import { regressionFailures } from "./prompts/verdict.ts";
import type { RetrievalResult } from "./retrieval/result.ts";
import type { Sections } from "./table.ts";

/** For each field, whether it agrees with the rest of its section. */
type Findings = Record<string, boolean>;

const TOLERANCE = 1e-9;

export function requireConsistent({ retrieval, comparison, toolCalls, regression }: Sections): void {
  const sections = {
    retrieval: retrieval && inRetrieval(retrieval),
    comparison: comparison && inComparison(comparison),
    toolCalls: toolCalls && inToolCalls(toolCalls),
    regression: regression && inRegression(regression),
  };
  const problems = Object.entries(sections).flatMap(([key, findings = {}]) => {
    const fields = Object.keys(findings).filter((field) => !findings[field]).join(", ");
    const remedy = "Pass it exactly as the tool returned it, with every list item, every digit and `omitted`";
    return fields ? `${key}: the rest of the section contradicts ${fields}. ${remedy}, or use run_suite.` : [];
  });
  if (problems.length > 0) throw new InputError(problems);
}

function inRetrieval(retrieval: RetrievalResult): Findings {
  const { queries, perQuery } = retrieval;
  const means = Object.entries(retrieval.metrics);
  return {
    omitted: hasCounts(retrieval),
    queries: queries > 0 && queries === totalOf(retrieval, "perQuery"),
    metrics: means.length > 0 &&
      means.every(([name, mean]) => canBeMean(mean, perQuery.map(({ metrics }) => metrics[name]), queries)),
  };
}

function inComparison(comparison: ComparisonResult): Findings {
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

function inToolCalls(toolCalls: ToolCallsResult): Findings {
  const { cases, caseCounts, passed, passRate = Number(passed) } = toolCalls;
  const { failed, forbidden } = caseCounts ?? { failed: Number(!passed), forbidden: Number(isForbidden(toolCalls)) };
  const trials = callTrials(toolCalls);
  const total = cases ? totalOf(toolCalls, "cases") : 1;
  const chances = total > 0 && total === trials.length ? passHatK(trialsById(trials).map(tallyOf)) : undefined;
  return {
    omitted: [toolCalls, ...trials].every(hasCounts),
    steps: trials.every((one) => isSound(one, one.settings ?? toolCalls.settings)),
    caseCounts: !cases === !caseCounts && canBeMean(forbidden / total, trials.map(isForbidden), total) &&
      forbidden <= failed,
    passed: passed === (failed === 0),
    score: canBeMean(toolCalls.score, trials.map(({ score }) => score), total),
    passRate: isClose(passRate, 1 - failed / total) && canBeMean(passRate, trials.map((one) => one.passed), total),
    passHatK: Object.entries(toolCalls.passHatK ?? {}).every(([k, chance]) =>
      chances ? isClose(chance, chances[Number(k) - 1]) : (chance < 1) === (failed > 0)
    ),
  };
}

function isSound(trial: CaseResult, settings: Settings): boolean {
  const { matched, steps, passed, score, callCount } = trial;
  const total = totalOf(trial, "steps");
  const unexpected = totalOf(trial, "unexpected");
  const isClean = !trial.failures && matched === total && !isForbidden(trial) && !isOverLimit(callCount, settings) &&
    (settings.extra === "allow" || unexpected === 0);
  if (passed !== isClean || callCount !== matched + unexpected) return false;
  if (total === 0) return matched === 0 && score === Number(passed);
  return isClose(score, matched / total) && canBeMean(score, steps.map((step) => step.passed), total) &&
    steps.every((step) => step.passed === (step.matchedIndex !== null));
}

function inRegression(regression: RegressionResult): Findings {
  const { cases, perCase, problem } = regression;
  const undecided = totalOf(regression, "undecided");
  const decided = perCase.filter((one) => !isUndecided(one));
  const having = (status: PromptCase["status"]): number => perCase.filter((one) => one.status === status).length;
  const isRate = (rate: number | null, side: SideName): boolean =>
    rate === null ? undecided === cases : canBeMean(rate, decided.map((one) => one[side].passRate), cases - undecided);
  const outcome = regressionFailures(regression).length > 0 ? "regressed" : "pass";
  return {
    omitted: hasCounts(regression),
    cases: cases > 0 && cases === totalOf(regression, "perCase"),
    verdict: regression.verdict === (undecided > 0 || problem ? "incomplete" : outcome),
    undecided: undecided >= perCase.length - decided.length,
    regressions: totalOf(regression, "regressions") >= having("regression"),
    newFailures: totalOf(regression, "newFailures") >= having("newFailure"),
    missingFromCandidate: totalOf(regression, "missingFromCandidate") >= having("missing"),
    perCase: decided.every(({ status, baseline, candidate, confirmation }) =>
      candidate.passed === (candidate.passRate === 1) && candidate.passed === (candidate.failures.length === 0) &&
      (status === "regression" || confirmation !== undefined || !baseline.passed || candidate.passRate > 0)
    ),
    baselinePassRate: isRate(regression.baselinePassRate, "baseline"),
    candidatePassRate: isRate(regression.candidatePassRate, "candidate"),
  };
}

/** Whether `total` values between 0 and 1, of which some are `known`, can have this mean. */
function canBeMean(mean: number, known: readonly (number | boolean)[], total: number): boolean {
  const least = known.reduce<number>((sum, value) => sum + Number(value), 0) / total;
  return mean >= least - TOLERANCE && mean <= least + (total - known.length) / total + TOLERANCE;
}

function isClose(a: number, b: number): boolean {
  return Math.abs(a - b) <= TOLERANCE;
}

function hasCounts({ omitted = {} }: Capped): boolean {
  return Object.values(omitted).every((count) => Number.isInteger(count) && count >= 0);
}
