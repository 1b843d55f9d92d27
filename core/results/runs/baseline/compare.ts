import { compareWithBaseline, withoutBaseline } from "../../../scores/baseline/compare.ts";
import type { FollowUps } from "../../../scores/baseline/pairing.ts";
import type { BaselineReason, BaselineResult } from "../../../scores/baseline/result.ts";
import { type DropGate, gateName } from "../../../scores/gates/settings.ts";
import type { ScoreTable } from "../../../scores/table.ts";
import { judgedMetricsOf, QUESTION, rowMetric, tooManyUnjudged } from "../scores.ts";
import { setupChanges, type ToolChange, toolChanges, type UsageChange, usageChanges } from "./changes.ts";
import {
  type Baseline,
  modelIn,
  plannedIn,
  profileIn,
  type ProfileSnapshot,
  type Snapshot,
  valuesIn,
} from "./snapshot.ts";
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
  followUps?: FollowUps,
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
  const options = { ...followUps, acceptChanges: now.plan.accept_changes };
  const result = compareWithBaseline(before, after, gates, baseline.file, options);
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
  const empty = { changes: [], losses: [], newlyFailing: [], unpaired: [], notCompared: [], gates: [] };
  return { ...UNCOMPARED, ...empty, reasons: [why] };
}

export function needsBaseline(gates: readonly DropGate[]): string {
  return `the drop gate on ${[...new Set(gates.map(gateName))].join(", ")} needs an earlier sweep. ` +
    "Give --baseline RUNS_FILE, or --baseline none for a first run";
}

/** A gated metric stays when it has lost all its values since the `baseline`, so that its gate cannot pass. */
export function tablesOfSnapshot(side: Snapshot, gates: readonly DropGate[], baseline?: Snapshot): ScoreTable[] {
  return side.profiles.map((profile) => {
    const planned = plannedIn(side, profile.name);
    const stored = baseline && profileIn(baseline, profile.name);
    const all = judgedMetricsOf(planned, side.plan.judge, profile.has_votes ?? false);
    const metrics = all.filter(({ name, appliesTo }) => {
      const isGated = gates.some(({ metric }) => metric === name);
      return isGated ? appliesTo(planned) || measures(stored, name) : measures(profile, name);
    });
    const column = (model: string, metric: string): Float64Array => {
      const values = valuesIn(modelIn(profile, model)?.metrics, metric);
      return new Float64Array(profile.questions.map((_, position) => values?.[position] ?? NaN));
    };
    return {
      name: profile.name,
      noun: QUESTION,
      metrics,
      headline: metrics.some(({ name }) => name === "score") ? "score" : "pass_rate",
      cases: profile.questions,
      variants: profile.models.map(({ label }) => label),
      column,
      answerOf(model, position): object | undefined {
        const answer = modelIn(profile, model)?.answers?.[position];
        return answer ? { answer } : undefined;
      },
      unguardedAnswers: (model) => modelIn(profile, model)?.unguarded ?? [],
      doubt(model, { metric }): string | undefined {
        const { isJudged, isBudget } = rowMetric(metric, planned.dimensions);
        const { unjudged, rows } = modelIn(profile, model)!;
        if (isJudged) return tooManyUnjudged(unjudged, rows);
        return isBudget && column(model, metric).includes(NaN) ? "it is unknown for some answers" : undefined;
      },
      isRepeated: side.plan.repeats > 1,
      settings: {},
    };
  });
}

function measures(profile: ProfileSnapshot | undefined, metric: string): boolean {
  return profile?.models.some(({ metrics }) => valuesIn(metrics, metric)) ?? false;
}

/** An incomplete baseline could hide a drop in the questions that it lacks. */
function unsoundness({ file, problem }: Snapshot, gates: readonly DropGate[]): BaselineReason[] {
  if (problem === undefined) return [];
  const text = `${file}: as a baseline, ${problem}`;
  if (gates.length === 0) return [{ kind: "caveat", text }];
  return [{ kind: "problem", text: `${text}. Give a finished sweep, with all its shards joined in one file` }];
}
