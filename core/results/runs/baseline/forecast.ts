import { InputError } from "../../../base/error.ts";
import { ACCEPT_CHANGES } from "../../../scores/baseline/drop_gate.ts";
import { allGateReasons } from "../../../scores/baseline/reasons.ts";
import { gateName } from "../../../scores/gates/settings.ts";
import { hasTag } from "../../../scores/table.ts";
import type { Plan, PlannedProfile } from "../plan.ts";
import { metricsOf, rowMetric } from "../scores.ts";
import { compareSweeps } from "./compare.ts";
import type { Baseline, ProfileSnapshot } from "./snapshot.ts";

/** `lacks` names the metrics that a question will have no value for. */
export type Questions = (ProfileSnapshot["questions"][number] & { lacks?: string[] })[];

/**
 * Throws, before anything is spent, when the comparison could not be decided even if every answer were perfect.
 * It makes that very comparison, so that the rules are written once.
 */
export function requireComparable(
  baseline: Baseline | undefined,
  plan: Plan,
  questionsOf: (profile: string) => Questions,
): void {
  const profiles = plan.profiles.map((planned) => atBest(plan, planned, questionsOf(planned.name)));
  const comparison = compareSweeps(baseline, { file: "", plan, profiles });
  // Whether edits need accepting shows only in the answers.
  const problems = allGateReasons([], comparison).filter(({ kind, text }) =>
    kind === "problem" && !text.includes(ACCEPT_CHANGES)
  );
  if (problems.length > 0) throw new InputError(problems.map(({ text }) => `${text}.`));
}

/** Throws for a floor on a tag whose questions will have no value for it. */
export function requireMeasurable({ gates, profiles }: Plan, questionsOf: (profile: string) => Questions): void {
  for (const gate of gates.filter(({ tag }) => tag !== undefined && tag !== "*")) {
    const tagged = profiles.filter((profile) => rowMetric(gate.metric, profile.dimensions).appliesTo(profile))
      .map(({ name }) => ({ name, questions: questionsOf(name).filter((one) => hasTag(one, gate.tag)) }))
      .filter(({ questions }) => questions.length > 0);
    const empty = tagged.find(({ questions }) => questions.every(({ lacks }) => lacks?.includes(gate.metric)));
    if (tagged.length > 0 && !empty) continue;
    const fault = `no question with that tag${empty ? ` in ${empty.name}` : ""} has the metric`;
    throw new InputError(`cannot gate ${gateName(gate)}: ${fault}. Remove the gate, or add what it needs.`);
  }
}

/** Each question scores the best that it could. */
function atBest(plan: Plan, planned: PlannedProfile, questions: Questions): ProfileSnapshot {
  const profile: ProfileSnapshot = { name: planned.name, questions, has_votes: true, models: [] };
  // Every sweep has the tool use rate, which shows whether the two share anything.
  const needed = new Set(["tool_use_rate", ...plan.drop_gates?.map(({ metric }) => metric) ?? []]);
  const metrics = metricsOf(planned).filter(({ name, appliesTo }) => needed.has(name) && appliesTo(planned));
  profile.models = plan.models.map(({ label }) => ({
    label,
    rows: questions.length,
    unjudged: 0,
    metrics: metrics.map(({ name, range: [low, high], isBudget }) => ({
      name,
      values: questions.map(({ lacks }) => lacks?.includes(name) ? null : isBudget ? low : high),
    })),
    usage: [],
    tools: [],
  }));
  return profile;
}
