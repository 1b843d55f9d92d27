import { rankVariants } from "../../scores/ranking.ts";
import { unjudgedCaveat } from "../../scores/unjudged.ts";
import { NOISE } from "../../stats/basics.ts";
import type { BootstrapSettings } from "../../stats/bootstrap.ts";
import { evidenceOf, keptQueries } from "../retrieval/evidence.ts";
import { describeQuery, type QuerySet } from "../retrieval/query_set.ts";
import type { RunScores } from "../retrieval/score.ts";
import type { ComparisonResult } from "./result.ts";
import { comparisonScores } from "./scores.ts";
import { unevenness } from "./uneven.ts";

const MOVERS = 10;

export function comparisonOf(
  queries: QuerySet,
  runs: readonly { name: string; scores: RunScores }[],
  metric: string,
  bootstrap: BootstrapSettings,
): ComparisonResult {
  const { settings, scored, skipped, explained } = queries;
  const perQuery = (columns: readonly Float64Array[]): ComparisonResult["perQuery"] =>
    scored.map(({ id }, at) => ({
      queryId: id,
      values: columns.map((values) => values[at]),
      ...describeQuery(queries, at),
    }));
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
      const first = ranked[0].values[at];
      const second = ranked[1].values[at];
      return { queryId: id, winner: first, runnerUp: second, delta: first - second };
    })
    .filter(({ delta }) => Math.abs(delta) > NOISE)
    .sort((a, b) => Math.abs(b.delta) - Math.abs(a.delta))
    .slice(0, MOVERS);
  const sides = ranked.map(({ name }) => ({ name, ...scoresOf.get(name)! }));
  const spread = ranked[0].values.map((value, at) =>
    -Math.max(...ranked.map(({ values }) => Math.abs(value - values[at])))
  );
  const kept = keptQueries(queries, [ranked[0].values, spread]);
  const caveats = sides.slice(1).flatMap((behind) =>
    unjudgedCaveat(
      { name: winner, judgedShare: sides[0].facts.judgedShare },
      { name: behind.name, judgedShare: behind.facts.judgedShare },
      settings.judgedOnly ? 0 : sides[0].means[metric] - behind.means[metric],
    ) ?? []
  );
  return {
    metric,
    bootstrap,
    configs: ranked.map(({ name, interval }, index) => ({
      name,
      rank: index + 1,
      metrics: scoresOf.get(name)!.means,
      interval,
      missingFromRun: scoresOf.get(name)!.missingFromRun,
      facts: scoresOf.get(name)!.facts,
    })),
    winner,
    runnerUp,
    ...gap,
    pairs,
    movers,
    summary: unevenness(sides) ?? [summary, ...caveats.slice(0, 1)].join(" "),
    queries: scored.length,
    skippedQueries: skipped,
    settings,
    ...explained !== undefined && { explain: scored[explained].id },
    perQuery: perQuery(ranked.map(({ values }) => values)).map((query, at) =>
      kept.has(at) ? { ...query, evidence: sides.map(({ run }) => evidenceOf(queries, run, at)) } : query
    ),
  };
}
