import { InputError } from "../../base/error.ts";
import { mean } from "../../stats/basics.ts";
import { Digest } from "../../stats/digest.ts";
import type { Scoring } from "./job.ts";
import { parseMeasure } from "./measure.ts";
import { isRelevant, JudgedRanking } from "./ranking.ts";
import type { Qrels } from "./read/qrels.ts";
import type { Placement } from "./read/ranker.ts";
import type { RetrievalResult, ScoringSettings } from "./result.ts";

/** The queries that count, sorted by id. Every run is scored on the same ones. */
export interface QuerySet {
  qrels: Qrels;
  settings: ScoringSettings;
  scored: { id: string; index: number; digest: string }[];
  skipped: string[];
}

export interface RunScores {
  /** Each metric's value on each scored query. */
  values: Map<string, Float64Array>;
  means: Record<string, number>;
  missingFromRun: string[];
}

export function selectQueries(qrels: Qrels, { level, emptyQueries = "skip", orderBy = "score" }: Scoring): QuerySet {
  const { queries, starts, grades, docs } = qrels;
  if (!grades.some((grade) => isRelevant(grade, level))) {
    const needed = level === undefined ? "above 0" : `of ${level} or more (the level)`;
    throw new InputError(`${qrels.name}: no relevant document: no judgment has a grade ${needed}. Check the grades.`);
  }
  const scored: QuerySet["scored"] = [], skipped: string[] = [];
  for (let index = 0; index < queries.count; index++) {
    const digest = new Digest();
    let counts = emptyQueries === "zero";
    for (let at = starts[index]; at < starts[index + 1]; at++) {
      counts ||= grades[at] > 0;
      if (grades[at] >= 0) digest.add(docs.bytes, docs.bounds[at], docs.bounds[at + 1], String(grades[at]));
    }
    if (counts) scored.push({ id: queries.text(index), index, digest: digest.toString() });
    else skipped.push(queries.text(index));
  }
  scored.sort((a, b) => a.id < b.id ? -1 : 1);
  const settings = { ...(level === undefined ? {} : { level }), emptyQueries, orderBy };
  return { qrels, settings, scored, skipped: skipped.sort() };
}

export function scoreRun({ qrels, settings, scored }: QuerySet, run: Placement, names: readonly string[]): RunScores {
  const columns = [...new Set(names)].map((name) => ({
    ...parseMeasure(name),
    values: new Float64Array(scored.length),
  }));
  scored.forEach(({ index }, position) => {
    const ranking = new JudgedRanking(qrels, index, run.ranks, settings.level);
    for (const { metric, k, values } of columns) values[position] = metric.score(ranking, k);
  });
  const means = Object.fromEntries(columns.map(({ name, values }) => [name, mean(values)]));
  if (!Object.values(means).every(Number.isFinite)) {
    throw new InputError(`${qrels.name}: the grades are too large to add up. Use small ones, such as 0 to 3.`);
  }
  return {
    values: new Map(columns.map(({ name, values }) => [name, values])),
    means,
    missingFromRun: scored.filter(({ index }) => !run.present[index]).map(({ id }) => id),
  };
}

export function retrievalOf({ settings, scored, skipped }: QuerySet, scores: RunScores): RetrievalResult {
  const columns = [...scores.values];
  return {
    queries: scored.length,
    skippedQueries: skipped,
    missingFromRun: scores.missingFromRun,
    settings,
    metrics: scores.means,
    perQuery: scored.map(({ id, digest }, position) => {
      const metrics = { ...scores.means };
      for (const [name, values] of columns) metrics[name] = values[position];
      return { queryId: id, metrics, digest };
    }),
  };
}
