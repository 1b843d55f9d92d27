import type { RunContext } from "../../input/context.ts";
import { type Costs, rankVariants, recommend } from "../../scores/ranking.ts";
import { unjudgedCaveat } from "../../scores/unjudged.ts";
import { NOISE } from "../../stats/basics.ts";
import { scoreRuns } from "../retrieval/evaluate.ts";
import { evidenceIn } from "../retrieval/evidence.ts";
import { describeQuery, describeSet, type QuerySet } from "../retrieval/query_set.ts";
import { budgetsOf, decidingBudget } from "./budgets.ts";
import { unevenness } from "./describe.ts";
import type { ComparisonResult } from "./result.ts";
import { type CompareJob, comparisonScores } from "./section.ts";

const MOVERS = 10;

export async function evaluateComparison(job: CompareJob, context: RunContext): Promise<ComparisonResult> {
  const { bootstrap, margin = 0.1 } = job;
  const metricOf = ({ qrels }: QuerySet): string => job.metric ?? (qrels.kind === "snippets" ? "recall@10" : "ndcg@10");
  const { queries, runs } = await scoreRuns(job, job.configs, (queries) => [metricOf(queries)], context);
  const { settings, scored } = queries;
  const metric = runs[0].inHand.name;
  const perQuery: ComparisonResult["perQuery"] = scored.map(({ id }, at) => (
    { queryId: id, values: runs.map(({ values }) => values.get(metric)![at]), ...describeQuery(queries, at) }
  ));
  const table = { name: "comparison", ...comparisonScores({ metric, configs: job.configs, perQuery, settings }) };
  const ranking = rankVariants(table, metric, bootstrap)!;
  const { ranked, pairs } = ranking;
  const sides = ranked.map(({ name }) => runs[table.variants.indexOf(name)]);

  const [{ values: best }] = ranked;
  const spread = best.map((value, at) => -Math.max(...ranked.map(({ values }) => Math.abs(value - values[at]))));
  const evidence = await evidenceIn(queries, sides, [best, spread], context);
  perQuery.forEach((query, at) => {
    query.values = ranked.map(({ values }) => values[at]);
    if (evidence.has(at)) query.evidence = evidence.get(at);
  });
  const movers = perQuery
    .map(({ queryId, values: [winner, runnerUp] }) => ({ queryId, winner, runnerUp, delta: winner - runnerUp }))
    .filter(({ delta }) => Math.abs(delta) > NOISE)
    .sort((a, b) => Math.abs(b.delta) - Math.abs(a.delta))
    .slice(0, MOVERS);
  const configs = sides.map((side, index) => ({
    name: ranked[index].name,
    rank: index + 1,
    metrics: side.means,
    interval: ranked[index].interval,
    ...metric.endsWith("@k") && { k: side.inHand.k },
    ...budgetsOf(queries, side),
    missingFromRun: side.missingFromRun,
    facts: side.facts,
  }));

  const [first, ...others] = configs.map(({ name, facts, metrics }) => ({ name, ...facts, value: metrics[metric] }));
  const caveat = !settings.judgedOnly &&
    others.map((behind) => unjudgedCaveat(first, behind, first.value - behind.value)).find(Boolean);
  const uneven = unevenness(configs);
  const budget = uneven ? undefined : decidingBudget(configs, metric);
  const costs: Costs | undefined = budget && {
    noun: "config",
    of: (name) => configs.find((config) => config.name === name)![budget.key]!,
    text: (cost, leaders) => `its ${budget.title} is ${budget.text(cost)} against ${budget.text(leaders)}`,
  };
  const advice = costs && recommend(ranking, costs, margin, 1);
  const { a: winner, b: runnerUp, ...gap } = pairs[0];
  return {
    metric,
    bootstrap,
    configs,
    winner,
    runnerUp,
    ...gap,
    pairs,
    movers,
    summary: uneven ?? [ranking.summary, caveat, advice?.sentence].filter(Boolean).join(" "),
    ...advice && { cheapest: advice.choice?.name, margin },
    ...describeSet(queries),
    perQuery,
  };
}
