import { InputError, quote } from "../../base/error.ts";
import { suggest } from "../../base/suggest.ts";
import { applyGate, requireTag } from "../../scores/gates/apply.ts";
import type { AppliedGate } from "../../scores/gates/describe.ts";
import { type Gate, gateName, gateOf, merged, type Setting } from "../../scores/gates/settings.ts";
import { hasTag, type MetricInfo, scaleOf, type ScoreTable } from "../../scores/table.ts";
import type { Plan, PlannedProfile } from "./plan.ts";
import type { RowSummary } from "./row_summary.ts";
import { BUILT_IN_METRICS, sweepMetric } from "./scores.ts";

/** Above this share of unjudged rows, the judged ones no longer speak for a model. */
const MOST_UNJUDGED = 0.1;

export interface SweepGate extends AppliedGate {
  profile: string;
  model: string;
}

/** What the flags add to a plan. */
export interface Decisions {
  failUnder: readonly Setting[];
  margin?: number;
}

const isRate = (metric: string): boolean => metric === "pass_rate" || metric === "tool_use_rate";

function appliesTo({ dimensions, checked }: PlannedProfile, metric: string): boolean {
  if (isRate(metric)) return metric === "tool_use_rate" || checked;
  return metric === "score" ? dimensions.length > 0 : dimensions.includes(metric);
}

/** The plan with its gates and margin. Those given replace inherited ones, and may name only the questions' `tags`. */
export function withDecisions(
  plan: Plan,
  inherited: Pick<Plan, "gates" | "margin"> | undefined,
  { failUnder, margin = inherited?.margin }: Decisions,
  tags: readonly string[],
): Plan {
  const names = [
    ...new Set([...Object.keys(BUILT_IN_METRICS), ...plan.profiles.flatMap(({ dimensions }) => dimensions)]),
  ];
  const read = (setting: Setting): Gate => gateOf(setting, (text) => gateableMetric(text, names, plan), names);
  const given = failUnder.map(read);
  for (const gate of given) requireTag(gate, tags);
  const kept = inherited?.gates.map((gate) => read([gateName(gate), gate.threshold])) ?? [];
  const scale = scaleOf(sweepMetric(plan.judge === null ? "pass_rate" : "score"));
  if (margin !== undefined && !(margin > 0 && margin < scale)) {
    throw new InputError(`--margin is ${margin}. Make it above 0 and below ${scale}, as in ${scale / 10}.`);
  }
  return { ...plan, gates: merged(kept, given), margin };
}

function gateableMetric(text: string, names: readonly string[], { profiles, judge }: Plan): MetricInfo {
  const metric = names.includes(text) ? text : names.find((known) => known.toLowerCase() === text.toLowerCase());
  if (metric === undefined) throw new InputError(`unknown gate ${quote(text)}. ${suggest(text, names)}`);
  if (!isRate(metric) && judge === null) {
    throw new InputError(
      `the gate ${quote(metric)} needs a judge's scores. Add a judge, drop --no-judge, or gate pass_rate.`,
    );
  }
  if (!profiles.some((profile) => appliesTo(profile, metric))) {
    const needed = isRate(metric) ? "a question with checks or expected_calls" : "a profile with dimensions";
    throw new InputError(
      `the gate ${quote(metric)} would check nothing: it needs ${needed}. Add one or remove the gate.`,
    );
  }
  return sweepMetric(metric);
}

/** Each gate on each model, if the profile has the gate's metric and tag. */
export function applySweepGates(
  gates: readonly Gate[],
  profile: PlannedProfile,
  table: ScoreTable,
  rows: readonly RowSummary[],
  models: readonly string[],
): SweepGate[] {
  return gates.filter(({ metric }) => appliesTo(profile, metric)).flatMap((gate) => {
    const gated = rows.filter((row) => hasTag(row, gate.tag));
    if (gate.tag !== undefined && gated.length === 0) return [];
    const answers = Map.groupBy(gated.filter(({ status }) => status !== "infra_error"), ({ model }) => model);
    return models.map((model) => {
      const { actual, passed } = applyGate(gate, table, model);
      const answered = answers.get(model) ?? [];
      const unjudged = isRate(gate.metric) ? 0 : answered.filter(({ score }) => score === null).length;
      const applied = { profile: profile.name, model, ...gate, actual: Number.isNaN(actual) ? null : actual };
      if (unjudged > MOST_UNJUDGED * answered.length) {
        const error = `${unjudged} of ${answered.length} rows are unjudged, over the limit of 10%`;
        return { ...applied, passed: false, error };
      }
      return { ...applied, passed, error: applied.actual === null ? "no row has a value for it" : undefined };
    });
  });
}
