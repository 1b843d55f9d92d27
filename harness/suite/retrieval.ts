// Run files go straight to the byte scanner. A target's hits are collected by the runner, and then read as such a file.
import { allOrProblems, InputError, quote } from "../../core/base/error.ts";
import type { Case } from "../../core/cases/case.ts";
import { canBeReadTwice, type Source } from "../../core/input/source.ts";
import type { ComparisonResult } from "../../core/results/compare/result.ts";
import { compare, type CompareJob } from "../../core/results/compare/section.ts";
import { evaluateRetrieval } from "../../core/results/retrieval/evaluate.ts";
import { type Job, readLabels, selectQueries } from "../../core/results/retrieval/query_set.ts";
import type { RetrievalResult } from "../../core/results/retrieval/result.ts";
import { retrieval, type RetrievalJob } from "../../core/results/retrieval/section.ts";
import { findStrays } from "../../core/results/retrieval/strays.ts";
import { gatedIn } from "../../core/suite/gates.ts";
import { isTarget } from "../../core/suite/live/targets.ts";
import { hitItemsIn } from "../../core/trials/output_line.ts";
import type { Task } from "../run/work.ts";
import type { Evaluation, SuiteRun } from "./section_run.ts";

export async function prepareRetrieval(job: RetrievalJob, run: SuiteRun): Promise<Evaluation<RetrievalResult>> {
  const gated = gatedIn(run.suite, retrieval);
  let scored: RetrievalJob;
  const evaluation = await prepareRuns(job, { "retrieval.run": job.run }, run, ([source], unanswered) => {
    scored = { ...job, run: source, unanswered };
    return evaluateRetrieval(scored, gated, run.context);
  });
  return {
    ...evaluation,
    async rescore({ perQuery, settings }, edits): Promise<RetrievalResult | undefined> {
      const stored = new Map(perQuery.map((query) => [query.queryId, query]));
      const records = [...edits].flatMap(([id, was]) => {
        const { labels, text: question } = stored.get(was) ?? {};
        if (!labels) return [];
        const snippets = Object.keys(labels).filter((one) => labels[one] > 0);
        return { id, question, ...settings.labels ? { snippets } : { relevant_ids: labels } };
      });
      if (records.length === 0 || !canBeReadTwice(scored.run)) return undefined;
      const qrels: Source = { kind: "text", name: "the baseline's labels.json", text: JSON.stringify(records) };
      // The run may no longer have any of these queries or documents, which leaves them at their worst.
      return await evaluateRetrieval({ ...scored, qrels, queries: undefined, explain: undefined }, gated, {}).catch(
        (error) => {
          if (error instanceof InputError) return undefined;
          throw error;
        },
      );
    },
  };
}

export async function prepareComparison(job: CompareJob, run: SuiteRun): Promise<Evaluation<ComparisonResult>> {
  const { evaluateComparison } = await import("../../core/results/compare/evaluate.ts");
  const sources = Object.fromEntries(job.configs.map(({ name, run }) => [`compare.${name}`, run]));
  const margin = run.options.margin ?? job.margin;
  return await prepareRuns(job, sources, run, (runs, unanswered) => {
    const configs = job.configs.map((config, index) => ({ ...config, run: runs[index] }));
    return evaluateComparison({ ...job, configs, margin, unanswered }, run.context);
  });
}

/** `score` gets `sources`, which are by their labels, as ordinary runs, and the queries that some target did not answer. */
async function prepareRuns<Part>(
  job: Job,
  sources: Record<string, Source>,
  run: SuiteRun,
  score: (runs: Source[], unanswered?: Set<string>) => Promise<Part>,
): Promise<Evaluation<Part>> {
  const given = Object.values(sources);
  if (!given.some(isTarget)) return { run: () => score(given) };
  const queries = selectQueries(await readLabels(job, run.context), job);
  if (run.context.onlyValidates) await findStrays(queries, job.corpus, [], run.context);
  const [{ targetOf }, { offersOf, SectionRun }, { tasksOf }, { jsonLines, saveAnswers }] = await Promise.all([
    import("./targets.ts"),
    import("./section_run.ts"),
    import("../run/work.ts"),
    import("./saved.ts"),
  ]);
  const cases = queries.scored.map(({ id, index }): Case => {
    const { text, tags } = queries.qrels.details[index] ?? {};
    // In labels with no ids the question is the id. A short id is more likely a name, and is not searched for.
    const question = text ?? (/\S\s+\S+\s+\S/.test(id) ? id : "");
    return { id, input: question, question, tags, checks: [], calls: undefined, definition: {} };
  });
  const reading = { gives: "retrieved", docId: job.docId, docText: job.docText, keepsLine: true } as const;
  const profile = { name: "retrieval", file: job.qrels.name, cases, reading };
  const targets = await allOrProblems(
    Object.entries(sources).flatMap(([label, source]) =>
      isTarget(source) ? () => targetOf(label, source.target, profile, run) : []
    ),
  );
  const section = await SectionRun.prepare(run, profile, targets);

  async function evaluate(): Promise<Part | undefined> {
    const tasks = await section.ask(tasksOf(profile, targets));
    const twice = tasks.find(({ repeat }) => repeat > 1);
    if (twice) {
      const fault = `answered ${quote(twice.asked.id)} more than once, and a run holds one ranking for a query`;
      throw new InputError(`${twice.target.label} ${fault}.`);
    }
    await saveAnswers(run, tasks, recordOf);
    const unanswered = new Set(
      tasks.filter(({ trial }) => trial!.status === "infra_error").map(({ asked }) => asked.id),
    );
    const runs = Object.entries(sources).map(([label, source]): Source => {
      if (!isTarget(source)) return source;
      const text = jsonLines(tasks.filter(({ target }) => target.label === label), (task) => {
        const { latency_s, cost_usd, n_replayed } = task.trial!;
        const record = recordOf(task);
        // A replay is free, so the target's real cost is unknown.
        return record && { ...record, latency_s, cost_usd: n_replayed ? null : cost_usd };
      });
      return { kind: "text", name: `${label}.jsonl`, text };
    });
    return unanswered.size === cases.length ? undefined : await score(runs, unanswered);
  }
  return { offers: offersOf(cases, ("configs" in job ? compare : retrieval).gateMetric), run: evaluate };
}

function recordOf({ asked, trial }: Task): object | undefined {
  if (trial!.status === "infra_error") return undefined;
  return { query_id: asked.id, retrieved: hitItemsIn(trial!.given!) };
}
