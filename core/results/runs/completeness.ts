// Whether a run's rows can be trusted: none is missing, and the tools worked.

import { count, someOf } from "../../base/text.ts";
import { questionsIn, type Shard } from "./plan.ts";
import { isFinished } from "./row.ts";
import type { Collected } from "./row_index.ts";
import { type RowSummary, totalOver } from "./row_summary.ts";

/** Fewer calls can all fail through the models' own mistakes. */
const TELLING_CALLS = 10;

export type Tasks = Record<"planned" | "finished" | "missing" | "infra_errors" | "awaiting_judge", number>;

/** `problem` says why the rows cannot be relied on. With no `shard`, they answer for all shards. */
export function completenessOf(
  { plan, shards, summaries }: Collected,
  shard: Shard | null,
): { tasks: Tasks; complete: boolean; problem?: string } {
  // A file of outputs may hold more samples of a case than were asked for.
  const rows = summaries.filter((row) => row.repeat <= plan.repeats || !isFinished(row));
  const questions = plan.profiles.flatMap((_, index) => questionsIn(plan.profiles, index, shard)).length;
  const planned = questions * plan.models.length * plan.repeats;
  const tasks = {
    planned,
    finished: totalOver(rows, isFinished),
    missing: planned - rows.length,
    infra_errors: totalOver(rows, ({ status }) => status === "infra_error"),
    awaiting_judge: totalOver(rows, ({ judging }) => judging === "pending"),
  };
  const complete = tasks.finished === planned && tasks.missing === 0;
  if (complete) return { tasks, complete, problem: deadTools(rows.filter(({ n_iters }) => n_iters > 0)) };

  const shardCount = shard ? 0 : plan.shard?.count ?? 0;
  const lacking = Array.from({ length: shardCount }, (_, at) => at + 1).filter((index) => !shards.includes(index));
  const parts = [
    `${tasks.finished} of ${count(planned, "task")} finished`,
    tasks.missing > 0 && `${tasks.missing} missing`,
    tasks.infra_errors > 0 && `${tasks.infra_errors} failed outside the model`,
    tasks.awaiting_judge > 0 && `${tasks.awaiting_judge} not judged yet`,
    lacking.length > 0 && `no rows of shard ${someOf(lacking.map((index) => `${index}/${shardCount}`))}`,
  ];
  return { tasks, complete, problem: `the run is incomplete: ${parts.filter(Boolean).join(", ")}${causeOf(rows)}` };
}

/** The error that most of the unfinished rows have. */
function causeOf(rows: readonly RowSummary[]): string {
  const byError = Map.groupBy(rows.filter((row) => !isFinished(row) && row.problem), ({ problem }) => problem);
  const [commonest] = [...byError.values()].sort((a, b) => b.length - a.length);
  if (!commonest) return "";
  return `. The ${byError.size > 1 ? "commonest " : ""}error: ${commonest[0].problem!.replace(/\.$/, "")}`;
}

/** A server whose own back end is down still answers, with errors that look like the models' mistakes. */
function deadTools(rows: readonly RowSummary[]): string | undefined {
  const reached = totalOver(rows, (row) => row.n_tool_calls - row.n_invalid_calls - (row.n_refused_calls ?? 0));
  if (reached < TELLING_CALLS || rows.some((row) => row.n_tool_errors < row.n_tool_calls)) return undefined;
  return `all ${reached} calls to the MCP server failed, so no answer had a working tool. ` +
    "Read the rows' errors, mend the cause and start a new sweep";
}
