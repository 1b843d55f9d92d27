import { count, someOf } from "../../base/text.ts";
import { type Expectation, fits } from "../../cases/calls/expectations.ts";
import { globTest, hasName } from "../../cases/calls/names.ts";
import type { Settings } from "../../cases/calls/options.ts";
import type { Call } from "../../trials/call.ts";
import type { CallRecord, Outcome, StepResult } from "../../trials/checked_calls.ts";
import { hasFailed } from "../../trials/failure.ts";
import { Candidates } from "./candidates.ts";
import { isOverLimit, plainExtras } from "./findings.ts";
import { alignInOrder } from "./in_order.ts";
import { explainMisses, type Miss } from "./misses.ts";
import { alignInAnyOrder, NONE } from "./pairing.ts";

/** Checks one trace. It is pure; call it inside `mapGuarded`, which stops a runaway regex. */
export function checkCalls(trace: readonly Call[], expected: readonly Expectation[], settings: Settings): Outcome {
  const isIgnored = globTest(settings.ignore);
  const isForbidden = globTest(settings.forbid);
  const calls = trace.map((call, index): CallRecord => {
    const { tool, args, rawArgs, turn } = call;
    const error = hasFailed(call, settings.errorPattern) || undefined;
    return { index, tool, args, rawArgs, turn, error, ignored: isIgnored(tool) || undefined };
  });
  const hasIgnored = settings.ignore.length > 0;
  const kept = hasIgnored ? calls.filter(({ ignored }) => !ignored) : calls;
  const expectations = !hasIgnored ? expected : expected.filter(({ written }) => !isIgnored(written.tool));

  const { matches, misses } = align(expectations, kept, settings);
  const steps = expectations.map(({ index, written: expected }, step): StepResult =>
    matches[step] === NONE
      ? { index, expected, matchedIndex: null, passed: false, ...misses[step] }
      : { index, expected, matchedIndex: kept[matches[step]].index, passed: true, reasons: [] }
  );
  const matched = steps.filter(({ passed }) => passed).length;
  const unexpected = matched === kept.length ? [] : unmatched(kept, new Set(matches));
  const forbidden = calls.filter(({ tool }) => isForbidden(tool)).map(reference);

  const passed = matched === steps.length && forbidden.length === 0 && !isOverLimit(kept.length, settings) &&
    (unexpected.length === 0 || settings.extra === "allow");
  const outcome: Outcome = {
    passed,
    order: settings.order,
    score: steps.length > 0 ? matched / steps.length : Number(passed),
    matched,
    callCount: kept.length,
    steps,
    unexpected,
    forbidden,
    calls,
    ignoredSteps: expected.length - expectations.length || undefined,
    summary: "",
  };
  outcome.summary = summaryOf(outcome, settings);
  return outcome;
}

/** Pairs as many expectations with calls as the order allows. A match is the position of a call, or `NONE`. */
function align(
  expectations: readonly Expectation[],
  calls: readonly CallRecord[],
  { order }: Settings,
): { matches: number[]; misses: Miss[] } {
  // When taking each next call that fits satisfies every expectation, no order can do better.
  const firstFits: number[] = [];
  calls.forEach((call, position) => {
    const next = expectations[firstFits.length];
    if (next && hasName(call, next.written.tool) && fits(next, call)) firstFits.push(position);
  });
  if (firstFits.length === expectations.length) return { matches: firstFits, misses: [] };

  const candidates = new Candidates(calls);
  const fitting = candidates.fitting(expectations);
  const isFree = order === "lax" || calls.every(({ turn }) => turn === calls[0].turn);
  const matches = isFree ? alignInAnyOrder(fitting, calls.length) : alignInOrder(fitting, calls);
  return { matches, misses: explainMisses(expectations, candidates, fitting, matches) };
}

function unmatched(calls: readonly CallRecord[], used: ReadonlySet<number>): Outcome["unexpected"] {
  return calls.filter((_, position) => !used.has(position)).map(reference);
}

function reference({ index, tool }: CallRecord): Outcome["unexpected"][number] {
  return { index, tool };
}

function summaryOf(outcome: Outcome, settings: Settings): string {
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
