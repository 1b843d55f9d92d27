import { totalOf } from "../../base/omitted.ts";
import { clip, count } from "../../base/text.ts";
import type { Settings } from "../../cases/calls/options.ts";
import type { Outcome, StepResult } from "../../trials/checked_calls.ts";

/** A call as messages name it, counting from 1. */
export function callLabel({ index, tool }: { index: number; tool: string }): string {
  return `call ${index + 1} (${clip(tool, 80)})`;
}

export function isOverLimit(callCount: number, { maxCalls = Infinity }: Settings): boolean {
  return callCount > maxCalls;
}

export function stepLines({ index, reasons }: StepResult): string[] {
  return reasons.map((reason) => `step ${index + 1}: ${reason}`);
}

/** The unexpected calls that are not already reported, as forbidden or as a step's call with the wrong arguments. */
export function plainExtras({ steps, unexpected, forbidden }: Outcome): Outcome["unexpected"] {
  if (unexpected.length === 0) return unexpected;
  const blamed = steps.filter(({ mismatches }) => mismatches).map(({ nearestIndex }) => nearestIndex);
  const listed = new Set([...blamed, ...forbidden.map(({ index }) => index)]);
  return unexpected.filter(({ index }) => !listed.has(index));
}

/** A line for each forbidden call, then for too many calls, then for each of `extras`. */
export function callLines(outcome: Outcome, settings: Settings, extras = plainExtras(outcome)): string[] {
  const { forbidden, callCount } = outcome;
  const limit = `maxCalls: ${count(callCount, "call")}, and the limit is ${settings.maxCalls}.`;
  return [
    ...forbidden.map((call) => `${callLabel(call)}: this tool is forbidden.`),
    ...isOverLimit(callCount, settings) ? [limit] : [],
    ...extras.map((call) => `${callLabel(call)}: not expected${settings.extra === "fail" ? "" : ", but allowed"}.`),
  ];
}

/** Why a trace failed, a line for each reason. The summary stands in for whatever was cut from the lists. */
export function failureLines(outcome: Outcome & { failures?: string[] }, settings: Settings): string[] {
  const calls = callLines(outcome, settings, settings.extra === "fail" ? plainExtras(outcome) : []);
  const forbidden = calls.splice(0, outcome.forbidden.length);
  const lines = [...forbidden, ...outcome.steps.flatMap(stepLines), ...calls, ...outcome.failures ?? []];
  return lines.length > 0 ? lines : [outcome.summary];
}

export function hasOnlyIgnoredSteps(outcome: Pick<Outcome, "steps" | "ignoredSteps" | "omitted">): boolean {
  return Boolean(outcome.ignoredSteps) && totalOf(outcome, "steps") === 0;
}
