import type { CallRecord, Outcome, StepResult } from "../../../trials/checked_calls.ts";

/** An expectation beside the call that matched it or came closest, or a call that no expectation is beside. */
export interface CallRow {
  step?: StepResult;
  call?: CallRecord;
}

/** The expectations in their order, with each other call placed where the trace made it. */
export function callRows({ steps, calls }: Pick<Outcome, "steps" | "calls">): CallRow[] {
  const callAt = new Map(calls.map((call) => [call.index, call]));
  const paired = steps.toSorted((a, b) => a.index - b.index)
    .map((step) => ({ step, call: callAt.get(step.matchedIndex ?? step.nearestIndex ?? -1) }));
  const taken = new Set(paired.map(({ call }) => call));
  const others = calls.filter((call) => !taken.has(call)).sort((a, b) => b.index - a.index);
  const rows: CallRow[] = [];
  for (const row of paired) {
    while (row.call && others.length > 0 && others.at(-1)!.index < row.call.index) rows.push({ call: others.pop() });
    rows.push(row);
  }
  return rows.concat(others.reverse().map((call) => ({ call })));
}
