import { totalOf } from "../../base/omitted.ts";
import { count } from "../../base/text.ts";
import { type Reason, reason } from "../../base/verdict.ts";
import { hasOnlyIgnoredSteps } from "../../scorers/calls/findings.ts";
import type { DecidingGate } from "../../scores/gates/settings.ts";
import { isLeftToGate } from "../../scores/section.ts";
import type { CaseResult, ToolCallsResult } from "./result.ts";
import { callTrials } from "./scores.ts";

const PASS_RATES = /^(?:tool_pass_rate$|pass\^)/;

export function isForbidden(outcome: Pick<CaseResult, "forbidden" | "omitted">): boolean {
  return totalOf(outcome, "forbidden") > 0;
}

export function toolCallReasons(toolCalls: ToolCallsResult, gates: readonly DecidingGate[]): Reason[] {
  return [...outcomeReasons(toolCalls, gates), ...ignoredCaveat(toolCalls)];
}

function ignoredCaveat(toolCalls: ToolCallsResult): Reason[] {
  const text = "ignore drops every expected call";
  if (hasOnlyIgnoredSteps(toolCalls)) return [reason("caveat", text)];
  const total = toolCalls.caseCounts?.ignored;
  const cases = [...new Set(toolCalls.cases?.filter(hasOnlyIgnoredSteps).map(({ id }) => id))];
  return total ? [reason("caveat", `${text} of ${count(total, "case")}`, { cases })] : [];
}

/** A forbidden call fails the run whatever the gates. Any other failed case does unless a gate decides about it. */
function outcomeReasons(toolCalls: ToolCallsResult, gates: readonly DecidingGate[]): Reason[] {
  const { passed, summary, caseCounts, cases = [] } = toolCalls;
  if (passed) return [reason("success", "tool calls as expected")];
  const failure = (text: string, named: readonly CaseResult[]): Reason[] => [
    reason("failure", text, { cases: [...new Set(named.map(({ id }) => id))] }),
  ];
  const failed = cases.filter((one) => !one.passed);
  const ungated = failed.filter((one) => !isLeftToGate(gates, PASS_RATES, one));
  // With no failed case listed, nothing shows that they lie inside the gated tags.
  if (ungated.length === failed.length && !isLeftToGate(gates, PASS_RATES, {})) {
    return failure(
      summary,
      callTrials(toolCalls).filter((one) => !one.passed),
    );
  }
  if (ungated.length > 0) {
    return failure(`${count(ungated.length, "tool-call case")} failed outside the gated tags`, ungated);
  }
  if (isForbidden(toolCalls)) return failure(summary, callTrials(toolCalls));
  if (caseCounts?.forbidden) {
    return failure(`${count(caseCounts.forbidden, "case")} called a forbidden tool`, cases.filter(isForbidden));
  }
  return [reason("remark", "some tool-call cases fail, within the gate")];
}
