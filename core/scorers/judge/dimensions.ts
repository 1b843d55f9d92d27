import * as z from "zod";
import { isRecord } from "../../base/values.ts";
import { nameField } from "../../input/fields.ts";
import type { JudgeSettings } from "../../llm/settings.ts";
import type { Complete } from "../../llm/types.ts";
import { byTurn, contextOf, type Exchange, exchangeOf, turnsOf } from "../../trials/exchanges.ts";
import { type Message, SCALE, type Trial } from "../../trials/trial.ts";
import { askJudge, fence, objectSchema, type Reading } from "./asking.ts";
import { finalAnswer } from "./material.ts";

export const dimension = z.strictObject({ name: nameField, description: z.string().default("") });

export type Dimensions = readonly z.output<typeof dimension>[];

/** A trial, with what it was asked. */
type Answered = Trial & { question: string; expectation?: string | null };

const POINTS = Array.from({ length: SCALE.highest - SCALE.lowest + 1 }, (_, step) => SCALE.lowest + step);
const SCORE = `a whole number from ${SCALE.lowest} to ${SCALE.highest}`;

/** Scores an answer on each dimension, if that is left to do. The judge is not told which model wrote it. */
export async function scoreDimensions(
  complete: Complete,
  judge: JudgeSettings,
  dimensions: Dimensions,
  trial: Answered,
): Promise<Partial<Trial>> {
  // Missing scores leave a trial out of a mean, but a check with no vote must keep the run from passing.
  const open = trial.checks?.find(({ passed }) => passed === null);
  if (open) return { judging: "pending", judge_error: open.reason };
  if (!Object.values(trial.scores ?? {}).includes(null)) return { judging: "done" };

  const form = dimensions.map(({ name }) => `${JSON.stringify(name)}: {"reason": "<one sentence>", "score": <number>}`);
  const mark = objectSchema({ reason: { type: "string" }, score: { type: "integer", enum: POINTS } });
  const { value, problem } = await askJudge(complete, {
    task: [
      judge.preamble || "You are a strict, impartial judge of an AI assistant's answer.",
      `Score the answer on each of these dimensions with ${SCORE}, where ${SCALE.highest} is best:`,
      dimensions.map(({ name, description }) => `- ${name}${description && `: ${description}`}`).join("\n"),
      "The expectation, if there is one, describes a good answer and is not an answer key. " +
      "The tool results are all that the assistant saw. Length earns nothing by itself.",
    ],
    material: evidence(trial),
    form: `{${form.join(", ")}}`,
    fields: Object.fromEntries(dimensions.map(({ name }) => [name, mark])),
    temperature: judge.temperature,
  }, (json) => readMarks(json, dimensions));
  return value ? { ...value, judging: "done" } : { judging: "unusable", judge_error: problem };
}

function evidence(trial: Answered): string[] {
  const { question, expectation, transcript, turns } = trial;
  const instructions = transcript?.find(({ role }) => role === "system")?.content;
  const opening = instructions && fence("the assistant's instructions", instructions);
  const expected = expectation && fence("expectation", expectation);
  const exchange = (messages: readonly Message[], reported: Exchange): string[] => [
    ...transcript ? toolEvidence(messages) : allContextOf(reported).map((passage) => fence("tool result", passage)),
    fence("answer", finalAnswer(reported.answer)),
  ];
  const messages = byTurn(transcript);
  const parts = turns
    ? [
      "This is a conversation. Judge all of its answers together.",
      expected,
      ...turnsOf(trial).flatMap((turn, index) => [
        fence("question", turns[index].question),
        ...exchange(messages[index] ?? [], turn),
      ]),
    ]
    : [fence("question", question), expected, ...exchange(transcript ?? [], exchangeOf(trial))];
  return [opening, ...parts].flatMap((part) => part || []);
}

/** A dimension may be about either. */
function allContextOf(reported: Exchange): string[] {
  return [...contextOf({ ...reported, calls: [] }), ...contextOf({ ...reported, retrieved: undefined })];
}

function toolEvidence(messages: readonly Message[]): string[] {
  const shown = messages.flatMap((message) => {
    if (message.role === "tool") return [fence(message.is_error ? "tool error" : "tool result", message.content)];
    if (message.role !== "assistant") return [];
    return (message.tool_calls ?? []).map(({ function: call }) => fence("tool call", `${call.name} ${call.arguments}`));
  });
  return shown.length > 0 ? shown : ["The assistant called no tools, so it saw no tool results."];
}

/** Judges often flatten the form, or wrap it in "scores". Either is clear; a score off the scale never is. */
function readMarks(json: Record<string, unknown>, dimensions: Dimensions): Reading<Partial<Trial>> {
  const own = (record: unknown, key: string): unknown =>
    isRecord(record) && Object.hasOwn(record, key) ? record[key] : undefined;
  const marks = dimensions.map(({ name }) => {
    const mark = own(json, name) ?? own(json.scores, name);
    const reason = own(mark, "reason") ?? own(json.reasons, name) ?? json.reason;
    return { name, score: isRecord(mark) ? mark.score : mark, reason: typeof reason === "string" ? reason : "" };
  });
  const bad = marks.find(({ score }) => !POINTS.includes(score as number));
  if (bad) {
    const given = bad.score === undefined ? "missing" : typeof bad.score === "number" ? bad.score : "not a number";
    return { problem: `the score for ${JSON.stringify(bad.name)} is ${given}, and must be ${SCORE}` };
  }
  return {
    value: {
      scores: Object.fromEntries(marks.map(({ name, score }) => [name, score as number])),
      judge_reasons: Object.fromEntries(marks.map(({ name, reason }) => [name, reason])),
    },
  };
}
