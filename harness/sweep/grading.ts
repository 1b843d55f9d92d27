import { answerOf } from "../../core/base/thinking.ts";
import { checkCalls } from "../../core/sections/agent/check.ts";
import { globTest } from "../../core/sections/agent/names.ts";
import { mapGuarded } from "../../core/matching/guard.ts";
import type { Plan } from "../../core/sections/sweep/plan.ts";
import { type Message, type Row, SCALE } from "../../core/sections/sweep/row.ts";
import type { Demands } from "./demands.ts";
import { hasChecks, type Question } from "./questions.ts";
import { recallOf } from "./snippets.ts";
import { byTurn, callsIn } from "./transcript.ts";
import { checkVerified } from "./verify.ts";

type Met = Pick<Row, "passed" | "checks" | "expected_calls">;
type Turn = NonNullable<Row["turns"]>[number];
type Answered = Pick<Row, "status" | "answer" | "transcript" | "turns" | "verify">;

export type Checked = Met & Pick<Row, "checks_digest" | "turns" | "verify" | "snippets" | "context_recall">;

export type Judged = Pick<
  Row,
  "scores" | "judging" | "judge_reasons" | "judge_replies" | "judge_error" | "judge_cost_usd" | "judge_dropped_params"
>;

const NO_ANSWER = "the model gave no answer";

export const UNCHECKED: Checked = {
  passed: null,
  checks: [],
  expected_calls: null,
  checks_digest: "",
};

/** Runs all of a question's checks that cost nothing. Throws `InputError` for a runaway regex. */
export async function checked(question: Question, row: Answered): Promise<Checked> {
  const always = { ...recallOf(question.snippets, row), checks_digest: question.checksDigest };
  if (row.status === "infra_error" || !hasChecks(question)) {
    return { ...UNCHECKED, ...always, verify: undefined, turns: uncheckedTurns(row.turns) };
  }
  const [result] = await mapGuarded([row], () => checkAll(question, row));
  return { ...result, ...always };
}

export function uncheckedTurns(turns: Pick<Turn, "question" | "answer">[] | undefined): Row["turns"] {
  return turns?.map(({ question, answer }) => ({ question, answer, passed: null, checks: [], expected_calls: null }));
}

function checkAll(question: Question, row: Answered): Met & Pick<Row, "turns" | "verify"> {
  const whole = checkDemands(question, row.status === "ok" ? finalAnswer(row.answer) : null, row.transcript ?? []);
  const messages = byTurn(row.transcript);
  const turns = question.turns?.map((turn, index): Turn => {
    const { answer } = row.turns![index];
    const met = checkDemands(turn, answer, messages[index] ?? []);
    return { question: turn.question, answer, ...met, passed: hasChecks(turn) ? met.passed : null };
  });
  const verify = question.verify?.map((one, index) => checkVerified(one, row.verify?.[index]?.result));
  const checks = [
    ...whole.checks,
    ...(turns ?? []).flatMap((turn, index) =>
      turn.passed === null ? [] : asCheck(`turn ${index + 1}`, reasonsOf(turn))
    ),
    ...(verify ?? []).map(({ tool, reasons }) => asCheck(`verify ${tool}`, reasons)),
  ];
  return { ...whole, passed: whole.passed && checks.every(({ passed }) => passed), checks, turns, verify };
}

function checkDemands({ checks: wanted, calls }: Demands, answer: string | null, messages: readonly Message[]): Met {
  const checks = wanted.map(({ type, checker }) => {
    const [reason] = answer === null ? [NO_ANSWER] : checker(answer);
    return { type, passed: reason === undefined, reason };
  });
  const expected_calls = calls ? checkCalls(callsIn(messages), calls.expectations, calls.settings) : null;
  const passed = answer !== null && checks.every((check) => check.passed) && expected_calls?.passed !== false;
  return { passed, checks, expected_calls };
}

function reasonsOf({ answer, checks, expected_calls: calls }: Turn): string[] {
  if (answer === null) return [NO_ANSWER];
  const ofCalls = calls?.passed === false ? [calls.summary, ...calls.steps.flatMap(({ reasons }) => reasons)] : [];
  return [...checks.flatMap(({ reason }) => reason ?? []), ...ofCalls];
}

/** Named in its reason too, as other checks are. */
function asCheck(type: string, reasons: readonly string[]): Row["checks"][number] {
  return {
    type,
    passed: reasons.length === 0,
    reason: reasons.length > 0 ? `${type}: ${reasons.join("; ")}` : undefined,
  };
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
