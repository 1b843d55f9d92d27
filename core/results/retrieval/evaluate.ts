import { allOrProblems, InputError } from "../../base/error.ts";
import { count } from "../../base/text.ts";
import { readOnce, type RunContext } from "../../input/context.ts";
import { type Measure, metricsFor, parseMeasure, scoreOn } from "../../ranking/measure.ts";
import { JudgedRanking } from "../../ranking/ranking.ts";
import { type Qrels, qrelsOf } from "../../ranking/records/qrels.ts";
import { readRun, type RunOptions } from "../../ranking/records/run.ts";
import { prepareThreads } from "../../ranking/threads/parallel.ts";
import type { PlacedRun } from "../../ranking/scan/placement.ts";
import { Threads } from "../../ranking/threads/threads.ts";
import { TOP } from "../../ranking/top.ts";
import { mean } from "../../stats/basics.ts";
import { evidenceIn, excerptLength, missesOf, type ShownRun } from "./evidence.ts";
import {
  describeQuery,
  describeSet,
  findExplained,
  type Job,
  type QuerySet,
  readLabels,
  selectQueries,
} from "./query_set.ts";
import type { RetrievalResult, RunFacts } from "./result.ts";
import { headlineMetric } from "./scores.ts";
import type { RetrievalJob, RunSource } from "./section.ts";
import { findStrays } from "./strays.ts";

export interface RunScores extends ShownRun {
  /** Each metric's value on each scored query. */
  values: Map<string, Float64Array>;
  means: Record<string, number>;
  missingFromRun: string[];
  facts: RunFacts;
}

/** `alsoMetrics` are computed even if the job does not list them, for gates. */
export async function evaluateRetrieval(
  job: RetrievalJob,
  alsoMetrics: readonly string[],
  context: RunContext,
): Promise<RetrievalResult> {
  const isCorpusShared = job.baselineRun !== undefined && job.baselineCorpus === undefined;
  const source = { run: job.run, corpus: isCorpusShared ? undefined : job.corpus };
  const { queries, runs } = await scoreRuns(job, [source], () => alsoMetrics, context);
  const [{ values, means, missingFromRun, facts, run }] = runs;
  const { settings, scored } = queries;
  const evidence = await evidenceIn(
    queries,
    runs,
    [values.get(headlineMetric({ metrics: means, settings }))!],
    context,
  );
  const empty = scored.filter(({ index }) => run.present[index] && run.hitCounts[index] === 0);
  const columns = [...values];
  return {
    ...describeSet(queries),
    missingFromRun,
    ...empty.length > 0 && { emptyInRun: empty.map(({ id }) => id) },
    metrics: means,
    facts,
    perQuery: scored.map(({ id, index }, at) => {
      const metrics = { ...means };
      for (const [name, column] of columns) metrics[name] = column[at];
      const labels = labelsOf(queries.qrels, index);
      return { queryId: id, metrics, ...describeQuery(queries, at), labels, ...evidence.get(at)?.[0] };
    }),
  };
}

/** Beyond this many judgments, keeping them would take as long as scoring. */
const MOST_KEPT_LABELS = 50_000;

function labelsOf({ starts, grades, docs }: Qrels, query: number): Record<string, number> | undefined {
  if (grades.length > MOST_KEPT_LABELS) return undefined;
  const labels: [string, number][] = [];
  for (let at = starts[query]; at < starts[query + 1]; at++) labels.push([docs.text(at), grades[at]]);
  return Object.fromEntries(labels);
}

/** Scores each run. The deciding metric (`inHand`) is the first of `alsoMetrics`, or else the headline. */
export async function scoreRuns(
  job: Job,
  sources: readonly RunSource[],
  alsoMetrics: (queries: QuerySet) => readonly string[],
  context: RunContext,
): Promise<{ queries: QuerySet; runs: RunScores[] }> {
  using threads = new Threads();
  await prepareThreads(threads, sources[0].run);
  let queries: QuerySet | undefined;
  let metrics: string[] = [];
  let sizedBy: string | undefined;
  const labelsKey = [job.qrels, job.labels, job.queries];
  const readSet = async (): Promise<void> => {
    const qrels = await readOnce(context, ["qrels", ...labelsKey], (context) => readLabels(job, context));
    const selected = selectQueries(qrels, job);
    if (job.explain !== undefined) selected.explained = findExplained(selected, job.explain, job.mayLackExplained);
    metrics = metricsFor(qrels.kind, job, alsoMetrics(selected));
    sizedBy = metrics.find((name) => parseMeasure(name).chars);
    if (sizedBy && (job.judgedOnly || job.count === "documents")) {
      throw new InputError(`${sizedBy} counts the text of every hit. Leave out --judged-only and --count documents.`);
    }
    queries = selected;
    const sizes = `${count(qrels.queries.count, "query", "queries")}, ${count(qrels.grades.length, "judgment")}`;
    context.onRead?.(job.qrels.name, `${sizes}, ${queries.skipped.length} skipped (${qrels.format})`);
  };
  const readPlaces = (given: RunSource) => async (): Promise<PlacedRun> => {
    const { run: source, corpus = job.corpus } = given;
    const total = queries?.scored.length ?? 0;
    const { orderBy, docId, docText, docIdPattern, count } = job;
    const reading = { orderBy, docId, docText, docIdPattern, count, corpus, sizedBy };
    const options = { ...reading, depth: TOP, excerptLength: excerptLength(total) } satisfies Record<
      keyof RunOptions,
      unknown
    >;
    // Without qrels a run is still read, for faults of its own.
    const qrels = queries?.qrels ?? qrelsOf("", new Map());
    const key = ["run", source, ...Object.values(options), ...queries ? labelsKey : []];
    const run = await readOnce(context, key, (context) => readRun(source, qrels, options, context, threads));
    // A corpus that was named for this very run is taken on trust.
    if (run.corpusDoubt && !given.corpus) throw new InputError(`${source.name}: ${run.corpusDoubt}`);
    const present = queries?.scored.filter(({ index }) => run.present[index]).length;
    if (queries) context.onRead?.(source.name, `${present} of ${total} judged queries (${run.format})`);
    return run;
  };

  const runs = (await allOrProblems([readSet, ...sources.map(readPlaces)])).slice(1) as PlacedRun[];
  const set = queries!;
  set.strays = await findStrays(set, job.corpus, runs, context);
  const named = Object.fromEntries(metrics.map((name) => [name, true]));
  const inHand = parseMeasure(alsoMetrics(set)[0] ?? headlineMetric({ metrics: named, settings: set.settings }));
  const shown = sources.map(({ corpus = job.corpus }, at) => ({
    run: runs[at],
    corpus,
    inHand: withOwnK(inHand, sources, at),
  }));
  return { queries: set, runs: shown.map((one) => scoreRun(set, one, metrics)) };
}

/** If any run has its own `k`, the metric is renamed, as in `recall@k`. */
function withOwnK(measure: Measure, sources: readonly RunSource[], position: number): Measure {
  if (sources.every(({ k }) => k === undefined)) return measure;
  if (!Number.isFinite(measure.k)) {
    throw new InputError(
      `a config's k replaces a number of hits, and ${measure.name} has none. Use one like recall@10.`,
    );
  }
  return { ...measure, name: `${measure.metric.name}@k`, k: sources[position].k ?? measure.k };
}

function scoreRun(queries: QuerySet, shown: ShownRun, names: readonly string[]): RunScores {
  const { qrels, settings, scored } = queries;
  const { run, inHand } = shown;
  const columns = [...new Set([...names, inHand.name])].map((name) => ({
    ...name === inHand.name ? inHand : parseMeasure(name),
    values: new Float64Array(scored.length),
  }));
  let tiedQueries = 0;
  scored.forEach(({ index }, position) => {
    const ranking = new JudgedRanking(qrels, index, run, settings);
    for (const column of columns) column.values[position] = scoreOn(column, ranking, run.lengths?.[index]);
    const hasTie = ranking.judged.some(({ judgment }) => run.tieStarts[judgment] > 0);
    if (hasTie && tiesDecide(queries, run, index, columns)) tiedQueries++;
  });
  const means = Object.fromEntries(columns.map(({ name, values }) => [name, mean(values)]));
  if (!Object.values(means).every(Number.isFinite)) {
    throw new InputError(`${qrels.name}: the grades are too large to add up. Use small ones, such as 0 to 3.`);
  }
  return {
    values: new Map(columns.map(({ name, values }) => [name, values])),
    means,
    missingFromRun: scored.filter(({ index }) => !run.present[index]).map(({ id }) => id),
    facts: {
      queriesOnlyInRun: run.onlyInRun.size,
      repeatedRows: run.repeatedRows,
      tiedQueries,
      ...missesOf(queries, shown),
    },
    ...shown,
  };
}

/** Whether another order of the equal scores would give some metric another value. */
function tiesDecide({ qrels, settings }: QuerySet, run: PlacedRun, query: number, measures: Measure[]): boolean {
  const best = new JudgedRanking(qrels, query, run, settings, "best");
  const worst = new JudgedRanking(qrels, query, run, settings, "worst");
  const lengths = run.lengths?.[query];
  return measures.some((measure) => scoreOn(measure, best, lengths) !== scoreOn(measure, worst, lengths));
}
