import type { CaseResult, Outcome, StepResult, ToolCallsResult } from "../../core/sections/agent/result.ts";
import { CASE_STATUSES, type RegressionResult, type Side } from "../../core/sections/prompts/result.ts";
import { totalOf } from "../../core/base/omitted.ts";
import { headlineMetric } from "../../core/sections/retrieval/describe.ts";
import type { ComparisonResult, RetrievalResult } from "../../core/sections/retrieval/result.ts";
import type { BaselineResult } from "../../core/scores/baseline/result.ts";
import type { Result } from "../../core/suite/result.ts";
import { cutArguments, cutLines, cutLists, cutText, fewOf, inOrder, type Room } from "../../core/base/cut.ts";

/** Ids are short, and still say where to look when no case fits. */
const FEWEST_IDS = 10;
/** There is a pass^k for each k up to the number of trials, which may be thousands. */
const LARGEST_K = 100;

/** A result with its lists and texts cut to `room`. No count, mean or verdict changes. */
export function cutResult(result: Result, room: Room): Result {
  const { retrieval, comparison, toolCalls, regression, baseline } = result;
  return {
    ...result,
    retrieval: retrieval && cutRetrieval(retrieval, room),
    comparison: comparison && cutComparison(comparison, room),
    toolCalls: toolCalls && cutToolCalls(toolCalls, room),
    regression: regression && cutRegression(regression, room),
    baseline: baseline && cutBaseline(baseline, room),
  };
}

function cutRetrieval(retrieval: RetrievalResult, { items }: Room): RetrievalResult {
  const metric = headlineMetric(retrieval);
  return cutLists(retrieval, items, {
    perQuery: (query) => query.metrics[metric],
    skippedQueries: inOrder,
    missingFromRun: inOrder,
  });
}

function cutComparison(comparison: ComparisonResult, { items }: Room): ComparisonResult {
  const perConfig = Math.ceil(2 * items / comparison.configs.length);
  const configs = comparison.configs.map((config) => cutLists(config, perConfig, { missingFromRun: inOrder }));
  return cutLists({ ...comparison, configs }, items, {
    perQuery: ({ values: [ofWinner] }) => ofWinner,
    pairs: inOrder,
    movers: inOrder,
    skippedQueries: inOrder,
  });
}

function cutToolCalls(toolCalls: ToolCallsResult, room: Room): ToolCallsResult {
  const rank = (one: CaseResult): number => totalOf(one, "forbidden") > 0 ? -1 : Number(one.passed) + one.score;
  const cut = cutLists(cutOutcome(toolCalls, room.items, room), room.items, { cases: rank });
  const cases = cut.cases?.map((one) => cutOutcome(one, Math.min(room.items, fewOf(room)), room));
  const chances = Object.entries(cut.passHatK ?? {});
  if (chances.length <= LARGEST_K) return { ...cut, cases };
  const omitted = { ...cut.omitted, passHatK: chances.length - LARGEST_K };
  return { ...cut, cases, passHatK: Object.fromEntries(chances.slice(0, LARGEST_K)), omitted };
}

function cutOutcome<Kind extends Outcome>(outcome: Kind, items: number, room: Room): Kind {
  const cut = cutLists<Outcome>(outcome, items, {
    steps: (step) => Number(step.passed),
    unexpected: inOrder,
    forbidden: inOrder,
  });
  // The calls to keep are those that the other lists still point at.
  const wanted = [
    ...cut.forbidden.map(({ index }) => index),
    ...cut.steps.map((step) => step.nearestIndex),
    ...cut.unexpected.map(({ index }) => index),
    ...cut.steps.map((step) => step.matchedIndex),
  ];
  const ranks = new Map(wanted.map((index, rank) => [index, rank] as const).reverse());
  const { calls, ...rest } = cutLists(cut, items, { calls: ({ index }) => ranks.get(index) ?? wanted.length });
  return {
    ...outcome,
    ...rest,
    steps: cut.steps.map((step) => cutStep(step, room)),
    calls: calls.map((call) => ({
      ...call,
      args: cutArguments(call.args, room),
      rawArgs: call.rawArgs && cutText(call.rawArgs, room),
    })),
  };
}

function cutStep(step: StepResult, room: Room): StepResult {
  return {
    ...step,
    expected: { ...step.expected, args: cutArguments(step.expected.args, room) },
    reasons: cutLines(step.reasons, room),
    mismatches: step.mismatches?.slice(0, fewOf(room)).map((one) => ({ ...one, reason: cutText(one.reason, room) })),
  };
}

function cutRegression(regression: RegressionResult, room: Room): RegressionResult {
  const worst = cutLists(regression, room.items, { perCase: ({ status }) => CASE_STATUSES.indexOf(status) });
  const cut = cutLists(worst, Math.max(room.items, FEWEST_IDS), {
    regressions: inOrder,
    improvements: inOrder,
    newFailures: inOrder,
    failingOnBoth: inOrder,
    flaky: inOrder,
    missingFromBaseline: inOrder,
    missingFromCandidate: inOrder,
    notInGolden: inOrder,
  });
  const perCase = cut.perCase.map((one) => ({
    ...one,
    input: one.input && cutText(one.input, room),
    baseline: cutSide(one.baseline, room),
    candidate: cutSide(one.candidate, room),
    judge: one.judge && { ...one.judge, reason: cutText(one.judge.reason, room) },
  }));
  return { ...cut, perCase };
}

function cutSide(side: Side, room: Room): Side {
  // Reports count a side's samples, so all are kept and share the room of one output.
  const each = { ...room, characters: Math.ceil(room.characters / (side.samples?.length ?? 1)) };
  return {
    ...side,
    failures: cutLines(side.failures, room),
    output: side.output && cutText(side.output, room),
    samples: side.samples?.map((one) => ({
      ...one,
      output: cutText(one.output, each),
      failures: cutLines(one.failures, each),
    })),
  };
}

function cutBaseline(baseline: BaselineResult, { items }: Room): BaselineResult {
  return cutLists(baseline, items, { losses: inOrder, newlyFailing: inOrder, unpaired: inOrder });
}
