import { totalOf } from "../../base/omitted.ts";
import { count } from "../../base/text.ts";
import { type Reason, reason } from "../../base/verdict.ts";
import type { GateTarget } from "../../scores/gates/settings.ts";
import { hasTag } from "../../scores/table.ts";
import type { CaseResult, ToolCallsResult } from "./result.ts";

/** Whether a gate on the pass rate, and not the case itself, decides about a failed case with these tags. */
export function isLeftToGate(gates: readonly GateTarget[], one: Pick<CaseResult, "tags">): boolean {
  return gates.some(({ metric, tag }) =>
    (metric === "tool_pass_rate" || metric.startsWith("pass^")) && hasTag(one, tag)
  );
}

export function isForbidden(outcome: Pick<CaseResult, "forbidden" | "omitted">): boolean {
  return totalOf(outcome, "forbidden") > 0;
}

/** A forbidden call fails the run whatever the gates. Any other failed case does unless a gate decides about it. */
export function toolCallReasons(toolCalls: ToolCallsResult, gates: readonly GateTarget[]): Reason[] {
  const { passed, summary, caseCounts, cases = [] } = toolCalls;
  if (passed) return [reason("success", "tool calls as expected")];
  const failure = (text: string, named: readonly CaseResult[]): Reason[] => [
    reason("failure", text, { cases: [...new Set(named.map(({ id }) => id))] }),
  ];
  const failed = cases.filter((one) => !one.passed);
  if (!isLeftToGate(gates, {})) {
    const ungated = failed.filter((one) => !isLeftToGate(gates, one));
    if (ungated.length === failed.length) return failure(summary, failed);
    if (ungated.length > 0) {
      return failure(`${count(ungated.length, "tool-call case")} failed outside the gated tags`, ungated);
    }
  }
  if (isForbidden(toolCalls)) return failure(summary, []);
  if (caseCounts?.forbidden) {
    return failure(`${count(caseCounts.forbidden, "case")} called a forbidden tool`, cases.filter(isForbidden));
  }
  return [reason("remark", "some tool-call cases fail, within the gate")];
}
