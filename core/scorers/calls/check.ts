import { count, someOf } from "../../base/text.ts";
import type { Expectation } from "../../cases/calls/expectations.ts";
import { globTest } from "../../cases/calls/names.ts";
import type { Settings } from "../../cases/calls/options.ts";
import type { Call } from "../../trials/call.ts";
import type { CallRecord, Outcome, StepResult } from "../../trials/checked_calls.ts";
import { hasFailed } from "../../trials/failure.ts";
import { align } from "./align.ts";
import { isOverLimit, plainExtras } from "./findings.ts";
import { explainMisses } from "./misses.ts";
import { NONE } from "./pairing.ts";

/** Checks one trace. It is pure; call it inside `mapGuarded`, which stops a runaway regex. */
export function checkCalls(trace: readonly Call[], expected: readonly Expectation[], settings: Settings): Outcome {
  const isIgnored = globTest(settings.ignore);
  const isForbidden = globTest(settings.forbid);
  const calls = trace.map((call, index): CallRecord => {
    const { tool, args, rawArgs, turn } = call;
    const error = hasFailed(call, settings.errorPattern) || undefined;
    return { index, tool, args, rawArgs, turn, error, ignored: isIgnored(tool) || undefined };
  });
  const kept = calls.filter(({ ignored }) => !ignored);
  const expectations = expected.filter(({ written }) => !isIgnored(written.tool));

  const alignment = align(expectations, kept, settings.order);
  const misses = explainMisses(expectations, kept, alignment);
  const steps = expectations.map(({ index, written }, step): StepResult => {
    const position = alignment.matches[step];
    return position === NONE
      ? { index, expected: written, matchedIndex: null, passed: false, ...misses.get(step)! }
      : { index, expected: written, matchedIndex: kept[position].index, passed: true, reasons: [] };
  });
  const used = new Set(alignment.matches);
  const unexpected = kept.filter((_, position) => !used.has(position)).map(reference);
  const forbidden = calls.filter(({ tool }) => isForbidden(tool)).map(reference);

  const matched = steps.length - misses.size;
  const passed = misses.size === 0 && forbidden.length === 0 && !isOverLimit(kept.length, settings) &&
    (unexpected.length === 0 || settings.extra === "allow");
  const score = steps.length > 0 ? matched / steps.length : Number(passed);
  const { order } = settings;
  const outcome = { passed, order, score, matched, callCount: kept.length, steps, unexpected, forbidden, calls };
  const ignoredSteps = expected.length - expectations.length || undefined;
  return Object.assign(outcome, { ignoredSteps, summary: summaryOf(outcome, settings) });
}

function reference({ index, tool }: CallRecord): Outcome["unexpected"][number] {
  return { index, tool };
}

function summaryOf(outcome: Omit<Outcome, "summary">, settings: Settings): string {
  const { steps, matched, forbidden, callCount, order } = outcome;
  const unexpected = plainExtras(outcome);
  const tools = (calls: Outcome["forbidden"]): string => someOf([...new Set(calls.map(({ tool }) => tool))]);
  const parts = [
    steps.length > 0 ? `${matched} of ${count(steps.length, "expected call")} matched (${order})` : "no call expected",
  ];
  if (unexpected.length > 0) {
    const rule = settings.extra === "allow" ? ", allowed" : "";
    parts.push(`${count(unexpected.length, "unexpected call")}${rule} (${tools(unexpected)})`);
  }
  if (forbidden.length > 0) parts.push(`${count(forbidden.length, "forbidden call")} (${tools(forbidden)})`);
  if (isOverLimit(callCount, settings)) parts.push(`${count(callCount, "call")}, above maxCalls ${settings.maxCalls}`);
  return `${parts.join("; ")}.`;
}
