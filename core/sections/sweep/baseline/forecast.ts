import { InputError } from "../../../base/error.ts";
import { allGateReasons } from "../../../scores/baseline/reasons.ts";
import { gateName } from "../../../scores/gates/settings.ts";
import { hasTag } from "../../../scores/table.ts";
import type { Plan, PlannedProfile } from "../plan.ts";
import { metricsOf, sweepMetric } from "../scores.ts";
import { compareSweeps } from "./compare.ts";
import { type Baseline, matchesOf, modelIn, profileIn, type ProfileSnapshot, valuesIn } from "./snapshot.ts";

/** `lacks` names the metrics that a question will have no value for. */
export type Questions = (ProfileSnapshot["questions"][number] & { lacks?: string[] })[];

/**
 * Throws, before anything is spent, when the comparison could not be decided even if every answer were as good as the
 * baseline's. It makes that very comparison, so that the rules are written once.
 */
export function requireComparable(
  baseline: Baseline | undefined,
  plan: Plan,
  questionsOf: (profile: string) => Questions,
): void {
  const profiles = plan.profiles.map((planned) => {
    const stored = typeof baseline === "object" ? profileIn(baseline, planned.name) : undefined;
    return likeBaseline(plan, planned, questionsOf(planned.name), stored);
  });
  const comparison = compareSweeps(baseline, { file: "", plan, profiles });
  const problems = allGateReasons([], comparison).filter(({ kind }) => kind === "problem");
  if (problems.length > 0) throw new InputError(problems.map(({ text }) => `${text}.`));
}

/** Throws for a floor on a tag whose questions will have no value for it. */
export function requireMeasurable({ gates, profiles }: Plan, questionsOf: (profile: string) => Questions): void {
  for (const gate of gates.filter(({ tag }) => tag !== undefined)) {
    const tagged = profiles.filter((profile) => sweepMetric(gate.metric, profile.dimensions).appliesTo(profile))
      .map(({ name }) => ({ name, questions: questionsOf(name).filter((one) => hasTag(one, gate.tag)) }))
      .filter(({ questions }) => questions.length > 0);
    const empty = tagged.find(({ questions }) => questions.every(({ lacks }) => lacks?.includes(gate.metric)));
    if (tagged.length > 0 && !empty) continue;
    const where = empty ? ` in ${empty.name}` : "";
    throw new InputError(
      `cannot gate ${
        gateName(gate)
      }: no question with that tag${where} has the metric. Remove the gate, or add what it needs.`,
    );
  }
}

/** Each question scores as in the baseline, or else the best that it could. */
function likeBaseline(
  plan: Plan,
  planned: PlannedProfile,
  questions: Questions,
  stored: ProfileSnapshot | undefined,
): ProfileSnapshot {
  const profile: ProfileSnapshot = { name: planned.name, questions, models: [] };
  const matches = stored ? matchesOf(stored, profile) : [];
  // Every sweep has the tool use rate, which shows whether the two share anything.
  const needed = new Set(["tool_use_rate", ...plan.drop_gates?.map(({ metric }) => metric) ?? []]);
  const metrics = metricsOf(planned).filter(({ name, appliesTo }) => needed.has(name) && appliesTo(planned));
  profile.models = plan.models.map(({ label }) => ({
    label,
    rows: questions.length,
    unjudged: 0,
    metrics: metrics.map(({ name, range: [, best] }) => {
      const before = valuesIn(modelIn(stored, label)?.metrics, name);
      const values = questions.map(({ lacks }, position) => {
        if (lacks?.includes(name)) return null;
        const match = matches[position];
        return (match && before?.[match.position]) ?? best;
      });
      return { name, values };
    }),
    usage: [],
    tools: [],
  }));
  return profile;
}
