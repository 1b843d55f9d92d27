import { decimal, dollars, someOf } from "../../base/text.ts";
import { rankVariants, sizeOf } from "../../scores/ranking.ts";
import { metricIn, scaleOf, type ScoreTable } from "../../scores/table.ts";
import { differences, known } from "../../stats/basics.ts";
import { DEFAULT_BOOTSTRAP } from "../../stats/bootstrap.ts";
import type { Pair } from "../../stats/schema.ts";
import { worstGap } from "../../stats/worst_gap.ts";
import type { SweepGate } from "./gates.ts";
import type { ModelSummary } from "./model_summary.ts";

/** What a profile's summary calls its `verdict`. */
export interface Leaderboard {
  metric: string;
  /** The model with the highest mean. */
  leader: string;
  /** The leader, if it is shown to beat every other model that has a score. */
  winner: string | null;
  /** The cheapest model that costs less than the leader, meets the gates and is shown to be within `margin` of it. */
  cheapest_not_worse: string | null;
  margin: number;
  /** That model's cost for a question, and the furthest below the leader that the data allows it to be. */
  recommendation: { model: string; cost_usd: number; worst_gap: number } | null;
  /** The models with no score, which are in no pair. */
  left_out: string[];
  /** Each on the questions scored for both. */
  pairs: (Pair & { questions: number })[];
  summary: string;
  /** Present when tasks may have shared state through these tools. Nothing is then declared, and no pair is tested. */
  varying_tools?: string[];
}

/** For when no gap between two models can be trusted. */
export function withoutWinner(leaderboard: Leaderboard, why: string, varying?: string[]): Leaderboard {
  return {
    ...leaderboard,
    winner: null,
    cheapest_not_worse: null,
    recommendation: null,
    pairs: [],
    summary: `No winner is declared: ${why}.`,
    varying_tools: varying,
  };
}

/** Null unless two or more models have a score. */
export function leaderboardOf(
  table: ScoreTable,
  models: readonly Pick<ModelSummary, "model" | "cost_usd">[],
  gates: readonly SweepGate[],
  givenMargin: number | undefined,
): Leaderboard | null {
  const metric = table.headline;
  const ranking = rankVariants(table, metric, DEFAULT_BOOTSTRAP, true);
  if (!ranking) return null;
  const { leader, winner, pairs, ranked: [best, ...others] } = ranking;
  const scale = scaleOf(metricIn(table, metric)!);
  const margin = givenMargin ?? scale / 10;
  const costs = new Map(models.map(({ model, cost_usd }) => [model, cost_usd ?? NaN]));

  const cheaper = others.filter(({ name }) => costs.get(name)! < costs.get(leader)!)
    .map(({ name, values }) => ({ name, gaps: known(differences(best.values, values)) }))
    .filter(({ gaps }) => gaps.length > 0)
    .map(({ name, gaps }) => ({ model: name, cost_usd: costs.get(name)!, worst_gap: worstGap(gaps, scale) }))
    .sort((a, b) => a.cost_usd - b.cost_usd);
  const meetsGates = (model: string): boolean => gates.every((gate) => gate.model !== model || gate.passed);
  const recommendation = cheaper.find(({ model, worst_gap }) => worst_gap <= margin && meetsGates(model)) ?? null;

  const leftOut = table.variants.filter((model) => !ranking.ranked.some(({ name }) => name === model));
  const within = `within ${margin} of ${leader}`;
  const sentences = [
    ranking.summary,
    recommendation
      ? `${recommendation.model} is the cheapest model shown to be ${within}: it costs ${
        dollars(recommendation.cost_usd)
      } ` +
        `a question against ${dollars(costs.get(leader)!)}, and is at worst ${
          decimal(Math.max(0, recommendation.worst_gap))
        } behind (95%).`
      : cheaper.length > 0 &&
        `No cheaper model is shown to be ${within}${gates.length > 0 ? " and meets the gates" : ""}.`,
    leftOut.length > 0 && `Left out, having no score: ${someOf(leftOut)}.`,
  ];
  return {
    metric,
    leader,
    winner,
    cheapest_not_worse: recommendation?.model ?? null,
    margin,
    recommendation,
    left_out: leftOut,
    pairs: pairs.map((pair) => ({ ...pair, questions: sizeOf(pair) })),
    summary: sentences.filter(Boolean).join(" "),
  };
}
