import { quote } from "../../core/base/error.ts";
import { clip } from "../../core/base/text.ts";
import { asText, mapTexts } from "../../core/base/values.ts";
import type { Case } from "../../core/cases/case.ts";
import { isBlank } from "../../core/input/lists.ts";
import { asCheck, hasOpenChecks, settle } from "../../core/scorers/grade.ts";
import type { Reading } from "../../core/scorers/judge/asking.ts";
import { finalAnswer } from "../../core/scorers/judge/material.ts";
import type { TargetKinds } from "../../core/suite/live/target_schema.ts";
import { exchangeOf } from "../../core/trials/exchanges.ts";
import { isError } from "../../core/trials/failure.ts";
import type { OutputLine } from "../../core/trials/output_line.ts";
import type { CheckResult, Trial } from "../../core/trials/trial.ts";
import { Command } from "../targets/command.ts";
import { Session } from "./session.ts";
import type { Store, Task } from "./work.ts";

/** How far 32-bit arithmetic, as in a cosine, can put a score outside its range. */
const ROUNDING = 1e-6;

/** Runs the user's scorers on the trials that wait for them, one batch for each target. Gives why any failed. */
export async function runScorers(tasks: readonly Task[], store: Store, session: Session): Promise<string[]> {
  const failures = new Set<string>();
  for (const batch of Map.groupBy(tasks, ({ target }) => target).values()) {
    for (const [name, written] of Object.entries(batch[0].profile.commands ?? {})) {
      const isOpen = ({ type, by_scorer, passed }: CheckResult): boolean =>
        Boolean(by_scorer) && type === name && passed === null;
      const waiting = batch.filter((task) => store.get(task)!.checks!.some(isOpen));
      if (waiting.length === 0) continue;
      const requests = waiting.map((task) => requestFor(task.asked, store.get(task)!));
      const marks = await askScorer(name, written, requests, session);
      waiting.forEach((task, index) => {
        const trial = store.get(task)!;
        const { value, problem } = marks[index];
        const decided = (check: CheckResult): CheckResult[] => {
          if (!value) return [{ ...check, reason: `the scorer ${name}: ${problem}` }];
          const reasons = value.pass ? [] : [value.reason ?? "failed"];
          return value.pass === undefined ? [] : [{ ...asCheck(name, reasons), by_scorer: true }];
        };
        const scored = settle({
          ...trial,
          checks: trial.checks!.flatMap((check) => isOpen(check) ? decided(check) : check),
        });
        if (value) scored.metrics = { ...scored.metrics, [name]: value.score };
        if (value?.reason) scored.reasons = { ...scored.reasons, [name]: value.reason };
        if (problem) {
          scored.judge_error = `the scorer ${name} failed: ${problem}`;
          failures.add(scored.judge_error);
        } else if (!hasOpenChecks(scored)) scored.judge_error = null;
        if (!hasOpenChecks(scored) && !Object.values(scored.scores ?? {}).includes(null)) scored.judging = "done";
        store.put(task, scored);
      });
    }
  }
  return [...failures].slice(0, 3);
}

export async function askScorer(
  name: string,
  written: TargetKinds["command"],
  requests: readonly { id: string }[],
  session: Session,
): Promise<ReturnType<typeof markIn>[]> {
  const command = new Command(written, `${session.source.name}: scorers.${name}`, session);
  const lines = await command.ask(
    requests,
    (line) => ["score", "pass", "passed", "error"].some((key) => line[key] !== undefined),
  );
  return lines.map(([line, surplus]) =>
    surplus
      ? { problem: "it printed more lines than it read. Print one for each" }
      : markIn(mapTexts(line, command.redact))
  );
}

export function requestFor(
  { id, input, turns, metadata }: Pick<Case, "id" | "input" | "turns" | "metadata">,
  trial: Trial,
): { id: string } & Record<string, unknown> {
  const { answer, retrieved = [], calls } = exchangeOf(trial);
  return {
    id,
    input: turns?.at(-1)?.input ?? input ?? null,
    output: answer === null ? null : finalAnswer(answer),
    retrieved: retrieved.map(({ id, doc, text }) => ({ id: doc ?? id ?? null, text: text ?? null })),
    calls: calls.map(({ tool, args, error, result }) => ({ tool, args, error, result })),
    metadata: metadata ?? null,
  };
}

/** A line that is no mark is an outage, and never a zero. */
function markIn(
  { error, passed, pass = passed, score, reason }: OutputLine,
): Reading<{ score: number; pass?: boolean; reason?: string }> {
  if (isError(error)) return { problem: asText(error)! };
  if (!isBlank(pass) && typeof pass !== "boolean") {
    const given = typeof pass === "string" ? `the string ${quote(pass)}` : asText(pass);
    return { problem: `pass is ${given}, and must be true or false` };
  }
  const value = score ?? (typeof pass === "boolean" ? Number(pass) : null);
  if (typeof value !== "number" || value < -ROUNDING || value > 1 + ROUNDING) {
    return { problem: `the score is ${JSON.stringify(value)}, and must be a number from 0 to 1` };
  }
  return {
    value: {
      score: Math.min(Math.max(value, 0), 1),
      pass: typeof pass === "boolean" ? pass : undefined,
      reason: isBlank(reason) ? undefined : clip(asText(reason)!, 500),
    },
  };
}
