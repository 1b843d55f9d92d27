import * as z from "zod";
import type { Case } from "../../cases/case.ts";
import { checksDigest } from "../../cases/digests.ts";
import { storedDefinition } from "../../cases/schema.ts";
import { mean } from "../../stats/basics.ts";
import { type Trial, trialSchema } from "../../trials/trial.ts";
import { type Plan, position } from "./plan.ts";

const text = z.string();

/** Users store these: a change that an older row would not satisfy needs a new version. */
export const rowSchema = z.object({
  formatVersion: z.literal(1),
  profile: text,
  /** The label. */
  model: text,
  model_id: text,
  qid: text,
  /** From 1. */
  repeat: position,
  category: text.nullable(),
  /** Beside the category, which counts as a tag too. */
  tags: z.array(text).optional(),
  question: text,
  expectation: text.nullable(),
  ...trialSchema.shape,
  called_any_tool: z.boolean(),
  n_tool_calls: z.number().min(0),
  tools_used: z.array(text),
  /** The question's position in its profile, from 0. */
  question_index: z.int().min(0),
  checks_digest: text,
  /** What the question checked. Earlier releases stored only its digest. */
  definition: storedDefinition,
});

/** A row inside a suite's result, which holds the plan once. */
export type KeptRow = z.infer<typeof rowSchema>;
/** One line of a runs file. */
export type Row = KeptRow & { sweep: Plan };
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

/** Where a trial belongs in a plan. */
export interface Slot {
  profile: { name: string };
  target: { label: string; id: string };
  asked: Case;
  /** The case's position in its profile. */
  index: number;
  repeat: number;
}

const NOT_KEPT = { given: undefined, hasReplied: undefined, sweep: undefined };

/** A trial as a row. One that was read from a runs file keeps all that its line said, but for the plan. */
export function rowOf({ profile, target, asked, index, repeat }: Slot, trial: Trial): KeptRow {
  const calls = trial.calls ?? trial.trace ?? [];
  const defaults: Omit<KeptRow, "status" | "answer" | "errors"> = {
    formatVersion: 1,
    profile: profile.name,
    model: target.label,
    model_id: target.id,
    qid: asked.id,
    repeat,
    category: asked.category ?? null,
    tags: ownTags(asked),
    question: asked.question,
    expectation: asked.expectation ?? null,
    called_any_tool: calls.length > 0,
    n_tool_calls: calls.length,
    tools_used: [...new Set(calls.map(({ tool }) => tool))],
    question_index: index,
    checks_digest: checksDigest(asked),
    definition: asked.definition,
    // Defaults for the fields that a trial leaves out.
    served_model: null,
    n_tool_errors: 0,
    n_invalid_calls: 0,
    n_iters: 0,
    hit_iteration_cap: false,
    dropped_params: [],
    latency_s: null,
    in_tokens: null,
    out_tokens: null,
    cost_usd: null,
    judge_cost_usd: null,
    earlier_cost_usd: 0,
    scores: {},
    judging: "off",
    judge_reasons: {},
    judge_replies: [],
    judge_error: null,
    passed: null,
    checks: [],
    expected_calls: null,
    transcript: null,
  };
  return Object.assign(defaults, trial, NOT_KEPT);
}

export function ownTags({ tags, category }: Case): string[] | undefined {
  const own = tags?.filter((tag) => tag !== category);
  return own?.length ? own : undefined;
}
