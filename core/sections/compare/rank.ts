import { rankVariants } from "../../scores/ranking.ts";
import { NOISE } from "../../stats/basics.ts";
import type { BootstrapSettings } from "../../stats/bootstrap.ts";
import type { QuerySet, RunScores } from "../retrieval/score.ts";
import type { ComparisonResult } from "./result.ts";
import { comparisonScores } from "./scores.ts";

const MOVERS = 10;

export function comparisonOf(
  { settings, scored, skipped }: QuerySet,
  runs: readonly { name: string; scores: RunScores }[],
  metric: string,
  bootstrap: BootstrapSettings,
): ComparisonResult {
  const perQuery = (columns: readonly Float64Array[]): ComparisonResult["perQuery"] =>
    scored.map(({ id, digest }, at) => ({ queryId: id, values: columns.map((values) => values[at]), digest }));
  const unranked = perQuery(runs.map(({ scores }) => scores.values.get(metric)!));
  const table = {
    name: "comparison",
    ...comparisonScores({ metric, configs: [...runs], perQuery: unranked, settings }),
  };
  const { ranked, pairs, summary } = rankVariants(table, metric, bootstrap)!;
  const scoresOf = new Map(runs.map(({ name, scores }) => [name, scores]));
  const { a: winner, b: runnerUp, ...gap } = pairs[0];
  const movers = scored
    .map(({ id }, at) => {
      const first = ranked[0].values[at], second = ranked[1].values[at];
      return { queryId: id, winner: first, runnerUp: second, delta: first - second };
    })
    .filter(({ delta }) => Math.abs(delta) > NOISE)
    .sort((a, b) => Math.abs(b.delta) - Math.abs(a.delta))
    .slice(0, MOVERS);
  return {
    metric,
    bootstrap,
    configs: ranked.map(({ name, interval }, index) => ({
      name,
      rank: index + 1,
      metrics: scoresOf.get(name)!.means,
      interval,
      missingFromRun: scoresOf.get(name)!.missingFromRun,
    })),
    winner,
    runnerUp,
    ...gap,
    pairs,
    movers,
    summary,
    queries: scored.length,
    skippedQueries: skipped,
    settings,
    perQuery: perQuery(ranked.map(({ values }) => values)),
  };
}
