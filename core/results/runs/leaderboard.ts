import { dollars, someOf } from "../../base/text.ts";
import { type Costs, rankVariants, recommend, sizeOf } from "../../scores/ranking.ts";
import { metricIn, scaleOf, type ScoreTable } from "../../scores/table.ts";
import type { Pair } from "../../stats/schema.ts";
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
  const ranking = rankVariants(table, metric);
  if (!ranking) return null;
  const { leader, winner, pairs } = ranking;
  const scale = scaleOf(metricIn(table, metric)!);
  const margin = givenMargin ?? scale / 10;
  const costs = new Map(models.map(({ model, cost_usd }) => [model, cost_usd ?? NaN]));

  const meetsGates = (model: string): boolean => gates.every((gate) => gate.model !== model || gate.passed);
  const prices: Costs = {
    noun: "model",
    of: (model) => costs.get(model)!,
    text: (cost, leaders) => `it costs ${dollars(cost)} a question against ${dollars(leaders)}`,
    meetsGates: gates.length > 0 ? meetsGates : undefined,
  };
  const { choice, sentence } = recommend(ranking, prices, margin, scale);
  const recommendation = choice ? { model: choice.name, cost_usd: choice.cost, worst_gap: choice.worstGap } : null;
  const leftOut = table.variants.filter((model) => !ranking.ranked.some(({ name }) => name === model));
  const sentences = [
    ranking.summary,
    sentence,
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
