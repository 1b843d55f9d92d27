import { inPlanOrder } from "../../../sections/sweep/row_summary.ts";
import type { Row } from "../../../sections/sweep/row.ts";

/** One line of the grid. */
export interface Question {
  /** Any of its rows, for what they share. */
  first: Row;
  /** By model, in the order of the repeats. */
  rows: Map<string, Row[]>;
}

export interface Filter {
  profile?: string;
  model?: string;
  category?: string;
  status?: string;
  search?: RegExp;
}

export const NO_CATEGORY = "(no category)";

export const STATUS_FILTERS: Record<string, (row: Row) => boolean> = {
  "ok": ({ status }) => status === "ok",
  "model error": ({ status }) => status === "model_error",
  "infra error": ({ status }) => status === "infra_error",
  "checks failed": ({ passed }) => passed === false,
  "not judged": ({ judging }) => judging === "pending" || judging === "unusable",
  "no tool called": ({ status, called_any_tool }) => status === "ok" && !called_any_tool,
  "hit the iteration cap": ({ hit_iteration_cap }) => hit_iteration_cap,
};

export function questionsOf(rows: readonly Row[]): Question[] {
  const ordered = rows.length === 0 ? [] : rows.toSorted(inPlanOrder(rows[0].sweep));
  return [...Map.groupBy(ordered, ({ profile, question_index }) => `${question_index} ${profile}`).values()]
    .map((members) => ({ first: members[0], rows: Map.groupBy(members, ({ model }) => model) }));
}

export function matches(row: Row, { profile, model, category, status, search }: Filter): boolean {
  return (profile ?? row.profile) === row.profile && (model ?? row.model) === row.model &&
    (category === undefined || category === (row.category ?? NO_CATEGORY)) &&
    (status === undefined || STATUS_FILTERS[status](row)) &&
    (!search ||
      [row.qid, row.question, row.answer ?? "", ...row.tools_used, ...row.errors].some((text) => search.test(text)));
}
