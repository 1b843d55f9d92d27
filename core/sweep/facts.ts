import { clip } from "../report/text.ts";
import type { Plan } from "./plan.ts";
import { overallScore, type Row, type TaskId } from "./row.ts";

const KEPT = [
  "profile",
  "model",
  "served_model",
  "qid",
  "repeat",
  "category",
  "status",
  "called_any_tool",
  "n_tool_errors",
  "n_invalid_calls",
  "hit_iteration_cap",
  "dropped_params",
  "latency_s",
  "in_tokens",
  "out_tokens",
  "cost_usd",
  "judge_cost_usd",
  "scores",
  "judging",
  "passed",
  "question_index",
] as const;

/** What a summary needs of a row. It has none of the long text, so memory does not grow with transcripts. */
export interface Facts extends Pick<Row, typeof KEPT[number]> {
  score: number | null;
  /** Everything known to have been paid for the task, and whether that is all of it. */
  spend: number;
  spendKnown: boolean;
  /** Why the row is not finished or not judged. */
  problem: string | null;
}

export function factsOf(row: Row): Facts {
  const problem = row.status === "infra_error" ? row.errors.at(-1) : row.judge_error;
  const facts: Record<string, unknown> = {
    score: overallScore(row),
    spend: (row.cost_usd ?? 0) + (row.judge_cost_usd ?? 0) + row.earlier_cost_usd,
    spendKnown: (row.cost_usd !== null || row.n_iters === 0) &&
      (row.judge_cost_usd !== null || row.judge_replies.length === 0),
    problem: problem ? clip(problem, 300) : null,
  };
  for (const field of KEPT) facts[field] = row[field];
  return facts as unknown as Facts;
}

type Placed = TaskId & Pick<Row, "question_index">;

/** Compares rows by the order in which a sweep starts their tasks. */
export function inPlanOrder({ profiles, models }: Plan): (a: Placed, b: Placed) => number {
  const profileAt = new Map(profiles.map(({ name }, index) => [name, index]));
  const modelAt = new Map(models.map(({ label }, index) => [label, index]));
  return (a, b) =>
    profileAt.get(a.profile)! - profileAt.get(b.profile)! || a.question_index - b.question_index ||
    a.repeat - b.repeat || modelAt.get(a.model)! - modelAt.get(b.model)!;
}
