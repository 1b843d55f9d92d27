import { clip } from "../../core/base/text.ts";
import { answerOf } from "../../core/base/thinking.ts";
import type { Plan } from "../../core/sections/sweep/plan.ts";
import type { Row } from "../../core/sections/sweep/row.ts";
import { digestOf } from "../../core/stats/digest.ts";
import { UNCHECKED, uncheckedTurns, unjudged } from "./grading.ts";
import { isModelsFault } from "../control/outage.ts";
import type { Task } from "./planning.ts";
import { sumIfKnown } from "../spend/prices.ts";
import { refusesArguments } from "./tool_errors.ts";
import type { Conversation } from "./tool_loop.ts";

/** A conversation as a row, not yet checked or judged. `costs` has one for each reply. */
export function answerRow(task: Task, conversation: Conversation, costs: (number | null)[], plan: Plan): Row {
  const { id, question } = task;
  const { replies, calls, failure, breach, hitCap } = conversation;
  const last = replies.at(-1);
  const hasEnded = !failure && !breach;
  const answer = hasEnded ? answerOf(last!.text) ?? null : null;
  const status = failure && !isModelsFault(failure) ? "infra_error" : answer?.trim() ? "ok" : "model_error";
  const failed = calls.filter(({ isError }) => isError);
  const refused = failed.filter(({ isInvalid, text }) => !isInvalid && refusesArguments(text));
  // Two servers may well answer the same call differently.
  const { serverDigest } = task.model;
  const digests = calls.flatMap(({ tool, args, resultDigest: result }) =>
    result === undefined ? [] : [{ tool, args: digestOf(serverDigest ? [serverDigest, args] : args), result }]
  );
  const seconds = [...replies, ...calls].reduce((sum, { seconds }) => sum + seconds, 0);
  return {
    formatVersion: 1,
    profile: id.profile,
    model: id.model,
    model_id: task.model.id,
    served_model: last?.servedModel ?? null,
    qid: id.qid,
    repeat: id.repeat,
    category: question.category,
    tags: question.tags,
    question: question.question,
    expectation: question.expectation,
    answer,
    status,
    called_any_tool: calls.length > 0,
    n_tool_calls: calls.length,
    n_tool_errors: failed.length,
    n_invalid_calls: calls.filter(({ isInvalid }) => isInvalid).length,
    n_refused_calls: refused.length || undefined,
    call_digests: digests.length > 0 ? digests : undefined,
    calls: calls.map(({ tool, seconds, size, cut, outcome }) => ({
      tool,
      seconds: Math.round(seconds * 1e4) / 1e4,
      size,
      cut,
      outcome,
    })),
    tools_used: [...new Set(calls.map(({ tool }) => tool))],
    n_iters: replies.length,
    n_replayed: replies.filter(({ replayed }) => replayed).length || undefined,
    hit_iteration_cap: hitCap,
    dropped_params: [...new Set(replies.flatMap(({ dropped }) => dropped))],
    latency_s: Math.round(seconds * 1000) / 1000,
    in_tokens: sumIfKnown(replies.map(({ usage }) => usage.inTokens)),
    out_tokens: sumIfKnown(replies.map(({ usage }) => usage.outTokens)),
    cost_usd: sumIfKnown(costs),
    earlier_cost_usd: 0,
    errors: [
      ...failed.map(({ tool, text }) => `${tool}: ${clip(text, 200)}`),
      hasEnded && last!.cutShort && "the answer reached the output limit",
      hasEnded && status === "model_error" &&
      (answer === null ? "the reply ended inside its <think> block" : "the answer is empty"),
      breach,
      failure?.message,
    ].filter((error) => typeof error === "string"),
    ...unjudged({ profile: id.profile, status }, plan),
    ...UNCHECKED,
    turns: uncheckedTurns(
      question.turns?.map(({ question }, index) => ({ question, answer: conversation.answers[index] ?? null })),
    ),
    transcript: conversation.transcript,
    question_index: task.questionIndex,
    sweep: plan,
  };
}

/** A stored row as an `infra_error`, once it is known that its tools were down. What it cost is kept. */
export function withdrawnRow(row: Row, reason: string): Row {
  return {
    ...row,
    status: "infra_error",
    withdrawn: true,
    errors: [...row.errors, reason],
    earlier_cost_usd: row.earlier_cost_usd + (row.judge_cost_usd ?? 0),
    ...unjudged({ profile: row.profile, status: "infra_error" }, row.sweep),
    ...UNCHECKED,
    turns: uncheckedTurns(row.turns),
    verify: undefined,
    snippets: undefined,
    context_recall: row.context_recall === undefined ? undefined : null,
    checks_digest: row.checks_digest,
  };
}
