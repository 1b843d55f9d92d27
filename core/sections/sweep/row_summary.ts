import { clip } from "../../base/text.ts";
import { tagsOf } from "../../input/fields.ts";
import { digestOf } from "../../stats/digest.ts";
import { callsOf, type KnownCall } from "./call_records.ts";
import type { Plan } from "./plan.ts";
import { overallScore, type Row, SCALE, type TaskId } from "./row.ts";

const REASON_LENGTH = 300;

/** What a summary needs of a row. It has none of the long text, so memory does not grow with transcripts. */
export interface RowSummary extends
  TaskId,
  Pick<
    Row,
    "served_model" | "category" | "status" | "judging" | "scores" | "passed" | "question_index"
  >,
  Pick<Row, "called_any_tool" | "n_tool_errors" | "n_invalid_calls" | "hit_iteration_cap" | "dropped_params">,
  Pick<Row, "forbidden_calls" | "n_refused_calls" | "server_restarts" | "call_digests" | "found_other_tools">,
  Pick<Row, "n_iters" | "n_tool_calls" | "latency_s" | "in_tokens" | "out_tokens" | "cost_usd" | "judge_cost_usd"> {
  tags: string[] | undefined;
  questionDigest: string;
  score: number | null;
  context_recall: number | null;
  n_replayed: number;
  /** The judge decides some of its checks. */
  hasVotes: boolean;
  calls: KnownCall[];
  /** With those that did not fit the tool's schema, though the server took them. */
  failedCalls: number;
  /** Why the answer failed, if it did. */
  failure: string | null;
  /** What the judge said of the dimension that it scored lowest, unless all have full marks. */
  weakest: { dimension: string; reason: string } | undefined;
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
    questionDigest: questionDigest(row),
    status: row.status,
    called_any_tool: row.called_any_tool,
    n_iters: row.n_iters,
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
    context_recall: row.context_recall ?? null,
    n_replayed: row.n_replayed ?? 0,
    hasVotes: [row, ...row.turns ?? []].some(({ checks }) => checks.some((check) => "by_judge" in check)),
    calls: callsOf(row),
    failedCalls: row.calls?.filter(({ outcome }) => outcome !== "ok").length ?? row.n_tool_errors,
    failure: failureOf(row),
    weakest: weakestOf(row),
    judgeDroppedTemperature: row.judge_dropped_params?.includes("temperature") ?? false,
    spend: (row.cost_usd ?? 0) + (row.judge_cost_usd ?? 0) + row.earlier_cost_usd,
    spendKnown: !row.has_unknown_spend && (row.cost_usd !== null || row.n_iters === 0) &&
      (row.judge_cost_usd !== null || row.judge_replies.length === 0),
    problem: problem ? clip(problem, REASON_LENGTH) : null,
  };
}

/** A question that differs in any of these is a changed case. Runs files store it, so it must never change. */
export function questionDigest(
  { question, expectation, checks_digest }: Pick<Row, "question" | "expectation" | "checks_digest">,
): string {
  return digestOf([question, expectation, checks_digest]);
}

function failureOf(row: Row): string | null {
  if (row.status === "infra_error") return null;
  const forbidden = row.forbidden_calls ?? [];
  if (row.status === "ok" && row.passed !== false && forbidden.length === 0) return null;
  const failedChecks = row.checks.filter(({ passed }) => passed === false).map(({ type, reason }) =>
    reason ?? `${type} failed`
  );
  const reasons = [
    ...forbidden.length > 0 ? [`called the forbidden ${forbidden.join(", ")}`] : [],
    ...row.status === "model_error" ? [row.errors.at(-1) ?? "the model gave no answer"] : [],
    // A missed call is the usual cause of a failed check, and a narrow table shows only the start.
    ...row.expected_calls?.passed === false ? [callsReason(row.expected_calls)] : [],
    ...row.status === "model_error" ? [] : failedChecks,
  ];
  return clip(reasons.map((text) => text.replace(/\.$/, "")).join("; ") || "its checks failed", REASON_LENGTH);
}

/** The first miss names the tool and the field, which the summary does not. */
function callsReason({ steps, summary }: NonNullable<Row["expected_calls"]>): string {
  // A row's schema does not check the steps.
  const miss = Array.isArray(steps) ? steps.find((step) => step?.passed === false)?.reasons?.[0] : undefined;
  return typeof miss === "string" ? miss : summary;
}

function weakestOf({ scores, judge_reasons }: Row): RowSummary["weakest"] {
  const marked = Object.entries(judge_reasons).filter(([name]) => (scores[name] ?? SCALE.highest) < SCALE.highest);
  const [lowest] = marked.sort(([a], [b]) => scores[a]! - scores[b]!);
  return lowest && { dimension: lowest[0], reason: clip(lowest[1], REASON_LENGTH) };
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
