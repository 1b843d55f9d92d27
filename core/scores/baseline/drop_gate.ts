import { count, decimal, someOf } from "../../base/text.ts";
import { mean, NOISE } from "../../stats/basics.ts";
import { DROP_ALPHA, testDrop } from "../../stats/paired.ts";
import { NAMED_CASES } from "../gates/apply.ts";
import { type DropGate, gateName } from "../gates/settings.ts";
import { metricIn, scaleOf } from "../table.ts";
import { LISTED_LOSSES, losingPairs } from "./losses.ts";
import { type Column, gapsOf, type Pair, remedyFor } from "./pairing.ts";
import type { Change, DropGateResult } from "./result.ts";

/** The share of the baseline's cases that may go before a gate is no longer trusted. */
export const MOST_GONE = 1 / 5;

/** The share of a gate's cases that the baseline may have no results for. Fixing those is an ordinary change. */
export const MOST_EMPTY = 1 / 2;

type Measured = Pick<DropGateResult, "change" | "pValue" | "tolerance">;

export function isDrop({ change, pValue, tolerance }: Measured): boolean {
  return tolerance === undefined ? pValue < DROP_ALPHA : -change > tolerance + NOISE;
}

export function scaleOfColumn({ pairing, target }: Column): number {
  return scaleOf(metricIn(pairing.after, target.metric)!);
}

/** `change` is that of the column's unchanged pairs, of which there is at least one. */
export function applyDropGate(gate: DropGate, column: Column, change: Change): DropGateResult {
  const all = [...column.unchanged, ...column.changed];
  const outcome: DropGateResult = {
    ...column.subject,
    ...gate,
    paired: change.paired,
    change: change.delta.mean,
    pValue: change.pValue,
    passed: true,
  };
  if (column.changed.length > 0) {
    const gaps = gapsOf(all);
    const { pValue } = testDrop(gaps, scaleOfColumn(column));
    outcome.withChanged = { paired: all.length, change: mean(gaps), pValue };
  }
  if (gate.tolerance === undefined) {
    outcome.power = change.power;
    const emptied = emptiedPairs(column, all);
    if (emptied.length > 0) outcome.emptied = someCases(emptied);
  }
  const hasFailed = isDrop(outcome) || outcome.emptied !== undefined;
  const error = tooManyGone(column) ?? (hasFailed ? undefined : whyNotPassed(outcome, column));
  if (!hasFailed && error === undefined) return outcome;
  return { ...outcome, passed: false, error, lost: someCases(losingPairs(hasFailed ? column.unchanged : all)) };
}

function someCases(pairs: readonly Pair[]): { count: number; ids: string[] } {
  return { count: pairs.length, ids: pairs.slice(0, LISTED_LOSSES).map(({ id }) => id) };
}

/** New judgments cannot explain an empty result, so changed cases count too. */
function emptiedPairs({ pairing, variant }: Column, pairs: readonly Pair[]): Pair[] {
  // A case that passes or fails has failed by then, and its section says so.
  if (metricIn(pairing.after, pairing.after.headline)?.isPassRate) return [];
  const before = pairing.before.emptyCases?.(variant);
  const after = pairing.after.emptyCases?.(variant);
  return pairs.filter(({ id }) => after?.has(id) && !before?.has(id));
}

function tooManyGone({ pairing, gone, baselineCount }: Column): string | undefined {
  if (gone.length <= MOST_GONE * baselineCount + NOISE) return undefined;
  const removed = `${gone.length} of the baseline's ${count(baselineCount, ...pairing.after.noun)}`;
  return `over a fifth were removed or have no score, ${removed} (${someOf(gone, gone.length, NAMED_CASES)}). ` +
    remedyFor(pairing.after);
}

/** Why a gate that holds on the unchanged pairs still cannot be said to pass. */
function whyNotPassed(gate: DropGateResult, column: Column): string | undefined {
  const { pairing, changed, unchanged, revived, baselineCount } = column;
  const { withChanged, tolerance, power } = gate;
  const { noun } = pairing.after;
  if (withChanged && isDrop({ ...withChanged, tolerance })) {
    return `it holds on the ${count(unchanged.length, ...noun)} left unchanged, but drops ` +
      `${decimal(-withChanged.change)} with the ${changed.length} whose judgments, checks or tags changed. ` +
      remedyFor(pairing.after);
  }
  const total = baselineCount + revived.length;
  if (revived.length > MOST_EMPTY * total) {
    return `over half had no results in the baseline, ${revived.length} of ${count(total, ...noun)} ` +
      `(${someOf(revived, revived.length, NAMED_CASES)}), so a drop in them would be missed. ` +
      "Take the baseline from a complete run";
  }
  if (power && unchanged.length < power.fewest) {
    return `a drop can never be significant on ${count(unchanged.length, ...noun)} in both results: ` +
      `that takes ${power.fewest}. Give a tolerance, as in --fail-on-drop ${gateName(gate)}=0`;
  }
}
