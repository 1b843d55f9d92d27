import { allOrProblems, InputError, quote } from "../../../core/base/error.ts";
import { isRecord } from "../../../core/base/values.ts";
import type { Source } from "../../../core/input/source.ts";
import type { CompareJob } from "../../../core/sections/compare/job.ts";
import { compare } from "../../../core/sections/compare/section.ts";
import { queriesToAsk } from "../../../core/sections/retrieval/evaluate.ts";
import type { RetrievalJob } from "../../../core/sections/retrieval/job.ts";
import { hitOf } from "../../../core/sections/retrieval/read/hits.ts";
import { retrieval } from "../../../core/sections/retrieval/section.ts";
import { isTarget } from "../../../core/suite/live/targets.ts";
import type { Answer } from "../kinds/kind.ts";
import { jsonIn } from "../reply.ts";
import { outagesIn, requireInputs } from "../system.ts";
import type { LiveSection, Services } from "./section.ts";

export const liveRetrieval: LiveSection<RetrievalJob> = async (job, services) => {
  const fetchRuns = await prepareRuns(job, [job.run], services);
  return async (gated) => {
    const fetched = await fetchRuns();
    if (!fetched) return undefined;
    const { runs: [run], unanswered } = fetched;
    return await retrieval.evaluate({ ...job, run, unanswered }, services.context, gated);
  };
};

export const liveCompare: LiveSection<CompareJob> = async (job, services) => {
  const fetchRuns = await prepareRuns(job, job.configs.map(({ run }) => run), services);
  return async (gated) => {
    const fetched = await fetchRuns();
    if (!fetched) return undefined;
    const configs = job.configs.map((config, index) => ({ ...config, run: fetched.runs[index] }));
    return await compare.evaluate({ ...job, configs, unanswered: fetched.unanswered }, services.context, gated);
  };
};

/** Every run as an ordinary source, and the queries that some target did not answer. Nothing if that is all of them. */
type FetchRuns = () => Promise<{ runs: Source[]; unanswered: Set<string> } | undefined>;

async function prepareRuns(job: RetrievalJob | CompareJob, sources: Source[], services: Services): Promise<FetchRuns> {
  const queries = await queriesToAsk(job, services.context);
  // In labels with no ids the question is the id. A short id is more likely a name, and is not searched for.
  const questions = queries.map(({ id, text }) => ({ id, input: text ?? (/\S\s+\S+\s+\S/.test(id) ? id : undefined) }));
  requireInputs(questions, job.qrels, "Give each query's text in the labels, or in a file named by queries.");
  const systems = await allOrProblems(
    sources.map((source) => () => isTarget(source) ? services.prepare(source.target, questions) : undefined),
  );
  return async () => {
    const runs = [...sources];
    const unanswered = new Set<string>();
    for (const [index, system] of systems.entries()) {
      if (!system) continue;
      const answers = await system.ask(questions, { vet: (given) => asRankings(given, job.docId) });
      const outages = outagesIn(answers);
      for (const id of outages.keys()) unanswered.add(id);
      const records = answers.flatMap((one) => "error" in one ? [] : [{ query_id: one.id, retrieved: one.output }]);
      runs[index] = await system.sourceOf(records, outages.size === 0);
    }
    return unanswered.size === questions.length ? undefined : { runs, unanswered };
  };
}

function asRankings(answers: Answer[], docId: string | undefined): Answer[] {
  return [...Map.groupBy(answers, ({ id }) => id)].map(([id, [answer, another]]) => {
    if (another) return { id, error: "it answered more than once, and a run holds one ranking for a query" };
    if ("error" in answer) return answer;
    const { output } = answer;
    const hits = typeof output === "string" ? jsonIn(output) : output;
    if (Array.isArray(hits)) {
      const error = faultIn(hits, docId);
      return error ? { id, error } : { ...answer, output: hits };
    }
    const found = isRecord(hits)
      ? `an object (its keys: ${Object.keys(hits).join(", ") || "none"}). Give the list alone, or choose it with pick`
      : quote(String(output));
    return { id, error: `the output is not a list of hits, but ${found}` };
  });
}

/** One unreadable hit costs its query, and not the report on all the others. */
function faultIn(hits: readonly unknown[], docId: string | undefined): string | undefined {
  try {
    const empty = hits.find((hit) => Object.values(hitOf(hit, docId)).every((field) => field === undefined));
    if (empty === undefined) return undefined;
    return `the hit ${quote(JSON.stringify(empty))} has no id and no text. Name the id's field with docId`;
  } catch (error) {
    if (error instanceof InputError) return error.message;
    throw error;
  }
}
