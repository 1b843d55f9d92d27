import { someOf } from "../../../base/text.ts";
import { compareWithBaseline, withoutBaseline } from "../../../scores/baseline/compare.ts";
import { MOST_GONE } from "../../../scores/baseline/drop_gate.ts";
import type { BaselineReason, BaselineResult } from "../../../scores/baseline/result.ts";
import { type DropGate, gateName } from "../../../scores/gates/settings.ts";
import { hasTag, type ScoreTable } from "../../../scores/table.ts";
import { NOISE } from "../../../stats/basics.ts";
import { metricsOf, QUESTION, type SweepMetric } from "../scores.ts";
import { setupChanges, type ToolChange, toolChanges, type UsageChange, usageChanges } from "./changes.ts";
import { hasOtherRubric, judgingProblems, restsOnJudge } from "./judging.ts";
import {
  type Baseline,
  modelIn,
  plannedIn,
  profileIn,
  type ProfileSnapshot,
  type Snapshot,
  valuesIn,
} from "./snapshot.ts";

/** The suite's comparison, in which a section is a profile and a variant is a model, and what only sweeps have. */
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
export function compareSweeps(baseline: Baseline | undefined, now: Snapshot): SweepComparison | undefined {
  const gates = now.plan.drop_gates ?? [];
  if (baseline === undefined || baseline === "none") {
    if (gates.length === 0) return undefined;
    const tables = now.profiles.map((profile) => tableOf(profile, metricsFor(now, profile, gates)));
    const skipped = { ...withoutBaseline(tables, gates), ...UNCOMPARED };
    return baseline === "none" ? skipped : notCompared({ kind: "problem", text: needsBaseline(gates) });
  }

  const rescored = now.profiles.filter(({ name }) => hasOtherRubric(baseline, now, name)).map(({ name }) => name);
  const problems = gates.map((gate) => judgingProblems(gate, baseline, now));
  const applied = gates.filter((_, index) => problems[index].length === 0);
  const metricsIn = (side: Snapshot, profile: ProfileSnapshot): SweepMetric[] =>
    metricsFor(side, profile, applied, profileIn(baseline, profile.name))
      .filter((metric) => !rescored.includes(profile.name) || !restsOnJudge(metric, baseline, profile.name));
  const [before, after] = [baseline, now].map((side) =>
    side.profiles.map((profile) => tableOf(profile, metricsIn(side, profile)))
  );
  const result = compareWithBaseline(before, after, applied, baseline.file);
  if (rescored.length > 0) {
    result.notCompared.push(`what the judge decided on ${someOf(rescored)}, as the judge or rubric differs.`);
  }
  return {
    file: baseline.file,
    ...result,
    reasons: [
      ...unsoundness(baseline, gates),
      ...problems.flat(),
      ...result.reasons ?? [],
      ...lostProfiles(baseline, now, applied),
      ...departures(baseline, now),
    ],
    tools: toolChanges(baseline, now),
    usage: usageChanges(baseline, now),
    setup: setupChanges(baseline, now),
  };
}

/** A comparison that was not made, and why. */
export function notCompared(why: BaselineReason): SweepComparison {
  const empty = { changes: [], losses: [], newlyFailing: [], unpaired: [], notCompared: [], gates: [] };
  return { ...UNCOMPARED, ...empty, reasons: [why] };
}

export function needsBaseline(gates: readonly DropGate[]): string {
  return `the drop gate on ${[...new Set(gates.map(gateName))].join(", ")} needs an earlier sweep. ` +
    "Give --baseline RUNS_FILE, or --baseline none for a first run";
}

/**
 * A gated metric stays when it has lost all its values, so that its gate cannot pass. `tool_success_rate` is compared
 * only under a gate: a question with no call has none, and would be reported as left out.
 */
function metricsFor(
  side: Snapshot,
  profile: ProfileSnapshot,
  gates: readonly DropGate[],
  stored?: ProfileSnapshot,
): SweepMetric[] {
  const planned = plannedIn(side, profile.name);
  return metricsOf(planned).filter(({ name, appliesTo, weight }) => {
    const isGated = gates.some(({ metric }) => metric === name);
    return isGated ? appliesTo(planned) || measures(stored, name) : !weight && measures(profile, name);
  });
}

function measures(profile: ProfileSnapshot | undefined, metric: string): boolean {
  return profile?.models.some(({ metrics }) => valuesIn(metrics, metric)) ?? false;
}

function tableOf(profile: ProfileSnapshot, metrics: SweepMetric[]): ScoreTable {
  return {
    name: profile.name,
    noun: QUESTION,
    metrics,
    headline: metrics.some(({ name }) => name === "score") ? "score" : "pass_rate",
    cases: profile.questions,
    variants: profile.models.map(({ label }) => label),
    column(model, metric): Float64Array {
      const values = valuesIn(modelIn(profile, model)?.metrics, metric);
      return Float64Array.from(profile.questions, (_, position) => values?.[position] ?? NaN);
    },
    settings: {},
  };
}

/** A question that the baseline lacks, or failed through an outage, could not drop. */
function unsoundness({ file, problem }: Snapshot, gates: readonly DropGate[]): BaselineReason[] {
  if (problem === undefined) return [];
  const text = `${file}: as a baseline, ${problem}`;
  if (gates.length === 0) return [{ kind: "caveat", text }];
  return [{ kind: "problem", text: `${text}. Give a finished sweep, with all its shards joined in one file` }];
}

/** Renaming or removing a profile removes its questions, though `--profile` may leave it out. */
function lostProfiles(baseline: Snapshot, now: Snapshot, gates: readonly DropGate[]): BaselineReason[] {
  const isChosen = (name: string): boolean => now.plan.selection.profiles?.includes(name) ?? true;
  return gates.flatMap((gate): BaselineReason[] => {
    const gated = baseline.profiles.filter((profile) => isChosen(profile.name) && measures(profile, gate.metric));
    const countIn = (profiles: readonly ProfileSnapshot[]): number =>
      profiles.flatMap(({ questions }) => questions).filter((question) => hasTag(question, gate.tag)).length;
    const gone = gated.filter(({ name }) => !profileIn(now, name));
    if (countIn(gone) <= MOST_GONE * countIn(gated) + NOISE) return [];
    const text = `${baseline.file}: cannot decide the drop gate on ${gateName(gate)}: over a fifth of the baseline's ` +
      `questions were removed with ${someOf(gone.map(({ name }) => name))}. ` +
      "Choose the profiles to compare with sweep --profile, or store a new baseline";
    return [{ kind: "problem", text, metric: gate.metric }];
  });
}

/** No gate watches a profile or model that is gone, so the verdict says so. */
function departures(baseline: Snapshot, now: Snapshot): BaselineReason[] {
  const labels = new Set(now.plan.models.map(({ label }) => label));
  const gone = [
    ...baseline.profiles.map(({ name }) => name).filter((name) => !profileIn(now, name)),
    ...baseline.plan.models.map(({ label }) => label).filter((label) => !labels.has(label)),
  ];
  return gone.length === 0 ? [] : [{ kind: "caveat", text: `only the baseline has ${someOf(gone)}` }];
}
