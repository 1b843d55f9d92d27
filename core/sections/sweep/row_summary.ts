import { clip } from "../../base/text.ts";
import { tagsOf } from "../../input/fields.ts";
import type { Plan } from "./plan.ts";
import { overallScore, type Row, type TaskId } from "./row.ts";

/** What a summary needs of a row. It has none of the long text, so memory does not grow with transcripts. */
export interface RowSummary extends
  TaskId,
  Pick<
    Row,
    "served_model" | "category" | "status" | "judging" | "scores" | "passed" | "question_index" | "checks_digest"
  >,
  Pick<Row, "called_any_tool" | "n_tool_errors" | "n_invalid_calls" | "hit_iteration_cap" | "dropped_params">,
  Pick<Row, "forbidden_calls" | "n_refused_calls" | "server_restarts" | "call_digests" | "found_other_tools">,
  Pick<Row, "n_tool_calls" | "latency_s" | "in_tokens" | "out_tokens" | "cost_usd" | "judge_cost_usd"> {
  tags: string[] | undefined;
  score: number | null;
  judgeDroppedTemperature: boolean;
  /** Everything known to have been paid for the task, and whether that is all of it. */
  spend: number;
  spendKnown: boolean;
  /** Why the row is not finished or not judged. */
  problem: string | null;
}

/** Written out, because an object filled in by a loop takes several times the memory. */
export function summariseRow(row: Row): RowSummary {
  const problem = row.status === "infra_error" ? row.errors.at(-1) : row.judge_error;
  return {
    profile: row.profile,
    model: row.model,
    served_model: row.served_model,
    qid: row.qid,
    repeat: row.repeat,
    category: row.category,
    tags: tagsOf(row),
    checks_digest: row.checks_digest,
    status: row.status,
    called_any_tool: row.called_any_tool,
    n_tool_calls: row.n_tool_calls,
    n_tool_errors: row.n_tool_errors,
    n_invalid_calls: row.n_invalid_calls,
    n_refused_calls: row.n_refused_calls,
    forbidden_calls: row.forbidden_calls,
    server_restarts: row.server_restarts,
    call_digests: row.call_digests,
    found_other_tools: row.found_other_tools,
    hit_iteration_cap: row.hit_iteration_cap,
    dropped_params: row.dropped_params,
    latency_s: row.latency_s,
    in_tokens: row.in_tokens,
    out_tokens: row.out_tokens,
    cost_usd: row.cost_usd,
    judge_cost_usd: row.judge_cost_usd,
    scores: row.scores,
    judging: row.judging,
    passed: row.passed,
    question_index: row.question_index,
    score: overallScore(row),
    judgeDroppedTemperature: row.judge_dropped_params?.includes("temperature") ?? false,
    spend: (row.cost_usd ?? 0) + (row.judge_cost_usd ?? 0) + row.earlier_cost_usd,
    spendKnown: !row.has_unknown_spend && (row.cost_usd !== null || row.n_iters === 0) &&
      (row.judge_cost_usd !== null || row.judge_replies.length === 0),
    problem: problem ? clip(problem, 300) : null,
  };
}

type Placed = TaskId & Pick<Row, "question_index">;

/** Compares rows by the order in which a sweep starts their tasks. */
export function inPlanOrder({ profiles, models }: Plan): (a: Placed, b: Placed) => number {
  const profileAt = new Map(profiles.map(({ name }, index) => [name, index]));
  const modelAt = new Map(models.map(({ label }, index) => [label, index]));
  return (a, b) =>
    profileAt.get(a.profile)! - profileAt.get(b.profile)! || a.question_index - b.question_index ||
    a.repeat - b.repeat || modelAt.get(a.model)! - modelAt.get(b.model)!;
}
