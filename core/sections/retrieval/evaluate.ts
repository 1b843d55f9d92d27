import { allOrProblems } from "../../base/error.ts";
import { count } from "../../base/text.ts";
import type { RunContext } from "../../input/context.ts";
import type { Source } from "../../input/source.ts";
import type { RetrievalJob, Scoring } from "./job.ts";
import { expandMetrics } from "./measure.ts";
import { IdList } from "./read/ids.ts";
import { type Qrels, readQrels } from "./read/qrels.ts";
import { readRun } from "./read/run.ts";
import type { RetrievalResult } from "./result.ts";
import { type QuerySet, retrievalOf, type RunScores, scoreRun, selectQueries } from "./score.ts";

/** `alsoMetrics` are computed even if the job does not list them, for gates. */
export async function evaluateRetrieval(
  job: RetrievalJob,
  alsoMetrics: readonly string[],
  context: RunContext,
): Promise<RetrievalResult> {
  const { queries, runs } = await scoreRuns(job, [job.run], alsoMetrics, context);
  return retrievalOf(queries, runs[0]);
}

export async function scoreRuns(
  job: Scoring & { qrels: Source },
  sources: readonly Source[],
  alsoMetrics: readonly string[],
  { onProgress, onRead }: RunContext,
): Promise<{ queries: QuerySet; runs: RunScores[] }> {
  const metrics = [...expandMetrics(job.metrics, job.k), ...alsoMetrics];
  let queries: QuerySet | undefined;
  const readQueries = async (): Promise<void> => {
    const qrels = await readQrels(job.qrels, onProgress);
    queries = selectQueries(qrels, job);
    const sizes = `${count(qrels.queries.count, "query", "queries")}, ${count(qrels.grades.length, "judgment")}`;
    onRead?.(job.qrels.name, `${sizes}, ${queries.skipped.length} skipped (${qrels.format})`);
  };
  const readScores = (source: Source) => async (): Promise<RunScores | undefined> => {
    // Without qrels a run is still read, for faults of its own.
    const run = await readRun(source, queries?.qrels ?? noQrels(), job.orderBy ?? "score", onProgress);
    if (!queries) return undefined;
    const scores = scoreRun(queries, run, metrics);
    const total = queries.scored.length;
    onRead?.(source.name, `${total - scores.missingFromRun.length} of ${total} judged queries (${run.format})`);
    return scores;
  };
  const [, ...runs] = await allOrProblems([readQueries, ...sources.map(readScores)]);
  return { queries: queries!, runs: runs as RunScores[] };
}

function noQrels(): Qrels {
  const empty = new IdList();
  return { name: "", format: "", queries: empty, docs: empty, starts: new Int32Array(1), grades: new Float64Array() };
}
