import { callsOf } from "../../../results/runs/call_records.ts";
import type { Row } from "../../../results/runs/row.ts";
import type { TimedCall } from "../../../trials/trial.ts";
import { traceTexts } from "../suite/trace.tsx";

/** One line of the grid. */
export interface Question {
  /** Any of its rows, for what they share. */
  first: Row;
  /** By model, in the order of the repeats. */
  rows: Map<string, Row[]>;
}

export const NO_CATEGORY = "(no category)";
export const CHECKS_FAILED = "checks failed";
export const NO_TOOL = "no tool called";
export const CALL_FAILED = "a call failed";
export const SNIPPET_MISSED = "a snippet never returned";

/** What a failed call is marked with. */
export const OUTCOMES: Partial<Record<TimedCall["outcome"], string>> = {
  server_error: "server error",
  invalid_arguments: "invalid arguments",
  unknown_tool: "no such tool",
};

export const STATUS_FILTERS: Record<string, (row: Row) => boolean> = {
  "ok": ({ status }) => status === "ok",
  "model error": ({ status }) => status === "model_error",
  "infra error": ({ status }) => status === "infra_error",
  [CHECKS_FAILED]: ({ passed }) => passed === false,
  "forbidden call": madeForbiddenCall,
  "not judged": ({ judging }) => judging === "pending" || judging === "unusable",
  [NO_TOOL]: ({ status, called_any_tool }) => status === "ok" && !called_any_tool,
  [CALL_FAILED]: (row) => failedTools(row).length > 0,
  [SNIPPET_MISSED]: ({ context_recall }) => (context_recall ?? 1) < 1,
  "a turn failed": ({ turns = [] }) => turns.some(({ passed }) => passed === false),
  "wrong end state": ({ verify = [] }) => verify.some(({ passed }) => !passed),
  "replayed": ({ n_replayed = 0 }) => n_replayed > 0,
  "hit the iteration cap": ({ hit_iteration_cap }) => hit_iteration_cap,
};

export function madeForbiddenCall(row: Row): boolean {
  return Boolean((row.forbidden_calls ?? row.expected_calls?.forbidden)?.length);
}

/** What went wrong with an answer, if anything did. */
export function faultOf(row: Row): string | undefined {
  return ["forbidden call", "infra error", "model error", CHECKS_FAILED].find((status) => STATUS_FILTERS[status](row));
}

export function failedTools(row: Row): string[] {
  return callsOf(row).filter(({ outcome }) => outcome !== "ok").map(({ tool }) => tool);
}

/** The rows come in plan order. */
export function questionsOf(rows: readonly Row[]): Question[] {
  return [...Map.groupBy(rows, ({ profile, question_index }) => `${question_index} ${profile}`).values()]
    .map((members) => ({ first: members[0], rows: Map.groupBy(members, ({ model }) => model) }));
}

export function pathOf({ profile, qid, model, repeat }: Row): string[] {
  return [profile, qid, model, String(repeat)];
}

/** The repeat that a cell opens: of those that match the filters, one that failed. */
export function tellingRepeat(repeats: readonly Row[], isMatch: (row: Row) => boolean): Row {
  const candidates = repeats.some(isMatch) ? repeats.filter(isMatch) : repeats;
  return candidates.find(faultOf) ?? candidates[0];
}

/** The row that an address names. With no repeat or no model, it is the most telling of those that are left. */
export function rowAt(questions: readonly Question[], path: readonly string[]): [Question, Row] | undefined {
  const question = questions.find(({ first }) => first.profile === path[0] && first.qid === path[1]);
  const named = [...question?.rows.values() ?? []].flat()
    .filter((row) => path.every((part, index) => part === pathOf(row)[index]));
  return named.length > 0 ? [question!, tellingRepeat(named, () => true)] : undefined;
}

/** All the text that an open answer shows. */
export function textsOf(row: Row): (string | null | undefined)[] {
  const texts: (string | null | undefined)[] = [
    row.question,
    row.answer,
    row.expectation,
    row.category,
    row.model,
    row.judge_error,
    ...row.errors,
  ];
  texts.push(...row.tools_used, ...Object.values(row.judge_reasons));
  for (const part of [row, ...row.turns ?? []]) {
    texts.push(...part.checks.map(({ reason }) => reason));
    if (part.expected_calls) texts.push(...traceTexts(part.expected_calls));
  }
  for (const { question, answer } of row.turns ?? []) texts.push(question, answer);
  for (const { tool, args, reasons, result } of row.verify ?? []) {
    texts.push(tool, JSON.stringify(args), ...reasons, result?.text);
  }
  for (const { text } of row.snippets ?? []) texts.push(text);
  for (const { outcome } of row.calls ?? []) texts.push(OUTCOMES[outcome]);
  if (row.n_replayed) texts.push("replayed from a recording");
  for (const message of row.transcript ?? []) {
    texts.push(message.content);
    if (message.role === "assistant") texts.push(...message.tool_calls?.map((call) => call.function.arguments) ?? []);
  }
  return texts;
}
