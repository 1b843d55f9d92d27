import { InputError } from "../../base/error.ts";
import { type Measure, parseMeasure, scoreOn } from "../../ranking/measure.ts";
import { JudgedRanking } from "../../ranking/ranking.ts";
import type { PlacedRun } from "../../ranking/scan/placement.ts";
import { mean } from "../../stats/basics.ts";
import { evidenceOf, keptQueries, missesOf } from "./evidence.ts";
import { describeQuery, describeSet, type QuerySet } from "./query_set.ts";
import type { RetrievalResult, RunFacts } from "./result.ts";
import { headlineMetric } from "./scores.ts";

export interface RunScores {
  /** Each metric's value on each scored query. */
  values: Map<string, Float64Array>;
  means: Record<string, number>;
  missingFromRun: string[];
  emptyInRun: string[];
  facts: RunFacts;
  run: PlacedRun;
  /** The metric that decides, at whose cutoff misses are counted. */
  inHand: Measure;
}

export function scoreRun(queries: QuerySet, run: PlacedRun, names: readonly string[], inHand: Measure): RunScores {
  const { qrels, settings, scored } = queries;
  const columns = [...new Set([...names, inHand.name])].map((name) => ({
    ...name === inHand.name ? inHand : parseMeasure(name),
    values: new Float64Array(scored.length),
  }));
  scored.forEach(({ index }, position) => {
    const ranking = new JudgedRanking(qrels, index, run, settings);
    for (const column of columns) column.values[position] = scoreOn(column, ranking, run.lengths?.[index]);
  });
  const means = Object.fromEntries(columns.map(({ name, values }) => [name, mean(values)]));
  if (!Object.values(means).every(Number.isFinite)) {
    throw new InputError(`${qrels.name}: the grades are too large to add up. Use small ones, such as 0 to 3.`);
  }
  return {
    values: new Map(columns.map(({ name, values }) => [name, values])),
    means,
    missingFromRun: scored.filter(({ index }) => !run.present[index]).map(({ id }) => id),
    emptyInRun: scored.filter(({ index }) => run.present[index] && run.hitCounts[index] === 0).map(({ id }) => id),
    facts: {
      queriesOnlyInRun: run.onlyInRun.size,
      repeatedRows: run.repeatedRows,
      tiedQueries: scored.filter(({ index }) => tiesDecide(queries, run, index, columns)).length,
      ...missesOf(queries, run, inHand),
    },
    run,
    inHand,
  };
}

/** Whether another order of the equal scores would give some metric another value. */
function tiesDecide({ qrels, settings }: QuerySet, run: PlacedRun, query: number, measures: Measure[]): boolean {
  let hasTie = false;
  for (let at = qrels.starts[query]; at < qrels.starts[query + 1]; at++) hasTie ||= run.tieStarts[at] > 0;
  if (!hasTie) return false;
  const best = new JudgedRanking(qrels, query, run, settings, "best");
  const worst = new JudgedRanking(qrels, query, run, settings, "worst");
  const lengths = run.lengths?.[query];
  return measures.some((measure) => scoreOn(measure, best, lengths) !== scoreOn(measure, worst, lengths));
}

export function retrievalOf(queries: QuerySet, scores: RunScores): RetrievalResult {
  const { settings, scored } = queries;
  const columns = [...scores.values];
  const kept = keptQueries(queries, [scores.values.get(headlineMetric({ metrics: scores.means, settings }))!]);
  return {
    ...describeSet(queries),
    missingFromRun: scores.missingFromRun,
    ...scores.emptyInRun.length > 0 && { emptyInRun: scores.emptyInRun },
    metrics: scores.means,
    facts: scores.facts,
    perQuery: scored.map(({ id, index }, position) => {
      const metrics = { ...scores.means };
      for (const [name, values] of columns) metrics[name] = values[position];
      const evidence = kept.has(position) && evidenceOf(queries, scores, position);
      return {
        queryId: id,
        metrics,
        ...describeQuery(queries, position),
        labels: labelsOf(queries, index),
        ...evidence,
      };
    }),
  };
}

/** Beyond this many judgments, keeping them would take as long as scoring. */
const MOST_KEPT_LABELS = 50_000;

function labelsOf({ qrels: { starts, grades }, docOf }: QuerySet, query: number): Record<string, number> | undefined {
  if (grades.length > MOST_KEPT_LABELS) return undefined;
  const labels: [string, number][] = [];
  for (let at = starts[query]; at < starts[query + 1]; at++) labels.push([docOf(at), grades[at]]);
  return Object.fromEntries(labels);
}
