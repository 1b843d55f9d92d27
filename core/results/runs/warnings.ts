import { count, someOf } from "../../base/text.ts";
import type { RowSummary } from "./row_summary.ts";
import type { ModelSummary } from "./model_summary.ts";

const withoutVendor = (id: string): string => id.slice(id.lastIndexOf("/") + 1);

/** What a reader should know before trusting a model's figures. */
export function warningsAbout(summary: ModelSummary, rows: readonly RowSummary[], judge: string | null): string[] {
  const { model, model_id, served_models: served } = summary;
  const withReason = (what: string, affected: RowSummary[]): string | false =>
    affected.length > 0 && `${count(affected.length, "row")} ${what}: ${affected[0].problem ?? "the sweep stopped"}`;
  return [
    summary.tool_use_rate === 0 && rows.some(({ n_iters }) => n_iters > 0) && "never called a tool",
    judge !== null && [model_id, ...served.map(({ id }) => id)].map(withoutVendor).includes(withoutVendor(judge)) &&
    "is also the judge, and may favour its own answers",
    served.some(({ id }) => id !== model_id) && `served by ${someOf(served.map(({ id, rows }) => `${id} (${rows})`))}`,
    summary.dropped_params.length > 0 && `refused ${summary.dropped_params.join(", ")}, which was left out`,
    summary.hit_iteration_cap > 0 && `reached the iteration cap on ${count(summary.hit_iteration_cap, "row")}`,
    summary.tool_errors > 0 &&
    `${count(summary.tool_errors, "tool call")} failed, ${summary.invalid_calls} for an unknown tool or broken JSON`,
    summary.model_errors > 0 && `${count(summary.model_errors, "model error")}, given the lowest marks`,
    withReason("failed outside the model, in no mean", rows.filter(({ status }) => status === "infra_error")),
    withReason("not judged yet", rows.filter(({ judging }) => judging === "pending")),
    withReason("without a usable reply from the judge", rows.filter(({ judging }) => judging === "unusable")),
  ].filter((warning) => warning !== false).map((warning) => `${model}: ${warning.replace(/\.$/, "")}.`);
}
