import { InputError, quote } from "../../base/error.ts";
import { suggest } from "../../base/suggest.ts";
import { allGateReasons } from "../../scores/baseline/reasons.ts";
import type { BaselineResult } from "../../scores/baseline/result.ts";
import { applyGate, forEachTag, type GateResult, requireOneSpelling, requireTag } from "../../scores/gates/apply.ts";
import { type Gate, gateName, type GateSettings, gatesOf, merged } from "../../scores/gates/settings.ts";
import { casesByTag, metricIn, type MetricInfo, scaleOf, type ScoreTable } from "../../scores/table.ts";
import { gatesIn, type Plan, type PlannedProfile } from "./plan.ts";
import { metricsOf, type RowMetric, rowMetric } from "./scores.ts";

export type SweepGate = GateResult & { profile: string; model: string };

/** What the flags add to a plan. */
export interface Decisions extends GateSettings {
  margin?: number;
  acceptChanges?: boolean;
}

/** The plan with its gates and margin. Those given replace inherited ones, and may name only the questions' `tags`. */
export function withDecisions(
  plan: Plan,
  inherited: Plan | undefined,
  decisions: Decisions,
  tags: readonly string[],
): Plan {
  const { margin = inherited?.margin, acceptChanges = inherited?.accept_changes } = decisions;
  const names = [...new Set(plan.profiles.flatMap(metricsOf).map(({ name }) => name))];
  const find = (text: string): MetricInfo => gateableMetric(text, names, plan);
  const given = gatesOf(decisions, find, names);
  for (const gate of [...given.gates, ...given.dropGates]) {
    requireTag(gate, tags);
    requireOneSpelling(gate, tags);
  }
  for (const { metric } of inherited ? gatesIn(inherited) : []) find(metric);
  const drops = merged(inherited?.drop_gates ?? [], given.dropGates);
  const isScored = plan.judge !== null && plan.profiles.some(({ dimensions }) => dimensions.length > 0);
  const scale = scaleOf(rowMetric(isScored ? "score" : "pass_rate"));
  if (margin !== undefined && !(margin > 0 && margin < scale)) {
    throw new InputError(`--margin is ${margin}. Make it above 0 and below ${scale}, as in ${scale / 10}.`);
  }
  const gates = merged(inherited?.gates ?? [], given.gates);
  return {
    ...plan,
    gates,
    drop_gates: drops.length > 0 ? drops : undefined,
    margin,
    accept_changes: acceptChanges || undefined,
  };
}

function gateableMetric(text: string, names: readonly string[], { profiles, judge }: Plan): MetricInfo {
  const name = names.includes(text) ? text : names.find((known) => known.toLowerCase() === text.toLowerCase());
  if (name === undefined) throw new InputError(`unknown gate ${quote(text)}. ${suggest(text, names)}`);
  const metric = rowMetric(name, profiles.flatMap(({ dimensions }) => dimensions));
  if (metric.isJudged && judge === null) {
    throw new InputError(
      `the gate ${quote(name)} needs a judge's scores. Add a judge, drop --no-judge, or gate pass_rate.`,
    );
  }
  if (!profiles.some(metric.appliesTo)) throw checksNothing(metric);
  return metric;
}

export function checksNothing({ name, needs }: RowMetric): InputError {
  return new InputError(`the gate ${quote(name)} would check nothing: it needs ${needs}. Add one or remove the gate.`);
}

/** Each gate on each model, if the table's profile has the gate's metric and tag. */
export function applySweepGates(gates: readonly Gate[], profile: PlannedProfile, table: ScoreTable): SweepGate[] {
  return forEachTag(gates, [table])
    .filter(({ metric, tag }) =>
      metricIn(table, metric) && rowMetric(metric, profile.dimensions).appliesTo(profile) &&
      (tag === undefined || casesByTag(table).has(tag))
    )
    .flatMap((gate) =>
      table.variants.map((model) => ({ profile: table.name, model, ...applyGate(gate, table, model) }))
    );
}

/** Why gates cannot be decided. Each of those that are `due` must have been applied to some profile. */
export function gateProblems(due: readonly Gate[], applied: readonly SweepGate[], baseline?: BaselineResult): string[] {
  const isApplied = ({ metric, tag }: Gate): boolean =>
    applied.some((one) => one.metric === metric && (tag === "*" ? one.tag : one.tag === tag));
  return [
    ...due.filter((gate) => !isApplied(gate))
      .map((gate) =>
        `cannot gate ${gateName(gate)}: no case with that tag has the metric. Remove the gate, or add what it needs`
      ),
    ...allGateReasons(applied, baseline).filter(({ kind }) => kind === "problem").map(({ text }) => text),
  ];
}
