import { count, someOf } from "../../../base/text.ts";
import type { Leaderboard } from "../../../results/runs/leaderboard.ts";
import type { ProfileSummary, Summary } from "../../../results/runs/summary.ts";
import { capitalised } from "../parts/words.ts";
import { type Measure, measureOf, perThousand } from "../parts/measures.ts";

export interface Decision {
  /** Which model, and at what cost. */
  choice: string;
  /** How sure that is. */
  certainty: string;
}

type Sweep = Pick<Summary, "complete" | "shard" | "problems" | "gates" | "forbidden" | "baseline">;

/**
 * It says to use a model only when the profile's verdict names it, the sweep is whole and the model failed nothing.
 * The highest mean alone may lose where both are scored.
 */
export function decisionOf(profile: ProfileSummary, sweep: Sweep): Decision {
  const { verdict, models } = profile;
  const measure = measureOf(profile);
  if (!measure) return { choice: "No ranking", certainty: "No answer was judged or checked." };
  const priced = (model: string): string => `${model}, at ${costOf(profile, model)}`;
  if (!verdict) {
    const { mean, low, high } = models[0][measure.metric]!;
    const [value, ...ends] = [mean, low, high].map(measure.text);
    const range = ends.join(" to ");
    // With one model the question is how well the server does, and there is no model to choose.
    if (models.length === 1) {
      const choice = `${capitalised(measure.title)} ${value}`;
      return { choice, certainty: `We are 95% sure that it is ${range}. The model is ${priced(models[0].model)}.` };
    }
    const certainty = `Its ${measure.title} is ${value} (95% sure: ${range}). No other model has one.`;
    return { choice: priced(models[0].model), certainty };
  }
  const { leader, winner, recommendation } = verdict;
  if (!sweep.complete || sweep.shard || sweep.problems.length > 0) {
    const unsettled = sweep.complete ? "The sweep could not be evaluated" : "The sweep is incomplete";
    const why = sweep.shard ? "This is one shard of the sweep" : unsettled;
    return { choice: "No decision yet", certainty: `${why}. So far the leader is ${priced(leader)}.` };
  }
  const dropGates = sweep.baseline?.gates.map(({ section, variant, passed }) => ({
    profile: section,
    model: variant,
    passed,
  }));
  const failures = [
    ...[...sweep.gates, ...dropGates ?? []].filter(({ passed }) => !passed),
    ...sweep.forbidden?.calls ?? [],
  ];
  const hasFailed = (model: string): boolean =>
    failures.some((one) => one.profile === profile.name && one.model === model);
  if (recommendation && !hasFailed(recommendation.model)) {
    const behind = gapText(Math.max(0, recommendation.worst_gap), measure);
    return {
      choice: `Use ${priced(recommendation.model)}`,
      certainty: `We are 95% sure that its ${measure.title} is at most ${behind} below that of the leader, ${
        priced(leader)
      }.`,
    };
  }
  if (winner === null) {
    return { choice: "No clear winner", certainty: `The leader is ${priced(leader)}. ${doubtOf(verdict)}` };
  }
  const closest = verdict.pairs.filter(({ a }) => a === winner).toSorted((x, y) => x.delta.low - y.delta.low)[0];
  const [low, high] = [closest.delta.low, closest.delta.high].map((gap) => gapText(gap, measure));
  const lead =
    `It beats every other model that was scored. We are 95% sure that its ${measure.title} is ${low} to ${high} above that of ${closest.b}.`;
  return hasFailed(winner)
    ? { choice: `The best is ${priced(winner)}, but it fails`, certainty: lead }
    : { choice: `Use ${priced(winner)}`, certainty: lead };
}

function costOf({ models }: ProfileSummary, name: string): string {
  const { cost_usd: cost } = models.find(({ model }) => model === name)!;
  return cost === null ? "an unknown cost" : `${perThousand(cost)} for 1,000 questions`;
}

function gapText(gap: number, { metric }: Measure): string {
  return metric === "score" ? gap.toFixed(2) : `${(100 * gap).toFixed(1)} points`;
}

function doubtOf({ leader, pairs, summary }: Leaderboard): string {
  const open = pairs.filter(({ a, significant }) => a === leader && !significant);
  if (open.length === 0) return summary;
  const { questions, power } = open[0];
  const rivals = someOf(open.map(({ b }) => b));
  const doubt = `${count(questions, "question")} cannot tell it from ${rivals}`;
  return power?.needed ? `${doubt}; that would take about ${Number(power.needed.toPrecision(2))}.` : `${doubt}.`;
}
