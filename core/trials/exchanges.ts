import type { CaseTurn } from "../cases/case.ts";
import { sumIfKnown } from "../stats/basics.ts";
import { argumentsOf, type Call } from "./call.ts";
import { failureIn } from "./failure.ts";
import type { Hit } from "./hits.ts";
import type { Message, Trial, TrialTurn } from "./trial.ts";
/** The result of one turn, or of a whole trial. */
export interface Exchange {
  answer: string | null;
  calls: Call[];
  retrieved?: Hit[];
}

/** The same view of every trial, whether a target reported its calls or the tool loop made them. */
export function exchangeOf({ answer, trace, transcript, retrieved }: Trial): Exchange {
  return { answer, calls: trace ?? (transcript ? callsIn(transcript) : []), retrieved };
}

export function turnsOf({ turns = [], transcript }: Trial): Exchange[] {
  const messages = byTurn(transcript);
  return turns.map(({ answer, trace, retrieved }, index) => ({
    answer,
    calls: trace ?? callsIn(messages[index] ?? []),
    retrieved,
  }));
}

/** What an answer could rest on: the passages, or else the tool results. A call's arguments support nothing. */
export function contextOf({ retrieved, calls }: Exchange): string[] {
  const passages = retrieved?.flatMap(({ text }) => text || []) ?? [];
  if (passages.length > 0) return passages;
  return calls.filter(({ result }) => result !== undefined)
    .map(({ tool, error, result }) => `${tool} ${error ? "failed" : "returned"}:\n${result}`);
}

/** The messages that follow each of the user's questions. */
export function byTurn(transcript: Trial["transcript"]): Message[][] {
  const turns: Message[][] = [];
  let previous: Message | undefined;
  for (const message of transcript ?? []) {
    // The request for a final answer is the only user message that follows a tool's result.
    if (message.role === "user" && previous?.role !== "tool") turns.push([]);
    else turns.at(-1)?.push(message);
    previous = message;
  }
  return turns;
}

function callsIn(transcript: readonly Message[]): Call[] {
  // Each call is followed by its result, in order. Ids repeat between turns.
  const results = transcript.filter((message) => message.role === "tool");
  return transcript.filter((message) => message.role === "assistant")
    .flatMap(({ tool_calls = [] }, turn) => tool_calls.map(({ function: call }) => ({ call, turn })))
    .map(({ call, turn }, index) => {
      const { is_error, content: result } = results[index] ?? {};
      const error = is_error || failureIn(result) !== undefined;
      return { tool: call.name, ...argumentsOf(call.arguments), turn, error, result };
    });
}

export function outage(reason: string): Trial {
  return { status: "infra_error", answer: null, errors: [reason] };
}

/** The trial of a conversation, from that of each turn that was asked. */
export function joinTurns(questions: readonly CaseTurn[], parts: readonly Trial[]): Trial {
  // A file may have lines after a turn that failed, whose answer and calls are unknown.
  const last = parts.find(({ status }) => status !== "ok") ?? parts.at(-1)!;
  const total = (key: "latency_s" | "in_tokens" | "out_tokens" | "cost_usd"): number | null =>
    sumIfKnown(parts.map((part) => part[key] ?? null));
  // Calls of different turns were not made together.
  let turnsBefore = 0;
  const trace = parts.flatMap(({ trace = [] }) => {
    const calls = trace.map((call) => ({ ...call, turn: turnsBefore + call.turn }));
    turnsBefore += trace.length;
    return calls;
  });
  return {
    status: last.status,
    answer: last.answer,
    errors: last.errors,
    latency_s: total("latency_s"),
    first_token_s: last.first_token_s,
    in_tokens: total("in_tokens"),
    out_tokens: total("out_tokens"),
    cost_usd: total("cost_usd"),
    // As between cases, a line may leave out an empty list once the target reports the field.
    trace: parts.some((part) => part.trace) ? trace : undefined,
    retrieved: parts.some((part) => part.retrieved) ? parts.flatMap(({ retrieved = [] }) => retrieved) : undefined,
    turns: questions.map(({ question }, index) => {
      const { answer = null, trace, retrieved } = parts[index] ?? {};
      return { ...uncheckedTurn({ question, answer }), trace, retrieved };
    }),
  };
}

export function uncheckedTurn(turn: Pick<TrialTurn, "question" | "answer">): TrialTurn {
  return { ...turn, passed: null, checks: [], expected_calls: null };
}

/** Everything known to have been paid for a task, and whether that is all of it. */
export function spendOf(trial: Trial): { spend: number; spendKnown: boolean } {
  const { cost_usd = null, judge_cost_usd = null, earlier_cost_usd = 0, n_iters, judge_replies } = trial;
  return {
    spend: (cost_usd ?? 0) + (judge_cost_usd ?? 0) + earlier_cost_usd,
    spendKnown: !trial.has_unknown_spend && (cost_usd !== null || n_iters === 0) &&
      (judge_cost_usd !== null || !judge_replies?.length),
  };
}
