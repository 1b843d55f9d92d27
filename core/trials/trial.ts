import * as z from "zod";
import { callRecord, type Outcome } from "./checked_calls.ts";
export const SCALE = { lowest: 1, highest: 5 } as const;

const text = z.string();

const amount = z.number().min(0);

const transcriptCall = z.object({ id: text, type: text, function: z.object({ name: text, arguments: text }) });

/** OpenAI's chat form, with the MCP server's own tool names. A tool's content is what the model saw. */
const message = z.discriminatedUnion("role", [
  z.object({ role: z.enum(["system", "user"]), content: text }),
  z.object({ role: z.literal("assistant"), content: text, tool_calls: z.array(transcriptCall).optional() }),
  z.object({ role: z.literal("tool"), tool_call_id: text, name: text, content: text, is_error: z.boolean() }),
]);

const timedCall = z.object({
  tool: text,
  seconds: amount,
  /** Of the result, in characters, before any cut. */
  size: amount,
  cut: z.boolean(),
  /** `invalid_arguments`: they were broken JSON, or did not fit the tool's own schema. */
  outcome: z.enum(["ok", "server_error", "invalid_arguments", "unknown_tool"]),
});

/** One that is `by_judge` or `by_scorer` has `passed` null until that has answered. */
const checkResults = z.array(z.object({
  type: text,
  passed: z.boolean().nullable(),
  reason: text.optional(),
  by_judge: z.boolean().optional(),
  by_scorer: z.boolean().optional(),
}));

/** What a target other than the tool loop reports beside an answer. The loop's transcript holds the same. */
const reported = {
  retrieved: z.array(z.object({ id: text.optional(), doc: text.optional(), text: text.optional() })).optional(),
  trace: z.array(callRecord.omit({ index: true, ignored: true }).extend({ result: text.optional() })).optional(),
};

/** Only what a summary reads is required: early rows have no `matchedIndex` in a missed step. */
const callsOutcome = z.looseObject({ passed: z.boolean(), summary: text }) as z.ZodType as z.ZodType<Outcome>;

const verified = z.object({
  tool: text,
  args: z.record(text, z.unknown()),
  passed: z.boolean(),
  reasons: z.array(text),
  /** Kept with the transcript, unless it is long, so that changed checks can be run on it. */
  result: z.object({ text, is_error: z.boolean() }).optional(),
});

const turn = z.object({
  question: text,
  /** Null when the conversation ended before the model answered it. */
  answer: text.nullable(),
  /** Null when the turn has nothing to check, or a check with no vote. */
  passed: z.boolean().nullable(),
  checks: checkResults,
  expected_calls: callsOutcome.nullable(),
  ...reported,
});

/** One answer of one target to one case, and its marks. The names are those of a runs file. Unknown is null, never 0. */
export const trialSchema = z.object({
  answer: text.nullable(),
  status: z.enum(["ok", "model_error", "infra_error"]),
  /** Who gave the last reply. */
  served_model: text.nullable(),
  /** Calls that failed, including those that named no real tool or had broken arguments. */
  n_tool_errors: amount,
  n_invalid_calls: amount,
  /** Replies from the model. */
  n_iters: amount,
  hit_iteration_cap: z.boolean(),
  /** Request fields that the model refused, such as `temperature`. */
  dropped_params: z.array(text),
  latency_s: amount.nullable(),
  /** The time to the first piece of a streamed answer. Of a conversation, that of its last turn. */
  first_token_s: amount.nullable().optional(),
  in_tokens: amount.nullable(),
  out_tokens: amount.nullable(),
  cost_usd: amount.nullable(),
  judge_cost_usd: amount.nullable(),
  /** The known cost of this task's earlier attempts, which failed. */
  earlier_cost_usd: amount,
  /** A request of this task, in any attempt, may have been billed without our learning how much. */
  has_unknown_spend: z.boolean().optional(),
  errors: z.array(text),
  scores: z.record(text, z.int().min(SCALE.lowest).max(SCALE.highest).nullable()),
  /** `pending`: the judge has yet to answer. `unusable`: it answered twice without valid scores. `off`: not asked. */
  judging: z.enum(["done", "pending", "unusable", "off"]),
  judge_reasons: z.record(text, text),
  judge_replies: z.array(text),
  /** Present once the judge has replied. */
  judge_dropped_params: z.array(text).optional(),
  /** Why the judging is pending or unusable. */
  judge_error: text.nullable(),
  /** Present when the judge failed the controls of some kinds, or a replay could not test it. */
  judge_doubt: z.object({ text, failed: z.array(text) }).optional(),
  /** What `passed` would be with a person's review in place of the judge's votes. */
  reviewed_pass: z.boolean().optional(),
  /** Whether the checks and expected calls all passed. Null with none, after an `infra_error`, or until a vote. */
  passed: z.boolean().nullable(),
  /** Each `verify` call and each checked turn is here too, as "verify TOOL" or "turn N". */
  checks: checkResults,
  expected_calls: callsOutcome.nullable(),
  /** The model's calls, in order. */
  calls: z.array(timedCall).optional(),
  /** What a good search would return, and whether the model saw it in a tool's result. */
  snippets: z.array(z.object({ text, found: z.boolean() })).optional(),
  /** The share of the snippets, or else of the relevant ids, that came. Null after an `infra_error`. */
  context_recall: z.number().min(0).max(1).nullable().optional(),
  /** The calls that checked the end state. They are not the model's. */
  verify: z.array(verified).optional(),
  turns: z.array(turn).optional(),
  /** An isolated task's folder, which recordings recognise in the transcript. */
  task_dir: text.optional(),
  /** The model's replies that came from an earlier run's recording. */
  n_replayed: amount.optional(),
  /** The forbidden tools called in any attempt. Present when a `forbid` was checked, and any then fails the sweep. */
  forbidden_calls: z.array(text).optional(),
  /** Calls that the server refused for not fitting the tool's schema. They count as errors too. */
  n_refused_calls: amount.optional(),
  /** Restarts of the MCP server that this task led to, over all its attempts. */
  server_restarts: amount.optional(),
  /** Calls in a shared session to tools that declare nothing, by which shared state is noticed. */
  call_digests: z.array(z.object({ tool: text, args: text, result: text })).optional(),
  /** The task began with other tools than the sweep did, in a shared session. */
  found_other_tools: z.boolean().optional(),
  /** The tools' descriptions and schemas, by the digests that the plan has. Only a first case's answer holds them. */
  tool_wordings: z.record(text, text).optional(),
  /** The answer was given during an outage that came to light later. This line replaces a finished one. */
  withdrawn: z.boolean().optional(),
  transcript: z.array(message).nullable(),
  ...reported,
  /** The tools whose results held a label. */
  found_by: z.array(text).optional(),
  /** Retrieval metrics and the user's scorers, and the scorers' reasons. */
  metrics: z.record(text, z.number()).optional(),
  reasons: z.record(text, text).optional(),
  /** The mean scores of the extra repeats of a case that seemed to regress, on the baseline's version of it. */
  asked_again: z.record(text, z.number()).optional(),
  /** Its scores on the baseline's version of a question that was edited, and that version's digest. */
  as_baseline: z.record(text, z.number()).optional(),
  baseline_digest: text.optional(),
});

type Whole = z.infer<typeof trialSchema>;

/** A target gives only the fields that it knows, and each scorer adds its own. */
export type Trial = Pick<Whole, "status" | "answer" | "errors"> & Partial<Whole> & {
  /** Neither is stored: the raw output line, and whether its trace held more than `[]`. */
  given?: Record<string, unknown>;
  hasReplied?: boolean;
};

export type Message = z.infer<typeof message>;
export type TimedCall = z.infer<typeof timedCall>;
export type CheckResult = Whole["checks"][number];
export type TrialTurn = z.infer<typeof turn>;
export type Verified = z.infer<typeof verified>;
