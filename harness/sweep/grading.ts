import { answerOf } from "../../core/base/thinking.ts";
import { argumentsOf, type Call } from "../../core/sections/agent/call.ts";
import { checkCalls } from "../../core/sections/agent/check.ts";
import { globTest } from "../../core/sections/agent/names.ts";
import { mapGuarded } from "../../core/matching/guard.ts";
import type { Plan } from "../../core/sections/sweep/plan.ts";
import { type Message, type Row, SCALE } from "../../core/sections/sweep/row.ts";
import type { Question } from "./questions.ts";

export type Checked = Pick<Row, "passed" | "checks" | "expected_calls" | "checks_digest">;

export type Judged = Pick<
  Row,
  "scores" | "judging" | "judge_reasons" | "judge_replies" | "judge_error" | "judge_cost_usd" | "judge_dropped_params"
>;

export const UNCHECKED: Checked = {
  passed: null,
  checks: [],
  expected_calls: null,
  checks_digest: "",
};

/** Runs a question's checks and expected calls, which cost nothing. Throws `InputError` for a runaway regex. */
export async function checked(
  question: Question,
  row: Pick<Row, "status" | "answer" | "transcript">,
): Promise<Checked> {
  const { checks, calls, checksDigest: checks_digest } = question;
  if (row.status === "infra_error" || (checks.length === 0 && !calls)) return { ...UNCHECKED, checks_digest };
  const [result] = await mapGuarded([row], ({ status, answer, transcript }) => ({
    checks: checks.map(({ type, checker }) => {
      const [reason] = status === "ok" ? checker(finalAnswer(answer)) : ["the model gave no answer"];
      return { type, passed: reason === undefined, reason };
    }),
    expected_calls: calls ? checkCalls(callsIn(transcript ?? []), calls.expectations, calls.settings) : null,
  }));
  const passed = row.status === "ok" && result.checks.every((check) => check.passed) &&
    result.expected_calls?.passed !== false;
  return { passed, ...result, checks_digest };
}

/** Earlier releases stored an answer with its reasoning. */
export function finalAnswer(answer: Row["answer"]): string {
  return answerOf(answer ?? "") ?? "";
}

/** An outage does not undo a forbidden call, so those in an `infra_error` or in an `earlier` attempt count too. */
export function forbiddenCalls({ calls }: Question, row: Row, earlier: Row | undefined): Row["forbidden_calls"] {
  if (!calls || calls.settings.forbid.length === 0) return undefined;
  const made = (row.expected_calls?.calls ?? callsIn(row.transcript ?? [])).map(({ tool }) => tool);
  return [...new Set([...made, ...earlier?.forbidden_calls ?? []])].filter(globTest(calls.settings.forbid));
}

function callsIn(transcript: readonly Message[]): Call[] {
  // Each call is followed by its result, in order. Ids repeat between turns.
  const errors = transcript.flatMap((message) => message.role === "tool" ? [message.is_error] : []);
  return transcript.filter((message) => message.role === "assistant")
    .flatMap(({ tool_calls = [] }, turn) => tool_calls.map(({ function: call }) => ({ call, turn })))
    .map(({ call, turn }, index) => ({ tool: call.name, ...argumentsOf(call.arguments), turn, error: errors[index] }));
}

/** A row's marks before any judge has seen it. A model that gave no answer needs no judge. */
export function unjudged({ profile, status }: Pick<Row, "profile" | "status">, plan: Plan): Judged {
  const { dimensions } = plan.profiles.find(({ name }) => name === profile)!;
  const isJudged = plan.judge !== null && dimensions.length > 0 && status !== "infra_error";
  const score = isJudged && status === "model_error" ? SCALE.lowest : null;
  return {
    judge_cost_usd: null,
    scores: Object.fromEntries(dimensions.map((name) => [name, score])),
    judging: !isJudged ? "off" : status === "ok" ? "pending" : "done",
    judge_reasons: {},
    judge_replies: [],
    judge_error: null,
    judge_dropped_params: undefined,
  };
}
