import { InputError, quote } from "../../base/error.ts";
import { suggest } from "../../base/suggest.ts";
import { applyGate, requireOneSpelling, requireTag } from "../../scores/gates/apply.ts";
import type { AppliedGate } from "../../scores/gates/describe.ts";
import { dropGateOf, type Gate, gateName, gateOf, merged, type Setting } from "../../scores/gates/settings.ts";
import { hasTag, type MetricInfo, scaleOf, type ScoreTable } from "../../scores/table.ts";
import type { Plan, PlannedProfile } from "./plan.ts";
import type { RowSummary } from "./row_summary.ts";
import { metricsOf, sweepMetric } from "./scores.ts";

/** Above this share of unjudged rows, the judged ones no longer speak for a model. */
const MOST_UNJUDGED = 0.1;

export interface SweepGate extends AppliedGate {
  profile: string;
  model: string;
}

/** What the flags add to a plan. */
export interface Decisions {
  failUnder: readonly Setting[];
  failOnDrop?: readonly Setting[];
  margin?: number;
}

/** The plan with its gates and margin. Those given replace inherited ones, and may name only the questions' `tags`. */
export function withDecisions(
  plan: Plan,
  inherited: Pick<Plan, "gates" | "drop_gates" | "margin"> | undefined,
  { failUnder, failOnDrop = [], margin = inherited?.margin }: Decisions,
  tags: readonly string[],
): Plan {
  const dimensions = plan.profiles.flatMap((profile) => profile.dimensions);
  const names = metricsOf({ dimensions }).map(({ name }) => name);
  const find = (text: string): MetricInfo => gateableMetric(text, names, plan);
  const given = failUnder.map((setting) => gateOf(setting, find, names));
  const givenDrops = failOnDrop.map((setting) => dropGateOf(setting, find, names));
  for (const gate of [...given, ...givenDrops]) {
    requireTag(gate, tags);
    requireOneSpelling(gate, tags);
  }
  const kept = inherited?.gates.map((gate) => gateOf([gateName(gate), gate.threshold], find, names));
  const keptDrops = inherited?.drop_gates?.map((gate) => dropGateOf([gateName(gate), gate.tolerance], find, names));
  const drops = merged(keptDrops ?? [], givenDrops);
  const isScored = plan.judge !== null && dimensions.length > 0;
  const scale = scaleOf(sweepMetric(isScored ? "score" : "pass_rate"));
  if (margin !== undefined && !(margin > 0 && margin < scale)) {
    throw new InputError(`--margin is ${margin}. Make it above 0 and below ${scale}, as in ${scale / 10}.`);
  }
  return { ...plan, gates: merged(kept ?? [], given), drop_gates: drops.length > 0 ? drops : undefined, margin };
}

function gateableMetric(text: string, names: readonly string[], { profiles, judge }: Plan): MetricInfo {
  const name = names.includes(text) ? text : names.find((known) => known.toLowerCase() === text.toLowerCase());
  if (name === undefined) throw new InputError(`unknown gate ${quote(text)}. ${suggest(text, names)}`);
  const metric = sweepMetric(name, profiles.flatMap(({ dimensions }) => dimensions));
  if (metric.isJudged && judge === null) {
    throw new InputError(
      `the gate ${quote(name)} needs a judge's scores. Add a judge, drop --no-judge, or gate pass_rate.`,
    );
  }
  if (!profiles.some(metric.appliesTo)) {
    throw new InputError(
      `the gate ${quote(name)} would check nothing: it needs ${metric.needs}. Add one or remove the gate.`,
    );
  }
  return metric;
}

/** Each gate on each model, if the profile has the gate's metric and tag. */
export function applySweepGates(
  gates: readonly Gate[],
  profile: PlannedProfile,
  table: ScoreTable,
  rows: readonly RowSummary[],
  models: readonly string[],
): SweepGate[] {
  return gates.flatMap((gate) => {
    const metric = sweepMetric(gate.metric, profile.dimensions);
    const gated = rows.filter((row) => hasTag(row, gate.tag));
    if (!metric.appliesTo(profile) || (gate.tag !== undefined && gated.length === 0)) return [];
    const answers = Map.groupBy(gated.filter(({ status }) => status !== "infra_error"), ({ model }) => model);
    return models.map((model) => {
      const { actual, passed } = applyGate(gate, table, model);
      const answered = answers.get(model) ?? [];
      const unjudged = metric.isJudged ? answered.filter(({ score }) => score === null).length : 0;
      const applied = { profile: profile.name, model, ...gate, actual: Number.isNaN(actual) ? null : actual };
      const error = tooManyUnjudged(unjudged, answered.length);
      if (error) return { ...applied, passed: false, error };
      return { ...applied, passed, error: applied.actual === null ? "no row has a value for it" : undefined };
    });
  });
}

export function tooManyUnjudged(unjudged: number, rows: number): string | undefined {
  if (unjudged <= MOST_UNJUDGED * rows) return undefined;
  return `${unjudged} of ${rows} rows are unjudged, over the limit of 10%`;
}
