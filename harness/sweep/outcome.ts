// Whether a row and its turns pass, worked out from their single checks. Null is a check with no vote.

import type { Row } from "../../core/sections/sweep/row.ts";

export type Check = Row["checks"][number];
export type Turn = NonNullable<Row["turns"]>[number];
type Parts = Pick<Row, "status" | "checks" | "expected_calls" | "turns">;

export const NO_ANSWER = "the model gave no answer";

/** A model that failed has failed its row, so no judge is needed for the turns that it did answer. */
export function awaitsVote({ status, checks }: Pick<Row, "status" | "checks">): boolean {
  return status === "ok" && checks.some(({ passed }) => passed === null);
}

function turnName(index: number): string {
  return `turn ${index + 1}`;
}

/** Null until every check has a vote, even if another failed: a mean of only the failures would mislead. */
export function settled(row: Parts): Pick<Row, "passed" | "checks" | "turns"> {
  const ofTurns = new Map(row.turns?.map((turn, index) => [turnName(index), turnCheck(turn, index)]));
  const checks = row.checks.map((check) => ofTurns.get(check.type) ?? check);
  const turns = row.turns?.map((turn, index) => ({ ...turn, passed: ofTurns.get(turnName(index))?.passed ?? null }));
  const hasPassed = row.status === "ok" && checks.every(({ passed }) => passed) && row.expected_calls?.passed !== false;
  return { passed: awaitsVote({ ...row, checks }) ? null : hasPassed, checks, turns };
}

/** A turn as one of its row's checks, if it has anything to check. */
export function turnCheck({ answer, checks, expected_calls: calls }: Turn, index: number): Check | undefined {
  if (checks.length === 0 && !calls) return undefined;
  const type = turnName(index);
  if (answer === null) return asCheck(type, [NO_ANSWER]);
  const open = checks.find(({ passed }) => passed === null);
  if (open) return { type, passed: null, reason: open.reason && `${type}: ${open.reason}` };
  const ofCalls = calls?.passed === false
    ? [calls.summary.replace(/\.$/, ""), ...calls.steps.flatMap(({ reasons }) => reasons)]
    : [];
  return asCheck(type, [...ofCalls, ...checks.flatMap(({ reason }) => reason ?? [])]);
}

/** Named in its reason too, as other checks are. */
export function asCheck(type: string, reasons: readonly string[]): Check {
  const passed = reasons.length === 0;
  return { type, passed, reason: passed ? undefined : `${type}: ${reasons.join("; ")}` };
}
