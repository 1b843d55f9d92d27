import type { Capped } from "../../base/omitted.ts";
import { count, someOf } from "../../base/text.ts";
import { gathered } from "../../base/values.ts";
import { intervalOf, valueOf } from "../../scores/table.ts";
import { known, mean, percentile } from "../../stats/basics.ts";
import type { Interval } from "../../stats/bootstrap.ts";
import type { BlameOf } from "./failures.ts";
import { correctedPassRate, type CorrectedRate } from "./reviews.ts";
import { type Read, type RowSummary, totalOver } from "./row_summary.ts";
import { columnOf, rowMetric, type RowTable } from "./scores.ts";
import { summariseTools, type ToolSummary } from "./tools.ts";

/** One model on one profile. Rows with an `infra_error` are counted, and are in no other figure. */
export interface ModelSummary extends Capped {
  model: string;
  model_id: string;
  /** Tasks planned, and those with an answer or a `model_error`. */
  planned: number;
  answered: number;
  judged: number;
  model_errors: number;
  infra_errors: number;
  score: Interval | null;
  dimensions: Record<string, Interval | null>;
  pass_rate: Interval | null;
  corrected_pass_rate?: CorrectedRate;
  /** The value of each metric that it has, with the budgets that are known for every answer. */
  metrics: Record<string, number>;
  tool_use_rate: number | null;
  /** The share of its calls that succeeded. Null when it made none. */
  tool_success_rate: number | null;
  /** These two are present when its questions have snippets. `no_call` is a part of `never_returned`. */
  context_recall?: number;
  failed_rows?: { never_returned: number; no_call: number; had_it: number };
  /** Present when the models have different servers. */
  tools?: ToolSummary[];
  tool_errors: number;
  invalid_calls: number;
  hit_iteration_cap: number;
  latency_p50_s: number | null;
  latency_p95_s: number | null;
  /** Means per question. Null when any answer's is unknown. */
  in_tokens: number | null;
  out_tokens: number | null;
  cost_usd: number | null;
  served_models: { id: string; rows: number }[];
  dropped_params: string[];
  categories: { category: string | null; questions: number; score: number | null; pass_rate: number | null }[];
}

export function summariseModel(table: RowTable, model: string, planned: number, blameOf: BlameOf): ModelSummary {
  const { plan, profile: { dimensions } } = table;
  const questions = table.answers.get(model)!.filter((repeats) => repeats.length > 0);
  const rows = gathered(questions, (repeats) => repeats);
  const total = (read: Read): number => totalOver(rows, read);
  const perQuestion = (read: Read, members = questions): number | null => {
    const values = known(columnOf(members, { read }));
    return values.length === 0 ? null : mean(values);
  };
  const ifAllKnown = (read: Read): number | null => rows.some((row) => read(row) === null) ? null : perQuestion(read);
  const interval = (metric: string): Interval | null => intervalOf(table, model, rowMetric(metric, dimensions));
  const latencies = known(new Float64Array(rows.map((row) => row.latency_s ?? NaN))).sort();
  const served = Map.groupBy(rows.filter((row) => row.served_model !== null), (row) => row.served_model!);
  const metrics: Record<string, number> = {};
  for (const { name, isBudget } of table.metrics) {
    const value = valueOf(table, model, { metric: name });
    if (!Number.isNaN(value) && !(isBudget && table.doubt!(model, { metric: name }))) metrics[name] = value;
  }
  const recall = perQuestion((row) => row.context_recall);
  const hasSeveralServers = plan.models.length > 1 && plan.models.some(({ tools }) => tools);
  return {
    model,
    model_id: plan.models.find(({ label }) => label === model)!.id,
    planned,
    answered: rows.length,
    judged: total((row) => row.score !== null),
    model_errors: total((row) => row.status === "model_error"),
    infra_errors: totalOver(table.rows, (row) => row.model === model) - rows.length,
    score: interval("score"),
    dimensions: Object.fromEntries(dimensions.map((name) => [name, interval(name)])),
    pass_rate: interval("pass_rate"),
    corrected_pass_rate: correctedPassRate(rows),
    metrics,
    tool_use_rate: metrics.tool_use_rate ?? null,
    tool_success_rate: metrics.tool_success_rate ?? null,
    ...recall !== null && {
      context_recall: recall,
      failed_rows: {
        never_returned: total((row) => blameOf(row) !== undefined && row.context_recall !== 1),
        no_call: total((row) => blameOf(row) === "never searched" && !row.called_any_tool),
        had_it: total((row) => blameOf(row) === "generation"),
      },
    },
    tool_errors: total((row) => row.n_tool_errors),
    invalid_calls: total((row) => row.n_invalid_calls),
    hit_iteration_cap: total((row) => row.hit_iteration_cap),
    latency_p50_s: percentile(latencies, 0.5) ?? null,
    latency_p95_s: percentile(latencies, 0.95) ?? null,
    in_tokens: ifAllKnown((row) => row.in_tokens),
    out_tokens: ifAllKnown((row) => row.out_tokens),
    cost_usd: ifAllKnown(rowMetric("cost_usd").read),
    served_models: [...served].map(([id, { length }]) => ({ id, rows: length })).sort((a, b) => b.rows - a.rows),
    dropped_params: [...new Set(gathered(rows, (row) => row.dropped_params))],
    categories: [...Map.groupBy(questions, (repeats) => repeats[0].category)].map(([category, members]) => ({
      category,
      questions: members.length,
      score: perQuestion((row) => row.score, members),
      pass_rate: perQuestion((row) => row.passed, members),
    })),
    ...hasSeveralServers && { tools: summariseTools(plan, [model], rows) },
  };
}

const withoutVendor = (id: string): string => id.slice(id.lastIndexOf("/") + 1);

/** What a reader should know before trusting a model's figures. */
export function warningsAbout(summary: ModelSummary, table: RowTable): string[] {
  const { model, model_id, served_models: served } = summary;
  const { judge } = table.plan;
  const rows = table.rows.filter((row) => row.model === model);
  const withReason = (what: string, affected: RowSummary[]): string | false =>
    affected.length > 0 && `${count(affected.length, "row")} ${what}: ${affected[0].problem ?? "the sweep stopped"}`;
  const invalid = summary.invalid_calls > 0 ? `, ${summary.invalid_calls} for an unknown tool or broken JSON` : "";
  return [
    summary.tool_use_rate === 0 && rows.some(({ n_iters }) => n_iters > 0) && "never called a tool",
    judge !== null && [model_id, ...served.map(({ id }) => id)].map(withoutVendor).includes(withoutVendor(judge)) &&
    "is also the judge, and may favour its own answers",
    served.some(({ id }) => id !== model_id) && `served by ${someOf(served.map(({ id, rows }) => `${id} (${rows})`))}`,
    summary.dropped_params.length > 0 && `refused ${summary.dropped_params.join(", ")}, which was left out`,
    summary.hit_iteration_cap > 0 && `reached the iteration cap on ${count(summary.hit_iteration_cap, "row")}`,
    summary.tool_errors > 0 &&
    `${count(summary.tool_errors, "tool call")} failed${invalid}`,
    summary.model_errors > 0 && `${count(summary.model_errors, "model error")}, given the lowest marks`,
    withReason("failed outside the model, in no mean", rows.filter(({ status }) => status === "infra_error")),
    withReason("not judged yet", rows.filter(({ judging }) => judging === "pending")),
    withReason("without a usable reply from the judge", rows.filter(({ judging }) => judging === "unusable")),
  ].filter((warning) => warning !== false).map((warning) => `${model}: ${warning.replace(/\.$/, "")}.`);
}
