import { rankVariants, recommend } from "../../scores/ranking.ts";
import { unjudgedCaveat } from "../../scores/unjudged.ts";
import { NOISE } from "../../stats/basics.ts";
import { evidenceOf, keptQueries } from "../retrieval/evidence.ts";
import { describeQuery, describeSet, type QuerySet } from "../retrieval/query_set.ts";
import type { RunScores } from "../retrieval/score.ts";
import { budgetsOf, decidingBudget } from "./budgets.ts";
import type { CompareJob } from "./job.ts";
import type { ComparisonResult } from "./result.ts";
import { comparisonScores } from "./scores.ts";
import { unevenness } from "./uneven.ts";

const MOVERS = 10;
const DEFAULT_MARGIN = 0.1;

export function comparisonOf(
  queries: QuerySet,
  runs: readonly { name: string; scores: RunScores }[],
  { bootstrap, margin = DEFAULT_MARGIN }: Pick<CompareJob, "bootstrap" | "margin">,
): ComparisonResult {
  const { settings, scored } = queries;
  const metric = runs[0].scores.inHand.name;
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
  const ranking = rankVariants(table, metric, bootstrap)!;
  const { ranked, pairs } = ranking;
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
  const configs = sides.map((side, index) => ({
    name: side.name,
    rank: index + 1,
    metrics: side.means,
    interval: ranked[index].interval,
    ...metric.endsWith("@k") && { k: side.inHand.k },
    ...budgetsOf(queries, side),
    missingFromRun: side.missingFromRun,
    facts: side.facts,
  }));
  const uneven = unevenness(sides);
  const budget = uneven ? undefined : decidingBudget(configs, metric);
  const advice = budget && recommend(
    ranking,
    {
      noun: "config",
      of: (name) => configs.find((config) => config.name === name)![budget.key]!,
      text: (cost, leaders) => `its ${budget.title} is ${budget.text(cost)} against ${budget.text(leaders)}`,
    },
    margin,
    1,
  );

  return {
    metric,
    bootstrap,
    configs,
    winner,
    runnerUp,
    ...gap,
    pairs,
    movers,
    summary: uneven ?? [ranking.summary, caveats[0], advice?.sentence].filter(Boolean).join(" "),
    ...advice && { cheapest: advice.choice?.name, margin },
    ...describeSet(queries),
    perQuery: perQuery(ranked.map(({ values }) => values)).map((query, at) =>
      kept.has(at) ? { ...query, evidence: sides.map((side) => evidenceOf(queries, side, at)) } : query
    ),
  };
}
