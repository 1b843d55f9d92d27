import { allOrProblems, InputError, quote } from "../../base/error.ts";
import { count } from "../../base/text.ts";
import { readOnce, type RunContext } from "../../input/context.ts";
import type { Source } from "../../input/source.ts";
import { type Measure, metricsFor, parseMeasure } from "../../ranking/measure.ts";
import { type Qrels, qrelsOf, readQrels } from "../../ranking/records/qrels.ts";
import type { QueryDetails } from "../../ranking/records/records.ts";
import { readRun, type RunOptions } from "../../ranking/records/run.ts";
import { readQueries } from "../../ranking/records/texts.ts";
import { prepareThreads } from "../../ranking/scan/parallel.ts";
import { type PlacedRun, QueryFinder } from "../../ranking/scan/placement.ts";
import { Threads } from "../../ranking/scan/threads.ts";
import { TOP } from "../../ranking/top.ts";
import { addExcerpts, excerptLength, findExplained, itemsOf } from "./evidence.ts";
import type { RetrievalJob, RunSource, Scoring, Texts } from "./job.ts";
import { type QuerySet, selectQueries } from "./query_set.ts";
import type { QueryEvidence, RetrievalResult, Stray } from "./result.ts";
import { retrievalOf, type RunScores, scoreRun } from "./score.ts";
import { headlineMetric } from "./scores.ts";
import { findStrays } from "./strays.ts";

type Job = Scoring & Texts & { qrels: Source };

/** `alsoMetrics` are computed even if the job does not list them, for gates. */
export async function evaluateRetrieval(
  job: RetrievalJob,
  alsoMetrics: readonly string[],
  context: RunContext,
): Promise<RetrievalResult> {
  const isCorpusShared = job.baselineRun !== undefined && job.baselineCorpus === undefined;
  const source = { run: job.run, corpus: isCorpusShared ? undefined : job.corpus };
  const { queries, runs } = await scoreRuns(job, [source], () => alsoMetrics, context);
  const result = retrievalOf(queries, runs[0]);
  await showCorpus(job, queries, result.perQuery, context);
  return result;
}

/** Scores each run. The deciding metric (`inHand`) is the first of `alsoMetrics`, or else the headline. */
export async function scoreRuns(
  job: Job,
  sources: readonly RunSource[],
  alsoMetrics: (queries: QuerySet) => readonly string[],
  context: RunContext,
): Promise<{ queries: QuerySet; runs: RunScores[] }> {
  using threads = new Threads();
  await prepareThreads(threads, sources[0].run, job.orderBy ?? "score");
  let queries: QuerySet | undefined;
  let metrics: string[] = [];
  let sizedBy: string | undefined;
  const labelsKey = [job.qrels, job.labels, job.queries];
  const readLabels = async (): Promise<void> => {
    const qrels = await readOnce(context, ["qrels", ...labelsKey], (context) => readDescribedQrels(job, context));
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
    const { orderBy, docId, docText, docIdPattern } = job;
    const options = {
      orderBy,
      docId,
      docText,
      docIdPattern,
      corpus,
      count: job.count,
      depth: TOP,
      sizedBy,
      excerptLength: excerptLength(total),
    } satisfies Record<keyof RunOptions, unknown>;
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

  const runs = (await allOrProblems([readLabels, ...sources.map(readPlaces)])).slice(1) as PlacedRun[];
  const set = queries!;
  set.strays = await findStrays(set, job.corpus, runs, context);
  const named = Object.fromEntries(metrics.map((name) => [name, true]));
  const inHand = parseMeasure(alsoMetrics(set)[0] ?? headlineMetric({ metrics: named, settings: set.settings }));
  return { queries: set, runs: runs.map((run, at) => scoreRun(set, run, metrics, withOwnK(inHand, sources, at))) };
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

/** Finds stray snippets without a run, before a live target is asked. */
export async function straysIn(job: Job, context: RunContext): Promise<Stray[]> {
  const queries = selectQueries(await readDescribedQrels(job, context), job);
  return [...(await findStrays(queries, job.corpus, [], context)).values()];
}

/** The scored queries, with their text where it is known, for asking a live system. */
export async function queriesToAsk(job: Job, context: RunContext): Promise<({ id: string } & QueryDetails)[]> {
  const { qrels, scored } = selectQueries(await readDescribedQrels(job, context), job);
  return scored.map(({ id, index }) => ({ id, ...qrels.details[index] }));
}

/** The qrels, with the text and tags of the `queries` file where they have none. */
async function readDescribedQrels(job: Job, context: RunContext): Promise<Qrels> {
  const qrels = await readQrels(job.qrels, job.labels, context.onProgress);
  if (!job.queries) return qrels;
  const finder = new QueryFinder(qrels);
  let matched = 0;
  await readQueries(job.queries, (id, { text, tags }) => {
    const query = finder.findText(id);
    if (query < 0) return;
    matched++;
    qrels.details[query] = { text: qrels.details[query]?.text ?? text, tags: qrels.details[query]?.tags ?? tags };
  }, context);
  if (matched > 0 || qrels.queries.count === 0) return qrels;
  const fault = `it shares no query with ${qrels.name}, whose ids look like ${quote(qrels.queries.text(0))}`;
  throw new InputError(`${job.queries.name}: ${fault}. Check that both files use the same query ids.`);
}

export async function showCorpus(
  { corpus }: Texts,
  { scored }: QuerySet,
  evidence: readonly QueryEvidence[],
  context: RunContext,
): Promise<void> {
  if (corpus) await addExcerpts(itemsOf(evidence), corpus, excerptLength(scored.length), context);
}
