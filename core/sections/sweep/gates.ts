import { InputError, quote } from "../../base/error.ts";
import { suggest } from "../../base/suggest.ts";
import { type Gate, meets } from "../../suite/gates.ts";
import { merged, type Setting } from "../../scores/gates/settings.ts";
import type { Plan, PlannedProfile } from "./plan.ts";
import { SCALE } from "./row.ts";
import { MEASURES, type ModelSummary } from "./model_summary.ts";

/** Above this share of unjudged rows, the judged ones no longer speak for a model. */
const MOST_UNJUDGED = 0.1;

export interface SweepGate extends Gate {
  profile: string;
  model: string;
  actual: number | null;
  passed: boolean;
  /** Why the gate could not be evaluated. */
  error?: string;
}

const isRate = (metric: string): boolean => metric === "pass_rate" || metric === "tool_use_rate";

function appliesTo({ dimensions, checked }: PlannedProfile, metric: string): boolean {
  if (isRate(metric)) return metric === "tool_use_rate" || checked;
  return metric === "score" ? dimensions.length > 0 : dimensions.includes(metric);
}

/** `given` gates replace inherited ones of the same name. */
export function gatesOf(plan: Plan, inherited: Plan["gates"], given: readonly Setting[]): Plan["gates"] {
  const kept = inherited.map(({ metric, threshold }) => sweepGateOf([metric, threshold], plan));
  return merged(kept, given.map((setting) => sweepGateOf(setting, plan)));
}

/** A gate that this sweep can evaluate. */
function sweepGateOf([name, threshold]: Setting, { profiles, judge }: Pick<Plan, "profiles" | "judge">): Gate {
  const names = [...new Set([...Object.keys(MEASURES), ...profiles.flatMap(({ dimensions }) => dimensions)])];
  const metric = names.includes(name) ? name : names.find((known) => known.toLowerCase() === name.toLowerCase());
  if (metric === undefined) throw new InputError(`unknown gate ${quote(name)}. ${suggest(name, names)}`);
  const [low, high] = isRate(metric) ? [0, 1] : [SCALE.lowest, SCALE.highest];
  if (threshold === undefined || threshold < low || threshold > high) {
    throw new InputError(
      `the gate ${quote(metric)} needs a threshold from ${low} to ${high}, as in "${metric}=${high * 0.8}".`,
    );
  }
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
  return { metric, threshold };
}

export function applySweepGates(
  gates: readonly Gate[],
  profile: PlannedProfile,
  models: readonly ModelSummary[],
): SweepGate[] {
  return gates.filter(({ metric }) => appliesTo(profile, metric)).flatMap(({ metric, threshold }) =>
    models.map((standing) => {
      const { model, answered, judged } = standing, actual = valueOf(standing, metric);
      const error = !isRate(metric) && answered - judged > MOST_UNJUDGED * answered
        ? `${answered - judged} of ${answered} rows are unjudged, over the limit of 10%`
        : actual === null
        ? "no row has a value for it"
        : undefined;
      return {
        profile: profile.name,
        model,
        metric,
        threshold,
        actual,
        passed: !error && meets(actual!, threshold),
        error,
      };
    })
  );
}

function valueOf(standing: ModelSummary, metric: string): number | null {
  if (metric === "tool_use_rate") return standing.tool_use_rate;
  return (metric === "score" || metric === "pass_rate" ? standing[metric] : standing.dimensions[metric])?.mean ?? null;
}
