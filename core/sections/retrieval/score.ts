import { InputError } from "../../base/error.ts";
import { mean } from "../../stats/basics.ts";
import { Digest } from "../../stats/digest.ts";
import { evidenceOf, keptQueries, missesOf } from "./evidence.ts";
import type { Scoring } from "./job.ts";
import { type Measure, parseMeasure } from "./measure.ts";
import { isRelevant, JudgedRanking } from "./ranking.ts";
import type { Qrels } from "./read/qrels.ts";
import type { PlacedRun } from "./read/placement.ts";
import type { RetrievalResult, RunFacts, ScoringSettings } from "./result.ts";
import { headlineMetric } from "./scores.ts";

/** The queries that count, sorted by id. Every run is scored on the same ones. */
export interface QuerySet {
  qrels: Qrels;
  settings: ScoringSettings;
  scored: { id: string; index: number; digest: string }[];
  skipped: string[];
  /** The position in `scored` of the query to explain. */
  explained?: number;
}

export interface RunScores {
  /** Each metric's value on each scored query. */
  values: Map<string, Float64Array>;
  means: Record<string, number>;
  missingFromRun: string[];
  emptyInRun: string[];
  facts: RunFacts;
  run: PlacedRun;
}

export function selectQueries(qrels: Qrels, scoring: Scoring): QuerySet {
  const settings = settingsOf(scoring, qrels);
  const { level, emptyQueries } = settings;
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
  return { qrels, settings, scored, skipped: skipped.sort() };
}

/** The later settings are left out at their defaults, so that results from before them stay comparable. */
function settingsOf(scoring: Scoring, { kind, name }: Qrels): ScoringSettings {
  const { level, emptyQueries = "skip", orderBy = "score", docId, docIdPattern, count, judgedOnly } = scoring;
  if (kind === "snippets" && (judgedOnly || count === "documents" || level !== undefined)) {
    throw new InputError(
      `${name}: the labels are snippets, which any chunk holds or lacks. ` +
        "Leave out --judged-only, --level and --count documents, or use labels with ids.",
    );
  }
  return {
    ...level !== undefined && { level },
    emptyQueries,
    orderBy,
    ...docId && { docId },
    ...docIdPattern && { docIdPattern },
    ...count === "documents" && { count },
    ...kind === "snippets" && { labels: kind },
    ...judgedOnly && { judgedOnly },
  };
}

export function scoreRun(queries: QuerySet, run: PlacedRun, names: readonly string[]): RunScores {
  const { qrels, settings, scored } = queries;
  const columns = [...new Set(names)].map((name) => ({
    ...parseMeasure(name),
    values: new Float64Array(scored.length),
  }));
  scored.forEach(({ index }, position) => {
    const ranking = new JudgedRanking(qrels, index, run, settings);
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
    emptyInRun: scored.filter(({ index }) => run.present[index] && run.hitCounts[index] === 0).map(({ id }) => id),
    facts: {
      queriesOnlyInRun: run.onlyInRun.size,
      repeatedRows: run.repeatedRows,
      tiedQueries: scored.filter(({ index }) => tiesDecide(queries, run, index, columns)).length,
      ...missesOf(queries, run),
    },
    run,
  };
}

/** Whether another order of the equal scores would give some metric another value. */
function tiesDecide({ qrels, settings }: QuerySet, run: PlacedRun, query: number, measures: Measure[]): boolean {
  let hasTie = false;
  for (let at = qrels.starts[query]; at < qrels.starts[query + 1]; at++) hasTie ||= run.tieStarts[at] > 0;
  if (!hasTie) return false;
  const best = new JudgedRanking(qrels, query, run, settings, "best");
  const worst = new JudgedRanking(qrels, query, run, settings, "worst");
  return measures.some(({ metric, k }) => metric.score(best, k) !== metric.score(worst, k));
}

/** What a retrieval result and a comparison both say of a query. */
export function describeQuery(
  { qrels, scored }: QuerySet,
  position: number,
): { digest: string; text?: string; tags?: string[] } {
  const { digest, index } = scored[position];
  const { text, tags } = qrels.details[index] ?? {};
  return { digest, ...text && { text }, ...tags && { tags } };
}

export function retrievalOf(queries: QuerySet, scores: RunScores): RetrievalResult {
  const { settings, scored, skipped, explained } = queries;
  const columns = [...scores.values];
  const kept = keptQueries(queries, [scores.values.get(headlineMetric({ metrics: scores.means, settings }))!]);
  return {
    queries: scored.length,
    skippedQueries: skipped,
    missingFromRun: scores.missingFromRun,
    ...scores.emptyInRun.length > 0 && { emptyInRun: scores.emptyInRun },
    settings,
    ...explained !== undefined && { explain: scored[explained].id },
    metrics: scores.means,
    facts: scores.facts,
    perQuery: scored.map(({ id }, position) => {
      const metrics = { ...scores.means };
      for (const [name, values] of columns) metrics[name] = values[position];
      const evidence = kept.has(position) && evidenceOf(queries, scores.run, position);
      return { queryId: id, metrics, ...describeQuery(queries, position), ...evidence };
    }),
  };
}
