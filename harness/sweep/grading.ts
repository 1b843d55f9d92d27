import { answerOf } from "../../core/base/thinking.ts";
import { checkCalls } from "../../core/sections/agent/check.ts";
import { globTest } from "../../core/sections/agent/names.ts";
import { mapGuarded } from "../../core/matching/guard.ts";
import { checkerOf, nameOf } from "../../core/sections/prompts/checks/list.ts";
import type { Plan } from "../../core/sections/sweep/plan.ts";
import { type Message, type Row, SCALE } from "../../core/sections/sweep/row.ts";
import type { Demands } from "./demands.ts";
import { beforeVote } from "./model_checks.ts";
import { asCheck, type Check, NO_ANSWER, settled, type Turn, turnCheck } from "./outcome.ts";
import { hasChecks, type Question } from "./questions.ts";
import { recallOf } from "./snippets.ts";
import { byTurn, callsIn } from "./transcript.ts";
import { checkVerified } from "./verify.ts";

type Met = Pick<Row, "passed" | "checks" | "expected_calls">;
type Answered = Pick<Row, "status" | "answer" | "transcript" | "turns" | "verify">;

export type Checked = Met & Pick<Row, "checks_digest" | "turns" | "verify" | "snippets" | "context_recall">;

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

/** Runs all of a question's checks that cost nothing. Throws `InputError` for a runaway regex. */
export function checked(question: Question, row: Answered): Checked {
  const always = { ...recallOf(question.snippets, row), checks_digest: question.checksDigest };
  if (row.status === "infra_error" || !hasChecks(question)) {
    return { ...UNCHECKED, ...always, verify: undefined, turns: uncheckedTurns(row.turns) };
  }
  const [result] = mapGuarded([row], () => checkAll(question, row));
  return { ...result, ...always };
}

export function uncheckedTurns(turns: Pick<Turn, "question" | "answer">[] | undefined): Row["turns"] {
  return turns?.map(({ question, answer }) => ({ question, answer, passed: null, checks: [], expected_calls: null }));
}

function checkAll(question: Question, row: Answered): Met & Pick<Row, "turns" | "verify"> {
  const transcript = row.transcript ?? [];
  const whole = checkDemands(question, row.status === "ok" ? finalAnswer(row.answer) : null, transcript, transcript);
  const messages = byTurn(transcript);
  const turns = question.turns?.map((turn, index): Turn => {
    const { answer } = row.turns![index];
    const found = checkDemands(turn, answer, messages[index] ?? [], messages.slice(0, index + 1).flat());
    return { question: turn.question, answer, passed: null, ...found };
  });
  const verify = question.verify?.map((one, index) => checkVerified(one, row.verify?.[index]?.result));
  const checks = [
    ...whole.checks,
    ...(turns ?? []).flatMap((turn, index) => turnCheck(turn, index) ?? []),
    ...(verify ?? []).map(({ tool, reasons }) => asCheck(`verify ${tool}`, reasons)),
  ];
  return { ...whole, ...settled({ ...whole, status: row.status, checks, turns }), verify };
}

/** `messages` are those whose calls are checked, and `earlier` all that led to the answer. */
function checkDemands(
  { checks: wanted, calls }: Demands,
  answer: string | null,
  messages: readonly Message[],
  earlier: readonly Message[],
): Omit<Met, "passed"> {
  const checks = wanted.map((check): Check => {
    const [reason] = answer === null ? [NO_ANSWER] : checkerOf([check])(answer);
    if (check.criterion && reason === undefined) return beforeVote(check, earlier);
    return { type: nameOf(check), passed: reason === undefined, reason };
  });
  return { checks, expected_calls: calls ? checkCalls(callsIn(messages), calls.expectations, calls.settings) : null };
}

/** Earlier releases stored an answer with its reasoning. */
export function finalAnswer(answer: Row["answer"]): string {
  return answerOf(answer ?? "") ?? "";
}

/** An outage does not undo a forbidden call, so those in an `infra_error` or in an `earlier` attempt count too. */
export function forbiddenCalls(question: Question, row: Row, earlier: Row | undefined): Row["forbidden_calls"] {
  const messages = question.turns ? byTurn(row.transcript) : [];
  const scopes = [
    { calls: question.calls, outcome: row.expected_calls, messages: row.transcript },
    ...(question.turns ?? []).map(({ calls }, index) => ({
      calls,
      outcome: row.turns?.[index]?.expected_calls,
      messages: messages[index],
    })),
  ].filter(({ calls }) => calls?.settings.forbid.length);
  if (scopes.length === 0) return undefined;
  const forbidden = scopes.flatMap(({ calls, outcome, messages }) => {
    const made = (outcome?.calls ?? callsIn(messages ?? [])).map(({ tool }) => tool);
    return [...made, ...earlier?.forbidden_calls ?? []].filter(globTest(calls!.settings.forbid));
  });
  return [...new Set(forbidden)];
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
