import { mismatchText } from "../matching/json.ts";
import { clip } from "../report/text.ts";
import type { Alignment } from "./align/align.ts";
import { lowerBound, type Positions } from "./align/candidates.ts";
import { NONE } from "./align/pairing.ts";
import type { Expectation } from "./expectations.ts";
import { faultCount, hasName, mismatchesOf } from "./fit.ts";
import type { CallRecord, StepResult } from "./result.ts";

export type Miss = Pick<StepResult, "reasons" | "nearestIndex" | "mismatches">;

/** The comparisons spent on finding nearest calls, shared among the misses. They affect the wording, not the score. */
const COMPARISONS = 200_000;
const FEWEST_COMPARISONS = 16;
/** One schema can find a fault in every item of a long list. */
const MAX_MISMATCHES = 20;

/** A call as messages name it, counting from 1. */
export function callLabel({ index, tool }: { index: number; tool: string }): string {
  return `call ${index + 1} (${clip(tool, 80)})`;
}

/** For each step that has no call, the nearest call and what is wrong with it. */
export function explainMisses(
  expectations: readonly Expectation[],
  calls: readonly CallRecord[],
  { matches, search }: Alignment,
): Map<number, Miss> {
  const misses = new Map<number, Miss>();
  if (!search) return misses;
  const stepOf = new Map(matches.map((position, step) => [position, step]));
  const missCount = matches.filter((position) => position === NONE).length;
  const reach = Math.max(FEWEST_COMPARISONS, Math.floor(COMPARISONS / missCount));
  const blamed = new Set<number>();
  let due = -1;
  expectations.forEach((expectation, step) => {
    due = matches[step] === NONE ? due + 1 : matches[step];
    if (matches[step] !== NONE) return;
    const { tool } = expectation.written;
    const lists = [
      search.fitting[step],
      ...search.candidates.sharingValues(expectation),
      search.candidates.named(tool),
    ];
    let nearest = NONE, least = Infinity;
    for (const list of lists) {
      for (const position of around(list, due, reach)) {
        // A call that no other step uses says most, then the one with the fewest faults, then the closest.
        const use = stepOf.has(position) ? 2e6 : blamed.has(position) ? 0.5 : 0;
        const distance = use + Math.abs(position - due) / (4 * (calls.length + expectations.length));
        if (distance >= least) continue;
        const cost = distance + faultCount(expectation, calls[position], least - distance);
        if (cost < least) [nearest, least] = [position, cost];
      }
    }
    if (nearest === NONE) nearest = [due, due - 1, due + 1].find((at) => calls[at] && !stepOf.has(at)) ?? NONE;
    if (nearest === NONE) return misses.set(step, { reasons: [`${clip(tool, 80)} was never called.`] });
    blamed.add(nearest);
    misses.set(step, missAt(expectation, calls[nearest], expectations[stepOf.get(nearest) ?? NONE]));
  });
  return misses;
}

/** Up to `count` of the positions, those around `centre`. */
function around(positions: Positions, centre: number, count: number): number[] {
  const start = Math.max(0, Math.min(lowerBound(positions, centre) - (count >> 1), positions.length - count));
  return Array.prototype.slice.call(positions, start, start + count);
}

function missAt(expectation: Expectation, call: CallRecord, usedBy: Expectation | undefined): Miss {
  const { tool } = expectation.written, label = callLabel(call), nearestIndex = call.index;
  if (!hasName(call, tool)) {
    return { reasons: [`${clip(tool, 80)} was never called. In its place is ${label}.`], nearestIndex };
  }
  const use = usedBy && `already matches step ${usedBy.index + 1}`;
  const found = mismatchesOf(expectation, call).slice(0, MAX_MISMATCHES);
  if (found.length === 0) return { reasons: [`${label} fits, but ${use ?? "is out of order"}.`], nearestIndex };
  return {
    reasons: found.map((mismatch) => `${label}${use ? `, which ${use}` : ""}: ${mismatchText(mismatch)}.`),
    nearestIndex,
    mismatches: found.map(({ path, reason }) => ({ path: path.map(String), reason })),
  };
}
