import { nearest } from "../../base/suggest.ts";
import { clip } from "../../base/text.ts";
import { type Expectation, faultCount } from "../../cases/calls/expectations.ts";
import { Like } from "../../cases/calls/matchers.ts";
import { bareName, hasName } from "../../cases/calls/names.ts";
import { type Mismatch, mismatchText, preview } from "../../matching/json.ts";
import type { CallRecord, StepResult } from "../../trials/checked_calls.ts";
import type { Candidates } from "./candidates.ts";
import { callLabel } from "./findings.ts";
import { lowerBound, NONE, type Positions } from "./pairing.ts";

export type Miss = Pick<StepResult, "reasons" | "nearestIndex" | "mismatches">;

/** The comparisons spent on finding nearest calls, shared among the misses. They affect the wording, not the score. */
const COMPARISONS = 200_000;
const FEWEST_COMPARISONS = 16;

/** Per step. A long list can have a fault in every item. */
const MAX_MISMATCHES = 20;

/** For each step that has no call, the nearest call and what is wrong with it. */
export function explainMisses(
  expectations: readonly Expectation[],
  candidates: Candidates,
  fitting: readonly Positions[],
  matches: readonly number[],
): Miss[] {
  const { calls } = candidates;
  const misses: Miss[] = [];
  const stepOf = new Map(matches.map((position, step) => [position, step]));
  const missed = expectations.filter((_, step) => matches[step] === NONE);
  const missedTools = new Set(missed.map(({ written }) => written.tool));
  const reach = Math.max(FEWEST_COMPARISONS, Math.floor(COMPARISONS / missed.length));
  const positions = calls.map((_, position) => position);
  const blamed = new Set<number>();

  /** Prefers a call that no other step uses, then the fewest faults, then the closest to `due`. */
  const nearestOfTool = (expectation: Expectation, lists: Positions[], due: number): number => {
    let best = NONE;
    let least = Infinity;
    for (const list of lists) {
      for (const position of around(list, due, reach)) {
        const use = stepOf.has(position) ? expectation.args.length + 2 : blamed.has(position) ? 0.5 : 0;
        const distance = use + Math.abs(position - due) / (4 * (calls.length + expectations.length));
        if (distance >= least) continue;
        const cost = distance + faultCount(expectation, calls[position], least - distance);
        if (cost < least) [best, least] = [position, cost];
      }
    }
    return best;
  };

  /** A spare call of another tool: one with almost the right name, or else the closest to `due`. */
  const nearestSpare = (tool: string, due: number): number => {
    const spare = around(positions, due, FEWEST_COMPARISONS)
      .filter((at) => !stepOf.has(at) && !missedTools.has(bareName(calls[at].tool)) && !missedTools.has(calls[at].tool))
      .sort((a, b) => Math.abs(a - due) - Math.abs(b - due));
    const similar = nearest(tool, spare.map((at) => calls[at].tool));
    return spare.find((at) => calls[at].tool === similar) ?? spare[0] ?? NONE;
  };

  let due = -1;
  expectations.forEach((expectation, step) => {
    due = matches[step] === NONE ? due + 1 : matches[step];
    if (matches[step] !== NONE) return;
    const { tool } = expectation.written;
    const named = candidates.named(tool);
    const position = named.length > 0
      ? nearestOfTool(expectation, [fitting[step], ...candidates.sharingValues(expectation), named], due)
      : nearestSpare(tool, due);
    blamed.add(position);
    misses[step] = missAt(expectation, calls[position], expectations[stepOf.get(position) ?? NONE]);
  });
  return misses;
}

/** Up to `count` of the positions, those around `centre`. */
function around(positions: Positions, centre: number, count: number): number[] {
  const start = Math.max(0, Math.min(lowerBound(positions, centre) - (count >> 1), positions.length - count));
  return Array.prototype.slice.call(positions, start, start + count);
}

function missAt(expectation: Expectation, call: CallRecord | undefined, usedBy: Expectation | undefined): Miss {
  const { tool } = expectation.written;
  const uncalled = `${clip(tool, 80)} was never called`;
  if (!call) return { reasons: [`${uncalled}.`] };
  const label = callLabel(call);
  const nearestIndex = call.index;
  if (!hasName(call, tool)) return { reasons: [`${uncalled}; the nearest is ${label}.`], nearestIndex };
  const use = usedBy && `already matches step ${usedBy.index + 1}`;
  const found = mismatchesOf(expectation, call).take(MAX_MISMATCHES).toArray();
  if (found.length === 0) return { reasons: [`${label} fits, but ${use ?? "is out of order"}.`], nearestIndex };
  // A call that is right for another step is no attempt at this one.
  if (use) return { reasons: [`this call was never made: every call of ${clip(tool, 80)} matches another step.`] };
  return {
    reasons: found.map((mismatch) => `${label}: ${mismatchText(mismatch)}.`),
    nearestIndex,
    mismatches: found.map(({ path, reason }) => ({ path: path.map(String), reason })),
  };
}

/** Why a call of the right tool does not fit. A mismatch with an empty path is about the whole call. */
function* mismatchesOf(
  { written, args: tests }: Expectation,
  { args, rawArgs, error }: CallRecord,
): Generator<Mismatch> {
  if (error && !written.allowError) {
    yield { path: [], reason: "its result was an error (if that is expected, set allowError: true)" };
  }
  if (!args) {
    const reason = rawArgs === undefined
      ? "the trace did not record its arguments"
      : `its arguments are not a JSON object: ${preview(rawArgs)}`;
    if (tests.length > 0) yield { path: [], reason };
    return;
  }
  for (const { name, mayBeMissing, test } of tests) {
    if (!Object.hasOwn(args, name)) {
      const expected = test instanceof Like ? `, expected ${preview(test.expected)}` : "";
      if (!mayBeMissing) yield { path: [name], reason: `missing${expected}` };
    } else if (!test.accepts(args[name])) {
      for (const { path, reason } of test.explain(args[name])) yield { path: [name, ...path], reason };
    }
  }
}
