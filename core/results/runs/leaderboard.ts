import { dollars, someOf } from "../../base/text.ts";
import type { GateResult } from "../../scores/gates/apply.ts";
import { type Costs, rankVariants, recommend, sizeOf } from "../../scores/ranking.ts";
import { metricIn, scaleOf, type ScoreTable } from "../../scores/table.ts";

/**
 * What a profile's summary calls its `verdict`. Null unless two or more models have a score. With a `doubt`, no gap
 * between two models can be trusted, and nothing is declared.
 */
export function leaderboardOf(
  table: ScoreTable,
  models: readonly { model: string; cost_usd: number | null }[],
  gates: readonly GateResult[],
  givenMargin: number | undefined,
  doubt?: string,
) {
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
    /** Each on the questions scored for both. */
    pairs: doubt ? [] : ranking.pairs.map((pair) => ({ ...pair, questions: sizeOf(pair) })),
    summary: doubt ? `No winner is declared: ${doubt}.` : sentences.filter(Boolean).join(" "),
  };
}
