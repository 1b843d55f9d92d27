import type { RunSettings } from "../../core/llm/settings.ts";
import type { Plan } from "../../core/results/runs/plan.ts";
import { type Row, rowOf } from "../../core/results/runs/row.ts";
import type { Runner } from "./runner.ts";
import type { RunsFile } from "./runs_file.ts";
import type { Schedule } from "./schedule.ts";
import { idOfTask, type Store } from "./work.ts";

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
