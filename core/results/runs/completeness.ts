// Whether a sweep's rows can be trusted: none is missing, and the tools worked.

import { count, someOf } from "../../base/text.ts";
import { nounOf, type Plan, questionsIn, type Shard } from "./plan.ts";
import { isFinished } from "./row.ts";
import type { Collected } from "./row_index.ts";
import type { RowSummary } from "./row_summary.ts";

/** Fewer calls can all fail through the models' own mistakes. */
const TELLING_CALLS = 10;

export interface Tasks {
  planned: number;
  finished: number;
  missing: number;
  infra_errors: number;
  awaiting_judge: number;
}

interface Completeness {
  tasks: Tasks;
  complete: boolean;
  /** Why the rows cannot be relied on. */
  problem: string | undefined;
}

/** With no `shard`, the rows answer for all shards. */
export function completenessOf({ plan, shards, summaries }: Collected, shard: Shard | null): Completeness {
  const rows = summaries.filter((row) => row.repeat <= plan.repeats || !isFinished(row));
  const questions = plan.profiles.reduce((sum, _, index) => sum + questionsIn(plan.profiles, index, shard).length, 0);
  const planned = questions * plan.models.length * plan.repeats;
  const tasks = {
    planned,
    finished: rows.filter(isFinished).length,
    missing: planned - rows.length,
    infra_errors: rows.filter(({ status }) => status === "infra_error").length,
    awaiting_judge: rows.filter(({ judging }) => judging === "pending").length,
  };
  const complete = tasks.finished === planned && tasks.missing === 0;
  if (complete) return { tasks, complete, problem: deadTools(rows.filter(({ n_iters }) => n_iters > 0)) };
  const lacking = shard ? [] : missingShards(plan, shards);
  const problem = `the ${nounOf(plan)} is incomplete: ${incompleteness(tasks, lacking)}${causeOf(rows)}`;
  return { tasks, complete, problem };
}

/** The error that most of the unfinished rows have. */
function causeOf(rows: readonly RowSummary[]): string {
  const byError = Map.groupBy(rows.filter((row) => !isFinished(row) && row.problem), ({ problem }) => problem);
  const [commonest] = [...byError.values()].sort((a, b) => b.length - a.length);
  if (!commonest) return "";
  return `. The ${byError.size > 1 ? "commonest " : ""}error: ${commonest[0].problem!.replace(/\.$/, "")}`;
}

function missingShards({ shard }: Plan, present: readonly number[]): string[] {
  return Array.from({ length: shard?.count ?? 0 }, (_, index) => index + 1)
    .filter((index) => !present.includes(index)).map((index) => `${index}/${shard!.count}`);
}

/** A server whose own back end is down still answers, with errors that look like the models' mistakes. */
function deadTools(rows: readonly RowSummary[]): string | undefined {
  const reached = rows.reduce(
    (sum, row) => sum + row.n_tool_calls - row.n_invalid_calls - (row.n_refused_calls ?? 0),
    0,
  );
  if (reached < TELLING_CALLS || rows.some((row) => row.n_tool_errors < row.n_tool_calls)) return undefined;
  return `all ${reached} calls to the MCP server failed, so no answer had a working tool. ` +
    "Read the rows' errors, mend the cause and start a new sweep";
}

function incompleteness(tasks: Tasks, shards: readonly string[]): string {
  const parts = [
    tasks.missing > 0 && `${tasks.missing} missing`,
    tasks.infra_errors > 0 && `${tasks.infra_errors} failed outside the model`,
    tasks.awaiting_judge > 0 && `${tasks.awaiting_judge} not judged yet`,
    shards.length > 0 && `no rows of shard ${someOf(shards)}`,
  ];
  const finished = `${tasks.finished} of ${count(tasks.planned, "task")} finished`;
  return `${finished}, ${parts.filter(Boolean).join(", ")}`;
}
