import { count, decimal, pText, range } from "../../base/text.ts";
import { NOISE } from "../../stats/basics.ts";
import type { BootstrapSettings } from "../../stats/bootstrap.ts";
import { comparePaired } from "../../stats/paired.ts";
import type { ComparisonResult } from "../retrieval/result.ts";
import type { QuerySet, RunScores } from "../retrieval/score.ts";

const MOVERS = 10;

export function comparisonOf(
  { settings, scored, skipped }: QuerySet,
  runs: readonly { name: string; scores: RunScores }[],
  metric: string,
  bootstrap: BootstrapSettings,
): ComparisonResult {
  const candidates = runs.map((run) => ({ ...run, values: run.scores.values.get(metric)! }));
  const { ranked, pairs } = comparePaired(candidates, bootstrap);
  const { a: winner, b: runnerUp, ...gap } = pairs[0];
  const movers = scored
    .map(({ id }, at) => {
      const first = ranked[0].values[at], second = ranked[1].values[at];
      return { queryId: id, winner: first, runnerUp: second, delta: first - second };
    })
    .filter(({ delta }) => Math.abs(delta) > NOISE)
    .sort((a, b) => Math.abs(b.delta) - Math.abs(a.delta))
    .slice(0, MOVERS);
  const evidence = `by ${decimal(gap.delta.mean)} (${range(gap.delta)}, p ${pText(gap.pValue)}) on ` +
    count(scored.length, "query", "queries");
  return {
    metric,
    bootstrap,
    configs: ranked.map(({ name, scores, interval }, index) => ({
      name,
      rank: index + 1,
      metrics: scores.means,
      interval,
      missingFromRun: scores.missingFromRun,
    })),
    winner,
    runnerUp,
    ...gap,
    pairs,
    movers,
    summary: gap.significant
      ? `${winner} beats ${runnerUp} in ${metric} ${evidence}.`
      : `We cannot tell whether ${winner} or ${runnerUp} is better in ${metric}: ${winner} leads ${evidence}.`,
    queries: scored.length,
    skippedQueries: skipped,
    settings,
    perQuery: scored.map(({ id, digest }, at) => ({
      queryId: id,
      values: ranked.map((run) => run.values[at]),
      digest,
    })),
  };
}
