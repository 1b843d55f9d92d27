// A target's hits are collected by the runner, and then read as a run file is.
import { allOrProblems, InputError, quote } from "../../core/base/error.ts";
import type { Case } from "../../core/cases/case.ts";
import type { Source } from "../../core/input/source.ts";
import { compare } from "../../core/results/compare/section.ts";
import { type Job, readLabels, selectQueries } from "../../core/results/retrieval/query_set.ts";
import { retrieval } from "../../core/results/retrieval/section.ts";
import { findStrays } from "../../core/results/retrieval/strays.ts";
import { isTarget } from "../../core/suite/live/targets.ts";
import { hitItemsIn } from "../../core/trials/output_line.ts";
import { type Task, tasksOf } from "../run/work.ts";
import { jsonLines, saveAnswers } from "./saved.ts";
import { type Evaluation, offersOf, SectionRun, type SuiteRun } from "./section_run.ts";
import { targetOf } from "./targets.ts";

/** `score` gets `sources`, which are by their labels, as ordinary runs, and the queries that some target did not answer. */
export async function prepareLiveRuns<Part>(
  job: Job,
  sources: Record<string, Source>,
  run: SuiteRun,
  score: (runs: Source[], unanswered?: Set<string>) => Promise<Part>,
): Promise<Evaluation<Part>> {
  const queries = selectQueries(await readLabels(job, run.context), job);
  if (run.context.onlyValidates) await findStrays(queries, job.corpus, [], run.context);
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
