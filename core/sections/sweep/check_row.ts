import { InputError } from "../../base/error.ts";
import { isRecord } from "../../base/values.ts";
import type { Plan } from "./plan.ts";
import { JUDGINGS, type Row, SCALE, STATUSES } from "./row.ts";

// Zod would do this, but the page checks dropped files too and must stay small.
type Test = (value: unknown) => boolean;

/** A damaged plan must not make a reader count for ever. */
export const MOST_TASKS = 10_000_000;

const text: Test = (value) => typeof value === "string";
const flag: Test = (value) => typeof value === "boolean";
const amount: Test = (value) => Number.isFinite(value) && value as number >= 0;
const whole = (low: number, high = MOST_TASKS): Test => (value) =>
  Number.isInteger(value) && value as number >= low && value as number <= high;
const oneOf = (choices: readonly unknown[]): Test => (value) => choices.includes(value);
const orNull = (test: Test): Test => (value) => value === null || test(value);
const listOf = (test: Test): Test => (value) => Array.isArray(value) && value.every(test);
const valuesOf = (test: Test): Test => (value) => isRecord(value) && Object.values(value).every(test);
const shape = (fields: Record<string, Test>): Test => (value) =>
  isRecord(value) && Object.entries(fields).every(([name, test]) => test(value[name]));

const toolCalls = listOf(shape({ function: shape({ name: text, arguments: text }) }));
const message = shape({ role: text, content: text, tool_calls: (calls) => calls === undefined || toolCalls(calls) });

const FIELDS: [string, Test][] = Object.entries(
  {
    profile: text,
    model: text,
    model_id: text,
    served_model: orNull(text),
    qid: text,
    repeat: whole(1),
    category: orNull(text),
    question: text,
    expectation: orNull(text),
    answer: orNull(text),
    status: oneOf(STATUSES),
    called_any_tool: flag,
    n_tool_calls: amount,
    n_tool_errors: amount,
    n_invalid_calls: amount,
    tools_used: listOf(text),
    n_iters: amount,
    hit_iteration_cap: flag,
    dropped_params: listOf(text),
    latency_s: amount,
    in_tokens: orNull(amount),
    out_tokens: orNull(amount),
    cost_usd: orNull(amount),
    judge_cost_usd: orNull(amount),
    earlier_cost_usd: amount,
    errors: listOf(text),
    scores: valuesOf(orNull(whole(SCALE.lowest, SCALE.highest))),
    judging: oneOf(JUDGINGS),
    judge_reasons: valuesOf(text),
    judge_replies: listOf(text),
    judge_dropped_params: (names) => names === undefined || listOf(text)(names),
    judge_error: orNull(text),
    passed: orNull(flag),
    checks: listOf(shape({ type: text, passed: flag })),
    expected_calls: orNull(shape({ passed: flag, summary: text })),
    transcript: orNull(listOf(message)),
    question_index: whole(0),
    checks_digest: text,
    sweep: shape({
      profiles: listOf(shape({ name: text, questions: whole(1), dimensions: listOf(text), checked: flag })),
      models: listOf(shape({ label: text, id: text })),
      repeats: whole(1),
      judge: orNull(text),
      gates: listOf(shape({ metric: text, threshold: amount })),
      shard: orNull(shape({ index: whole(1), count: whole(1) })),
      selection: isRecord,
    }),
  } satisfies Record<Exclude<keyof Row, "formatVersion">, Test>,
);

/** A parsed line as a row, or an error that names `place`. */
export function checkRow(value: unknown, place: string): Row {
  if (!isRecord(value) || !("qid" in value) || typeof value.formatVersion !== "number") {
    throw new InputError(`${place}: not a row of a sweep. Name a runs_*.jsonl file that evalsmith sweep wrote.`);
  }
  if (value.formatVersion !== 1) {
    throw new InputError(`${place}: format version ${value.formatVersion} is from a later release. Upgrade evalsmith.`);
  }
  const row = value as unknown as Row;
  const field = FIELDS.find(([name, test]) => !test(value[name]))?.[0] ?? fieldOutsidePlan(row, row.sweep);
  if (field) {
    throw new InputError(`${place}: "${field}" is missing or damaged. Restore the line, or delete it and resume.`);
  }
  return row;
}

function fieldOutsidePlan(row: Row, plan: Plan): keyof Row | undefined {
  const profile = plan.profiles.find(({ name }) => name === row.profile);
  if (!profile) return "profile";
  if (!plan.models.some(({ label }) => label === row.model)) return "model";
  if (row.repeat > plan.repeats) return "repeat";
  if (row.question_index >= profile.questions) return "question_index";
  const scored = Object.keys(row.scores);
  if (scored.length !== profile.dimensions.length || scored.some((name) => !profile.dimensions.includes(name))) {
    return "scores";
  }
}
