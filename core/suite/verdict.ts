import { toolCallFailures } from "../sections/agent/verdict.ts";
import { regressionCaveats, regressionFailures } from "../sections/prompts/verdict.ts";
import { count, decimal, pText } from "../base/text.ts";
import type { DropGateResult } from "../scores/baseline/result.ts";
import type { GateResult, Result } from "./result.ts";

type Evidence = Omit<Result, "passed" | "name" | "formatVersion">;

/** Whether a gate, and not each case, decides about the agent's failed cases. */
export function hasRateGate(gates: readonly { metric: string }[]): boolean {
  return gates.some(({ metric }) => metric === "tool_pass_rate" || metric.startsWith("pass^"));
}

/** Every reason why a run fails. It passes when there is none. */
export function failuresOf({ gates, baseline, toolCalls, regression }: Evidence): string[] {
  return [
    ...gates.filter((gate) => !gate.passed).map(gateFailure),
    ...baseline?.gates.filter((gate) => !gate.passed).map(dropFailure) ?? [],
    ...toolCalls ? toolCallFailures(toolCalls, hasRateGate(gates)) : [],
    ...regression ? regressionFailures(regression) : [],
  ];
}

export function verdictReason(result: Evidence): string {
  const failures = failuresOf(result);
  const reasons = failures.length > 0 ? failures : successesOf(result);
  const caveats = result.regression ? regressionCaveats(result.regression) : [];
  return `${[...reasons, ...caveats].map((reason) => reason.replace(/\.$/, "")).join("; ")}.`;
}

function successesOf({ gates, baseline, toolCalls, regression }: Evidence): string[] {
  const gateCount = gates.length + (baseline?.gates.length ?? 0);
  const isFirstRun = baseline?.changes.length === 0;
  return [
    ...gateCount > 0 ? [`${count(gateCount, "gate")} met`] : isFirstRun ? [] : ["no gate is set"],
    ...isFirstRun ? ["drop gates skipped, having no baseline"] : [],
    ...toolCalls ? [toolCalls.passed ? "tool calls as expected" : "some tool-call cases fail, within the gate"] : [],
    ...regression ? ["no prompt regression"] : [],
  ];
}

export function gateFailure({ metric, actual, threshold }: GateResult): string {
  // Four decimals could show a miss as two equal numbers.
  const shown = decimal(actual) === decimal(threshold) ? String : decimal;
  return `${metric} is ${shown(actual)}, below ${shown(threshold)}`;
}

export function dropRule({ tolerance }: DropGateResult): string {
  return tolerance === undefined ? "no significant drop" : `no drop above ${tolerance}`;
}

export function dropFailure({ metric, change, tolerance, pValue }: DropGateResult): string {
  const why = tolerance === undefined ? `which is significant (p ${pText(pValue)})` : `more than ${tolerance}`;
  return `${metric} dropped ${decimal(-change)} from the baseline, ${why}`;
}
