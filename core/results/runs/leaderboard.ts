import { dollars, someOf } from "../../base/text.ts";
import type { GateResult } from "../../scores/gates/apply.ts";
import { type Costs, rankVariants, recommend, sizeOf } from "../../scores/ranking.ts";
import { metricIn, scaleOf, type ScoreTable } from "../../scores/table.ts";
import type { Pair } from "../../stats/schema.ts";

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

/** Null unless two or more models have a score. With a `doubt`, no gap can be trusted, and nothing is declared. */
export function leaderboardOf(
  table: ScoreTable,
  models: readonly { model: string; cost_usd: number | null }[],
  gates: readonly GateResult[],
  givenMargin: number | undefined,
  doubt?: string,
): Leaderboard | null {
  const metric = table.headline;
  const ranking = rankVariants(table, metric);
  if (!ranking) return null;
  const scale = scaleOf(metricIn(table, metric)!);
  const margin = givenMargin ?? scale / 10;
  const meetsGates = (model: string): boolean => gates.every((gate) => gate.model !== model || gate.passed);
  const prices: Costs = {
    noun: "model",
    of: (name) => models.find(({ model }) => model === name)!.cost_usd ?? NaN,
    text: (cost, leaders) => `it costs ${dollars(cost)} a question against ${dollars(leaders)}`,
    meetsGates: gates.length > 0 ? meetsGates : undefined,
  };
  const { choice, sentence } = doubt ? {} : recommend(ranking, prices, margin, scale);
  const leftOut = table.variants.filter((model) => !ranking.ranked.some(({ name }) => name === model));
  const sentences = [ranking.summary, sentence, leftOut.length > 0 && `Left out, having no score: ${someOf(leftOut)}.`];
  return {
    metric,
    leader: ranking.leader,
    winner: doubt ? null : ranking.winner,
    cheapest_not_worse: choice?.name ?? null,
    margin,
    recommendation: choice ? { model: choice.name, cost_usd: choice.cost, worst_gap: choice.worstGap } : null,
    left_out: leftOut,
    pairs: doubt ? [] : ranking.pairs.map((pair) => ({ ...pair, questions: sizeOf(pair) })),
    summary: doubt ? `No winner is declared: ${doubt}.` : sentences.filter(Boolean).join(" "),
  };
}
