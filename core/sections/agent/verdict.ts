import { totalOf } from "../../base/omitted.ts";
import { count } from "../../base/text.ts";
import { type Reason, reason } from "../../base/verdict.ts";
import type { DecidingGate } from "../../scores/gates/settings.ts";
import { hasTag } from "../../scores/table.ts";
import { hasOnlyIgnoredSteps } from "./findings.ts";
import type { CaseResult, ToolCallsResult } from "./result.ts";

/** Whether a gate on the pass rate, and not the case itself, decides about a failed case with these tags. */
export function isLeftToGate(gates: readonly DecidingGate[], one: Partial<Pick<CaseResult, "id" | "tags">>): boolean {
  return gates.some((gate) => isOnPassRate(gate) && hasTag(one, gate.tag) && !isUncompared(gate, one.id));
}

function isOnPassRate({ metric }: DecidingGate): boolean {
  return metric === "tool_pass_rate" || metric.startsWith("pass^");
}

function isUncompared({ uncompared }: DecidingGate, id: string | undefined): boolean {
  return id !== undefined && Boolean(uncompared?.has(id));
}

export function isForbidden(outcome: Pick<CaseResult, "forbidden" | "omitted">): boolean {
  return totalOf(outcome, "forbidden") > 0;
}

/** A pass on `forbid` alone is also what a log that lost its calls would give, so it says what it rests on. */
function successText(toolCalls: ToolCallsResult): string {
  const { cases, settings } = toolCalls;
  const isBare = (one: Pick<CaseResult, "calls" | "steps" | "omitted">, own = settings): boolean =>
    totalOf(one, "calls") === 0 && totalOf(one, "steps") === 0 &&
    own.forbid.length > 0 && own.extra === "allow" && own.maxCalls === undefined;
  if (!toolCalls.caseCounts) {
    return isBare(toolCalls) ? "only forbid was checked, and the trace has no calls" : "tool calls as expected";
  }
  const bare = cases?.filter((one) => isBare(one, one.settings)).length ?? 0;
  if (bare === 0) return "tool calls as expected";
  return `tool calls as expected, but in ${count(bare, "case")} only forbid was checked, and the trace has no calls`;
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
  if (passed) return [reason("success", successText(toolCalls))];
  const failure = (text: string, named: readonly CaseResult[]): Reason[] => [
    reason("failure", text, { cases: [...new Set(named.map(({ id }) => id))] }),
  ];
  const failed = cases.filter((one) => !one.passed);
  if (!gates.some(isOnPassRate)) return failure(summary, failed);
  const ungated = failed.filter((one) => !isLeftToGate(gates, one));
  if (ungated.length > 0) {
    const isNew = (one: CaseResult): boolean => gates.some((gate) => isOnPassRate(gate) && hasTag(one, gate.tag));
    const { added = [], untagged = [] } = Object.groupBy(ungated, (one) => isNew(one) ? "added" : "untagged");
    if (untagged.length === failed.length) return failure(summary, failed);
    const some = (members: CaseResult[], rest: string): Reason[] =>
      members.length === 0 ? [] : failure(`${count(members.length, "tool-call case")} failed ${rest}`, members);
    return [...some(untagged, "outside the gated tags"), ...some(added, "with no baseline to compare with")];
  }
  // With no failed case listed, nothing shows that they lie inside the gated tags.
  if (failed.length === 0 && !isLeftToGate(gates, {})) return failure(summary, []);
  if (isForbidden(toolCalls)) return failure(summary, []);
  if (caseCounts?.forbidden) {
    return failure(`${count(caseCounts.forbidden, "case")} called a forbidden tool`, cases.filter(isForbidden));
  }
  return [reason("remark", "some tool-call cases fail, within the gate")];
}
