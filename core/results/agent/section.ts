import type { Section } from "../../scores/section.ts";
import { toolCallsAgreement } from "./agreement.ts";
import { callOutcomes, toolCallBlocks } from "./describe.ts";
import { type AgentJob, agentSection } from "./job.ts";
import { type ToolCallsResult, toolCallsResult } from "./result.ts";
import { agentGateMetric, toolCallScores } from "./scores.ts";
import { toolCallReasons } from "./verdict.ts";

export const agent: Section<AgentJob, ToolCallsResult, "agent", "toolCalls"> = {
  key: "agent",
  resultKey: "toolCalls",
  title: "Tool calls",
  summary: "Checks an agent's tool calls.",
  schema: agentSection,
  resultSchema: toolCallsResult,
  gateMetrics: ["tool_calls", "tool_pass_rate", "pass^k"],
  gateMetric: agentGateMetric,
  scores: toolCallScores,
  reasons: toolCallReasons,
  describe: toolCallBlocks,
  outcomes: callOutcomes,
  agreement: toolCallsAgreement,
};
