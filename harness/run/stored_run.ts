import { count } from "../../core/base/text.ts";
import type { RunSettings } from "../../core/llm/settings.ts";
import type { Plan } from "../../core/results/runs/plan.ts";
import { type Row, rowOf } from "../../core/results/runs/row.ts";
import { FRESH_REPEATS } from "../../core/scores/baseline/drop_gate.ts";
import { Runner } from "./runner.ts";
import { RunsFile } from "./runs_file.ts";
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
      file.append(rowOf(task, { ...trial, transcript, verify }, plan));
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
