import { totalOf } from "../../base/omitted.ts";
import { count } from "../../base/text.ts";
import type { ToolCallsResult } from "./result.ts";

/** Why the tool calls fail the run. With `hasRateGate`, that gate decides about failed cases, bar forbidden calls. */
export function toolCallFailures(toolCalls: ToolCallsResult, hasRateGate: boolean): string[] {
  const { passed, summary, caseCounts } = toolCalls;
  if (passed) return [];
  if (!hasRateGate) return [summary];
  if (!caseCounts) return totalOf(toolCalls, "forbidden") > 0 ? [summary] : [];
  return caseCounts.forbidden > 0 ? [`${count(caseCounts.forbidden, "case")} called a forbidden tool`] : [];
}
