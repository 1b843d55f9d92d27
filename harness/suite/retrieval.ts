import { InputError } from "../../core/base/error.ts";
import { canBeReadTwice, type Source } from "../../core/input/source.ts";
import type { ComparisonResult } from "../../core/results/compare/result.ts";
import type { CompareJob } from "../../core/results/compare/section.ts";
import { evaluateRetrieval } from "../../core/results/retrieval/evaluate.ts";
import type { RetrievalResult } from "../../core/results/retrieval/result.ts";
import { retrieval, type RetrievalJob } from "../../core/results/retrieval/section.ts";
import { gatedIn } from "../../core/suite/gates.ts";
import { isTarget } from "../../core/suite/live/targets.ts";
import type { prepareLiveRuns } from "./live_runs.ts";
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

/** Run files go straight to the byte scanner, and need no runner. */
const prepareRuns: typeof prepareLiveRuns = async (job, sources, run, score) => {
  const given = Object.values(sources);
  if (!given.some(isTarget)) return { run: () => score(given) };
  return await (await import("./live_runs.ts")).prepareLiveRuns(job, sources, run, score);
};
