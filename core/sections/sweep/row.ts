import type { Outcome } from "../agent/result.ts";
import { mean } from "../../stats/basics.ts";
import type { Plan } from "./plan.ts";

export const STATUSES = ["ok", "model_error", "infra_error"] as const;

/** `pending`: the judge has yet to answer. `unusable`: it answered twice without valid scores. `off`: it is not asked. */
export const JUDGINGS = ["done", "pending", "unusable", "off"] as const;

export const SCALE = { lowest: 1, highest: 5 } as const;

/** OpenAI's chat form, with the MCP server's own tool names. A tool's content is what the model saw. */
export type Message =
  | { role: "system" | "user"; content: string }
  | { role: "assistant"; content: string; tool_calls?: TranscriptCall[] }
  | { role: "tool"; tool_call_id: string; name: string; content: string; is_error: boolean };

export interface TranscriptCall {
  id: string;
  type: "function";
  function: { name: string; arguments: string };
}

/** One line of a runs file. Users store these: a change that an older line would not satisfy needs a new version. */
export interface Row {
  formatVersion: 1;
  profile: string;
  /** The label. */
  model: string;
  model_id: string;
  /** Who gave the last reply. */
  served_model: string | null;
  qid: string;
  /** From 1. */
  repeat: number;
  category: string | null;
  question: string;
  expectation: string | null;
  answer: string | null;
  status: typeof STATUSES[number];
  called_any_tool: boolean;
  n_tool_calls: number;
  /** Calls that failed, including those that named no real tool or had broken arguments. */
  n_tool_errors: number;
  n_invalid_calls: number;
  tools_used: string[];
  /** Replies from the model. */
  n_iters: number;
  hit_iteration_cap: boolean;
  /** Request fields that the model refused, such as `temperature`. */
  dropped_params: string[];
  latency_s: number;
  in_tokens: number | null;
  out_tokens: number | null;
  cost_usd: number | null;
  judge_cost_usd: number | null;
  /** The known cost of this task's earlier attempts, which failed. */
  earlier_cost_usd: number;
  errors: string[];
  scores: Record<string, number | null>;
  judging: typeof JUDGINGS[number];
  judge_reasons: Record<string, string>;
  judge_replies: string[];
  /** Present once the judge has replied. */
  judge_dropped_params?: string[];
  /** Why the judging is pending or unusable. */
  judge_error: string | null;
  /** Whether the checks and expected calls all passed. Null when there are none, or after an `infra_error`. */
  passed: boolean | null;
  checks: { type: string; passed: boolean; reason?: string }[];
  expected_calls: Outcome | null;
  transcript: Message[] | null;
  /** The question's position in its profile, from 0. */
  question_index: number;
  checks_digest: string;
  sweep: Plan;
}

export type TaskId = Pick<Row, "profile" | "model" | "qid" | "repeat">;

export function taskKey({ profile, model, qid, repeat }: TaskId): string {
  return JSON.stringify([profile, model, qid, repeat]);
}

/** Whether a resume would leave the row alone. */
export function isFinished({ status, judging }: Pick<Row, "status" | "judging">): boolean {
  return status !== "infra_error" && judging !== "pending";
}

/** The mean over the dimensions, or null when the row is unjudged. */
export function overallScore({ scores }: Pick<Row, "scores">): number | null {
  const values = Object.values(scores);
  return values.length === 0 || values.includes(null) ? null : mean(values as number[]);
}
