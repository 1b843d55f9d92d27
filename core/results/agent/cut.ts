import { cutArguments, cutLines, cutLists, cutText, fewOf, inOrder, type Room } from "../../base/cut.ts";
import { totalOf } from "../../base/omitted.ts";
import type { Outcome, StepResult } from "../../trials/checked_calls.ts";
import type { CaseResult, ToolCallsResult } from "./result.ts";

/** There is a pass^k for each k up to the number of trials, which may be thousands. */
const LARGEST_K = 100;

export function cutToolCalls(toolCalls: ToolCallsResult, room: Room): ToolCallsResult {
  const rank = (one: CaseResult): number => totalOf(one, "forbidden") > 0 ? -1 : Number(one.passed) + one.score;
  const cut = cutLists(cutOutcome(toolCalls, room.items, room), room.items, { cases: rank });
  const cases = cut.cases?.map((one) => ({
    ...cutOutcome(one, Math.min(room.items, fewOf(room)), room),
    input: one.input && cutText(one.input, room),
    failures: one.failures && cutLines(one.failures, room),
    definition: undefined,
  }));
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
