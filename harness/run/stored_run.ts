import { count } from "../../core/base/text.ts";
import type { RunSettings } from "../../core/llm/settings.ts";
import type { Plan } from "../../core/results/runs/plan.ts";
import { isFinished, type Row, rowOf, taskKey } from "../../core/results/runs/row.ts";
import { summariseRow } from "../../core/results/runs/row_summary.ts";
import { valuesOver } from "../../core/results/runs/scores.ts";
import { FRESH_REPEATS } from "../../core/scores/baseline/drop_gate.ts";
import { outage } from "../../core/trials/exchanges.ts";
import type { Runner } from "./runner.ts";
import type { RunsFile } from "./runs_file.ts";
import type { Schedule } from "./schedule.ts";
import { idOfTask, type Store, type Task, tasksOf } from "./work.ts";

/** Fills a runs file with the rows that are kept, and gives the store that adds to it. */
export async function storeIn(
  file: RunsFile,
  schedule: Schedule,
  plan: Plan,
  runner: Runner,
  run: RunSettings,
): Promise<Store> {
  async function* kept(): AsyncGenerator<Row> {
    for await (const row of schedule.keptRows(plan)) {
      runner.servers?.recall(row);
      yield row;
    }
  }
  await file.start(kept());
  return {
    get: (task) => file.read(idOfTask(task)),
    put(task, trial): void {
      // The judge needs the transcript, even if that is only after a resume.
      const transcript = run.save_transcripts || trial.judging === "pending" ? trial.transcript ?? null : null;
      const verify = trial.verify?.map((call) => {
        const isKept = run.save_transcripts && (call.result?.text.length ?? 0) <= run.max_tool_result_chars;
        return isKept ? call : { ...call, result: undefined };
      });
      file.append(Object.assign(rowOf(task, { ...trial, transcript, verify }), { sweep: plan }));
    },
  };
}

/** Asks each suspect again, as often as it takes to tell a broken case from an unlucky one. Gives the fresh tasks. */
export async function askAgain(
  runner: Runner,
  suspects: readonly Task[],
  repeatsSoFar: number,
  repeats = FRESH_REPEATS,
): Promise<Task[]> {
  const tasks = suspects.flatMap(({ profile, target, index }) =>
    tasksOf(profile, [target], { repeats, first: repeatsSoFar + 1, positions: [index] })
  );
  if (tasks.length > 0 && runner.harness.options.live) {
    const { display } = await runner.harness.session();
    display.note(`confirming ${count(suspects.length, "suspect answer")}: each is asked ${repeats} more times`);
  }
  const answered = await runner.run(tasks);
  return answered.length === 0 ? tasks : answered;
}

/**
 * Keeps what the `fresh` repeats showed on each suspect's first row, so that the rows alone give the verdict. Returns
 * why a repeat is missing, if one is. The first round then stands.
 */
export function keepFreshRepeats(
  fresh: readonly Task[],
  plan: Plan,
  store: Store,
  all: readonly Task[],
): string | undefined {
  const keyOf = (task: Task): string => taskKey({ ...idOfTask(task), repeat: 1 });
  const bySuspect = Map.groupBy(fresh, keyOf);
  let problem: string | undefined;
  for (const first of all.filter((task) => task.repeat === 1 && bySuspect.has(keyOf(task)))) {
    const trials = bySuspect.get(keyOf(first))!.map(({ trial }) => trial ?? outage("not asked"));
    const rows = trials.map((trial) => summariseRow(rowOf(first, trial)));
    const unfinished = rows.find((row) => !isFinished(row));
    const profile = plan.profiles.find(({ name }) => name === first.profile.name)!;
    const trial = store.get(first)!;
    const forbidden = [trial, ...trials].flatMap(({ forbidden_calls = [] }) => forbidden_calls);
    store.put(first, {
      ...trial,
      asked_again: unfinished ? undefined : valuesOver(rows, profile),
      withdrawn: unfinished && true,
      earlier_cost_usd: rows.reduce((sum, { spend }) => sum + spend, trial.earlier_cost_usd ?? 0),
      forbidden_calls: trial.forbidden_calls && [...new Set(forbidden)],
    });
    if (unfinished) problem ??= `a suspect could not be asked again: ${unfinished.problem}`;
  }
  return problem;
}
