import { compareWithBaseline, emptyComparison, withoutBaseline } from "../../../scores/baseline/compare.ts";
import { type FollowUps, pairCases, type Pairing } from "../../../scores/baseline/pairing.ts";
import type { BaselineReason, BaselineResult } from "../../../scores/baseline/result.ts";
import { type DropGate, gateName } from "../../../scores/gates/settings.ts";
import type { ScoreTable } from "../../../scores/table.ts";
import { setupChanges, type ToolChange, toolChanges, type UsageChange, usageChanges } from "./changes.ts";
import { type Baseline, type Snapshot, tablesOfSnapshot } from "./snapshot.ts";

/** A `BaselineResult` whose sections are profiles and whose variants are models, plus what only sweeps compare. */
export interface SweepComparison extends BaselineResult {
  /** Null when nothing was compared. */
  file: string | null;
  tools: ToolChange[];
  usage: UsageChange[];
  /** What else differs from the baseline, as clauses. */
  setup: string[];
}

const UNCOMPARED = { file: null, tools: [], usage: [], setup: [] };

/** Throws `InputError` only for a gate that today's questions cannot have. */
export function compareSweeps(
  baseline: Baseline | undefined,
  now: Snapshot,
  followUps: FollowUps,
): SweepComparison | undefined {
  const gates = now.plan.drop_gates ?? [];
  if (baseline === undefined || baseline === "none") {
    if (gates.length === 0) return undefined;
    const skipped = { ...withoutBaseline(tablesOfSnapshot(now, gates), gates), ...UNCOMPARED };
    return baseline === "none" ? skipped : notCompared({ kind: "problem", text: needsBaseline(gates) });
  }

  // `--profile` may leave profiles out, which is not the same as removing them.
  const isChosen = ({ name }: ScoreTable): boolean => now.plan.selection.profiles?.includes(name) ?? true;
  const [before, after] = [baseline, now].map((side) => tablesOfSnapshot(side, gates, baseline).filter(isChosen));
  const result = compareWithBaseline(before, after, gates, baseline.file, followUps);
  return {
    file: baseline.file,
    ...result,
    reasons: [...unsoundness(baseline, gates), ...result.reasons ?? []],
    tools: toolChanges(baseline, now),
    usage: usageChanges(baseline, now),
    setup: setupChanges(baseline, now),
  };
}

export function notCompared(why: BaselineReason): SweepComparison {
  return { ...UNCOMPARED, ...emptyComparison(), reasons: [why] };
}

export function needsBaseline(gates: readonly DropGate[]): string {
  return `the drop gate on ${[...new Set(gates.map(gateName))].join(", ")} needs an earlier sweep. ` +
    "Give --baseline RUNS_FILE, or --baseline none for a first run";
}

/** Pairs each of today's tables with the baseline's of the same name. */
export function pairingsWith(baseline: Snapshot, tables: readonly ScoreTable[], gates: DropGate[] = []): Pairing[] {
  const stored = tablesOfSnapshot(baseline, gates);
  return tables.flatMap((table) =>
    stored.filter(({ name }) => name === table.name).map((one) => pairCases(one, table))
  );
}

/** An incomplete baseline could hide a drop in the questions that it lacks. */
function unsoundness({ file, problem }: Snapshot, gates: readonly DropGate[]): BaselineReason[] {
  if (problem === undefined) return [];
  const text = `${file}: as a baseline, ${problem}`;
  if (gates.length === 0) return [{ kind: "caveat", text }];
  return [{ kind: "problem", text: `${text}. Give a finished sweep, with all its shards joined in one file` }];
}
