import type { ToolCallsResult } from "./result.ts";

/** Why the tool calls fail the run. With `hasRateGate`, that gate decides about failed cases. */
export function toolCallFailures(toolCalls: ToolCallsResult, _hasRateGate: boolean): string[] {
  return toolCalls.passed ? [] : [toolCalls.summary];
}
