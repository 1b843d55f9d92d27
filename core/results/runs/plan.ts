import * as z from "zod";
import { InputError, quote } from "../../base/error.ts";
import { dropGate, fixedGate, type GateTarget } from "../../scores/gates/settings.ts";

/** Bounds the loops over a damaged plan. */
export const MOST_TASKS = 10_000_000;

export const position = z.int().min(1).max(MOST_TASKS);

const plannedProfile = z.object({
  name: z.string(),
  questions: position,
  dimensions: z.array(z.string()),
  /** Whether any question has checks or expected calls. */
  checked: z.boolean(),
  /** Present when any question has snippets or relevant ids. */
  has_snippets: z.boolean().optional(),
  /** The types of check, the retrieval metrics and the scorers that its rows have. */
  metrics: z.array(z.string()).optional(),
  /** The digest of each scorer's command. */
  commands: z.record(z.string(), z.string()).optional(),
  /** A suite's `docId` and `docText`. */
  hit_fields: z.record(z.string(), z.string().optional()).optional(),
  prompt_digest: z.string(),
  questions_digest: z.string(),
  rubric_digest: z.string(),
});

const plannedTool = z.object({
  name: z.string(),
  /** Of its definition as JSON, in characters. */
  size: z.number().min(0),
  description_digest: z.string(),
  schema_digest: z.string(),
});

const plannedModel = z.object({
  label: z.string(),
  id: z.string(),
  digest: z.string(),
  /** These three are present when the model has its own server, and then replace the plan's. */
  tools: z.array(plannedTool).optional(),
  tools_digest: z.string().optional(),
  instructions_digest: z.string().optional(),
});

/** `index` counts from 1. */
const shard = z.object({ index: position, count: position });

const selection = z.object({
  profiles: z.array(z.string()),
  limit_models: z.number(),
  limit_questions: z.number(),
  repeats: z.number(),
  no_judge: z.boolean(),
  /** The file was made by `--rejudge`. */
  rejudge: z.boolean(),
}).partial();

/**
 * What a sweep set out to do. Every row carries it, so that any runs file can be reported on and resumed by itself.
 * The digests tell whether two rows were produced alike.
 */
export const planSchema = z.object({
  /** The name of the suite whose cases these are. A sweep has none. */
  suite: z.string().optional(),
  /** Present when that suite has other sections too, which rows say nothing of. */
  other_sections: z.array(z.string()).optional(),
  profiles: z.array(plannedProfile),
  models: z.array(plannedModel),
  repeats: position,
  /** The judge's model id, or null when answers are not judged. */
  judge: z.string().nullable(),
  gates: z.array(fixedGate),
  drop_gates: z.array(dropGate).optional(),
  accept_changes: z.boolean().optional(),
  /** How far below the best a cheaper model may be and still be recommended. Default: a tenth of the scale. */
  margin: z.number().positive().optional(),
  shard: shard.nullable(),
  /** The flags that narrowed the config, which a resume inherits. */
  selection,
  run_digest: z.string(),
  tools_digest: z.string(),
  /** The tools on offer as the sweep began. Absent when every model has its own server. */
  tools: z.array(plannedTool).optional(),
  /** Present when the server's instructions were part of the system prompt. */
  instructions_digest: z.string().optional(),
  isolate: z.enum(["task", "none"]).optional(),
  /** Present when it is not the default. */
  max_calls_per_turn: z.int().min(1).optional(),
  /** `--max-cost`, which a resume inherits. */
  max_cost: z.number().positive().optional(),
  commit: z.string().optional(),
  /** Of the targets that are files, so that a resume notices other outputs. Each shard may have its own. */
  outputs_digest: z.string().optional(),
});

export type Plan = z.infer<typeof planSchema>;
export type PlannedProfile = z.infer<typeof plannedProfile>;
export type PlannedTool = z.infer<typeof plannedTool>;
export type Shard = z.infer<typeof shard>;
export type Selection = z.infer<typeof selection>;

export function gatesIn({ gates, drop_gates = [] }: Plan): GateTarget[] {
  return [...gates, ...drop_gates];
}

/** The positions of a profile's questions in a shard. Questions are dealt out whole, so each shard compares models. */
export function questionsIn(
  profiles: readonly { questions: number }[],
  profile: number,
  shard: Shard | null,
): number[] {
  const before = profiles.slice(0, profile).reduce((sum, { questions }) => sum + questions, 0);
  const positions: number[] = [];
  for (let index = 0; index < profiles[profile].questions; index++) {
    if (!shard || (before + index) % shard.count === shard.index - 1) positions.push(index);
  }
  return positions;
}

/** 0/n is another name for n/n, so that a job index which counts from 0 covers every shard as well. */
export function shardOf(text: string): Shard {
  const [index, count] = /^(\d{1,7})\/(\d{1,7})$/.exec(text)?.slice(1).map(Number) ?? [0, 0];
  if (count === 0 || index > count) {
    throw new InputError(`--shard ${quote(text)}: write i/n with i from 1 to n, as in 2/4.`);
  }
  return { index: index || count, count };
}
