import { totalOf } from "../../base/omitted.ts";
import { clip, count } from "../../base/text.ts";
import type { Settings } from "../../cases/calls/options.ts";
import type { Outcome, StepResult } from "../../trials/checked_calls.ts";

/** One thing that a report says about a trace. */
interface CallFinding {
  subject: string;
  /** Empty when all is well. */
  reasons: string[];
  fails: boolean;
}

/** A call as messages name it, counting from 1. */
export function callLabel({ index, tool }: { index: number; tool: string }): string {
  return `call ${index + 1} (${clip(tool, 80)})`;
}

export function isOverLimit(callCount: number, { maxCalls = Infinity }: Settings): boolean {
  return callCount > maxCalls;
}

export function stepFinding({ index, reasons, passed }: StepResult): CallFinding {
  return { subject: `step ${index + 1}`, reasons, fails: !passed };
}

/** The unexpected calls that are not already reported, as forbidden or as a step's call with the wrong arguments. */
export function plainExtras({ steps, unexpected, forbidden }: Omit<Outcome, "summary">): Outcome["unexpected"] {
  if (unexpected.length === 0) return unexpected;
  const blamed = steps.filter(({ mismatches }) => mismatches).map(({ nearestIndex }) => nearestIndex);
  const listed = new Set([...blamed, ...forbidden.map(({ index }) => index)]);
  return unexpected.filter(({ index }) => !listed.has(index));
}

/** Forbidden calls, too many calls and extra calls. */
export function callFindings(outcome: Outcome, settings: Settings): CallFinding[] {
  const { forbidden, callCount } = outcome;
  const fails = settings.extra === "fail";
  const limit = `${count(callCount, "call")}, and the limit is ${settings.maxCalls}.`;
  return [
    ...forbidden.map((call) => ({ subject: callLabel(call), reasons: ["this tool is forbidden."], fails: true })),
    ...isOverLimit(callCount, settings) ? [{ subject: "maxCalls", reasons: [limit], fails: true }] : [],
    ...plainExtras(outcome).map((call) => {
      return { subject: callLabel(call), reasons: [fails ? "not expected." : "not expected, but allowed."], fails };
    }),
  ];
}

export function linesOf({ subject, reasons }: CallFinding): string[] {
  return reasons.map((reason) => `${subject}: ${reason}`);
}

/** Why a trace failed, a line for each reason. The summary stands in for whatever was cut from the lists. */
export function failureLines(outcome: Outcome & { failures?: string[] }, settings: Settings): string[] {
  const calls = callFindings(outcome, settings);
  const forbidden = outcome.forbidden.length;
  const lines = [...calls.slice(0, forbidden), ...outcome.steps.map(stepFinding), ...calls.slice(forbidden)]
    .filter(({ fails }) => fails).flatMap(linesOf).concat(outcome.failures ?? []);
  return lines.length > 0 ? lines : [outcome.summary];
}

export function hasOnlyIgnoredSteps(outcome: Pick<Outcome, "steps" | "ignoredSteps" | "omitted">): boolean {
  return Boolean(outcome.ignoredSteps) && totalOf(outcome, "steps") === 0;
}
