import { clip } from "../../base/text.ts";
import { isFilled } from "../../base/values.ts";
import type { Case } from "../../cases/case.ts";
import { CHECK_TYPES } from "../../cases/checks/table.ts";
import { checksDigest } from "../../cases/digests.ts";
import { tagsOf } from "../../input/tags.ts";
import { singleSpaced } from "../../matching/text.ts";
import { hasOnlyNotChecks } from "../../scorers/text.ts";
import { mean } from "../../stats/basics.ts";
import { digestOf } from "../../stats/digest.ts";
import { spendOf } from "../../trials/exchanges.ts";
import { SCALE } from "../../trials/trial.ts";
import { callsOf, type KnownCall } from "./call_records.ts";
import type { Plan } from "./plan.ts";
import { isReviewable } from "./reviews.ts";
import { type KeptRow, overallScore, type Row, type TaskId } from "./row.ts";

const REASON_LENGTH = 300;
const TOOL_ERROR_LENGTH = 120;

/** What a summary needs of a row. It has none of the long text, so memory does not grow with transcripts. */
export interface RowSummary extends
  TaskId,
  Pick<
    Row,
    "served_model" | "category" | "status" | "judging" | "scores" | "passed" | "question_index"
  >,
  Pick<
    Row,
    "question" | "expectation" | "definition" | "metrics" | "found_by" | "tool_wordings" | "asked_again" | "as_baseline"
  >,
  Pick<Row, "called_any_tool" | "n_tool_errors" | "n_invalid_calls" | "hit_iteration_cap" | "dropped_params">,
  Pick<Row, "forbidden_calls" | "n_refused_calls" | "call_digests" | "found_other_tools">,
  Pick<Row, "judge_doubt" | "reviewed_pass" | "first_token_s" | "baseline_digest">,
  Pick<Row, "n_iters" | "n_tool_calls" | "latency_s" | "in_tokens" | "out_tokens" | "cost_usd" | "judge_cost_usd"> {
  tags: string[] | undefined;
  /** Its score on calls, and for each type of check whether all passed. */
  checkScores: Record<string, number>;
  /** Whether the target says which calls it made, and whether it gave passages. */
  hasCalls: boolean;
  hasPassages: boolean;
  foundNothing: boolean;
  context_chars: number | null;
  /** A fingerprint of the answer, if the question only says what must not be said. */
  unguardedAnswer: string | undefined;
  questionDigest: string;
  score: number | null;
  context_recall: number | null;
  n_replayed: number;
  server_restarts: number;
  /** The judge decides some of its checks. */
  hasVotes: boolean;
  isReviewable: boolean;
  calls: KnownCall[];
  /** With those that did not fit the tool's schema, though the server took them. */
  failedCalls: number;
  /** Why the answer failed, if it did. */
  failure: string | null;
  /** The scorers that failed it, if nothing else did. */
  failedScorers: string[] | undefined;
  /** What the judge said of the dimension that it scored lowest, unless all have full marks. */
  weakest: { dimension: string; reason: string } | undefined;
  judgeDroppedTemperature: boolean;
  /** Everything known to have been paid for the task, and whether that is all of it. */
  spend: number;
  spendKnown: boolean;
  /** Why the row is not finished or not judged. */
  problem: string | null;
}

/** A row, or one of its turns. */
type Part = Pick<KeptRow, "checks" | "expected_calls">;

/** Written out, because an object filled in by a loop takes several times the memory. */
export function summariseRow(row: KeptRow): RowSummary {
  const problem = row.status === "infra_error" ? row.errors.at(-1) : row.judge_error;
  const calls = callsOf(row);
  const { spend, spendKnown } = spendOf(row);
  const parts: Part[] = row.turns ? [row, ...row.turns] : [row];
  const hasVotes = parts.some(({ checks }) => checks.some((check) => "by_judge" in check));
  const isUnguarded = row.status === "ok" && !row.expected_calls?.matched && hasOnlyNotChecks(row.checks);
  return {
    profile: row.profile,
    model: row.model,
    served_model: row.served_model,
    qid: row.qid,
    repeat: row.repeat,
    category: row.category,
    tags: tagsOf(row),
    questionDigest: questionDigest(row, row.checks_digest),
    question: row.question,
    expectation: row.expectation,
    definition: row.definition,
    metrics: row.metrics,
    checkScores: checkScoresOf(row, parts),
    found_by: row.found_by,
    tool_wordings: row.tool_wordings,
    asked_again: row.asked_again,
    as_baseline: row.as_baseline,
    baseline_digest: row.baseline_digest,
    hasCalls: row.trace !== undefined || row.calls !== undefined || (row.definition === undefined && row.n_iters > 0),
    hasPassages: row.retrieved !== undefined && (row.retrieved.length > 0 || row.trace === undefined),
    foundNothing: row.retrieved?.length === 0 && row.trace === undefined,
    context_chars: contextSize(row, calls),
    unguardedAnswer: isUnguarded ? digestOf(row.answer) : undefined,
    status: row.status,
    called_any_tool: row.called_any_tool,
    n_iters: row.n_iters,
    n_tool_calls: row.n_tool_calls,
    n_tool_errors: row.n_tool_errors,
    n_invalid_calls: row.n_invalid_calls,
    n_refused_calls: row.n_refused_calls,
    forbidden_calls: row.forbidden_calls,
    server_restarts: row.server_restarts ?? 0,
    call_digests: row.call_digests,
    found_other_tools: row.found_other_tools,
    hit_iteration_cap: row.hit_iteration_cap,
    dropped_params: row.dropped_params,
    latency_s: row.latency_s,
    first_token_s: row.first_token_s,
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
    hasVotes,
    isReviewable: hasVotes && isReviewable(row),
    judge_doubt: row.judge_doubt,
    reviewed_pass: row.reviewed_pass,
    calls,
    failedCalls: row.calls?.filter(({ outcome }) => outcome !== "ok").length ?? row.n_tool_errors,
    failure: failureOf(row),
    failedScorers: row.passed === false ? failedScorersOf(row) : undefined,
    weakest: isFilled(row.judge_reasons) ? weakestOf(row) : undefined,
    judgeDroppedTemperature: row.judge_dropped_params?.includes("temperature") ?? false,
    spend,
    spendKnown,
    problem: problem ? clip(problem, REASON_LENGTH) : null,
  };
}

function checkScoresOf({ definition }: KeptRow, parts: readonly Part[]): RowSummary["checkScores"] {
  const scores: RowSummary["checkScores"] = {};
  const callScores: number[] = [];
  parts.forEach(({ checks, expected_calls }, at) => {
    for (const { type, passed, by_scorer } of checks) {
      const name = type.startsWith("not ") ? type.slice("not ".length) : type;
      if (passed === null || by_scorer || !CHECK_TYPES.has(name)) continue;
      scores[name] = Math.min(scores[name] ?? 1, Number(passed));
    }
    // Keeping to a ban matches no call.
    const isOnlyLimited = definition && !(at === 0 ? definition : definition.turns?.[at - 1])?.expected_calls;
    if (expected_calls?.score !== undefined && !isOnlyLimited) callScores.push(expected_calls.score);
  });
  if (callScores.length > 0) scores.tool_calls = mean(callScores);
  return scores;
}

/** The characters of the passages, or else of the tool results. */
function contextSize({ retrieved, trace, calls: timed }: KeptRow, calls: readonly KnownCall[]): number | null {
  const sizes = retrieved?.map(({ text }) => text?.length) ?? trace?.map(({ result }) => result?.length) ??
    (timed || calls.length > 0 ? calls.map(({ size }) => size) : [undefined]);
  return sizes.includes(undefined) ? null : (sizes as number[]).reduce((sum, size) => sum + size, 0);
}

/** A question that differs in any of these is a changed case. Runs files store it, so it must never change. */
function questionDigest({ question, expectation }: Case | KeptRow, ofChecks: string): string {
  return digestOf([question, expectation ?? null, ofChecks]);
}

export function digestOfQuestion(asked: Case): string {
  return questionDigest(asked, checksDigest(asked));
}

function failedScorersOf({ status, checks, expected_calls }: KeptRow): string[] | undefined {
  const failed = checks.filter(({ passed }) => !passed);
  const isAll = status === "ok" && expected_calls?.passed !== false && failed.every(({ by_scorer }) => by_scorer);
  return isAll ? failed.map(({ type }) => type) : undefined;
}

function failureOf(row: KeptRow): string | null {
  if (row.status === "infra_error") return null;
  const forbidden = row.forbidden_calls ?? [];
  if (row.status === "ok" && row.passed !== false && forbidden.length === 0) return null;
  const failedChecks = row.checks.filter(({ passed }) => passed === false)
    .map(({ type, reason }) => reason ?? `${type} failed`);
  const reasons = [
    ...forbidden.length > 0 ? [`called the forbidden ${forbidden.join(", ")}`] : [],
    ...row.status === "model_error" ? [row.errors.at(-1) ?? "the model gave no answer"] : [],
    // A missed call is the usual cause of a failed check, and a narrow table shows only the start.
    ...row.expected_calls?.passed === false ? [callsReason(row.expected_calls)] : [],
    ...toolError(row),
    ...row.status === "model_error" ? [] : new Set(failedChecks),
  ];
  return clip(reasons.map((text) => text.replace(/\.$/, "")).join("; ") || "its checks failed", REASON_LENGTH);
}

/** The first call that ended in an error, which may be why the answer is wrong. */
function toolError({ trace, errors, n_tool_errors }: KeptRow): string[] {
  const traced = trace?.find(({ error }) => error);
  // A model's first errors are those of its failed calls, each after its tool's name.
  const text = traced ? [traced.tool, traced.result].filter(Boolean).join(": ") : n_tool_errors > 0 && errors[0];
  return text ? [`error from ${clip(singleSpaced(text), TOOL_ERROR_LENGTH)}`] : [];
}

/** The first miss names the tool and the field, which the summary does not. */
function callsReason({ steps, summary }: NonNullable<Row["expected_calls"]>): string {
  // A row's schema does not check the steps.
  const miss = Array.isArray(steps) ? steps.find((step) => step?.passed === false)?.reasons?.[0] : undefined;
  return typeof miss === "string" ? miss : summary;
}

function weakestOf({ scores, judge_reasons }: KeptRow): RowSummary["weakest"] {
  const marked = Object.entries(judge_reasons).filter(([name]) => (scores[name] ?? SCALE.highest) < SCALE.highest);
  const [lowest] = marked.sort(([a], [b]) => scores[a]! - scores[b]!);
  return lowest && { dimension: lowest[0], reason: clip(lowest[1], REASON_LENGTH) };
}

export type Read = (row: RowSummary) => number | boolean | null;

/** A sum, or a count of the rows for which `read` is true. */
export function totalOver(rows: readonly RowSummary[], read: Read): number {
  return rows.reduce((sum, row) => sum + Number(read(row)), 0);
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
