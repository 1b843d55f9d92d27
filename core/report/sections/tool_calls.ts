import type { ToolCallsResult } from "../../agent/result.ts";
import { type Block, heading, note } from "../document.ts";
import type { TestCase } from "../report.ts";

export function toolCallBlocks(toolCalls: ToolCallsResult): Block[] {
  return [heading("Tool calls"), note(toolCalls.summary)];
}

export function toolCallTests(toolCalls: ToolCallsResult, _hasRateGate: boolean): TestCase[] {
  return [{ name: "tool calls", failure: toolCalls.passed ? undefined : toolCalls.summary }];
}
