import { mean, percentile } from "../../stats/basics.ts";
import { bootstrapIntervals, type Interval } from "../../stats/bootstrap.ts";
import type { RowSummary } from "./row_summary.ts";

/** One model on one profile. Rows with an `infra_error` are counted, and are in no other figure. */
export interface ModelSummary {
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
  tool_use_rate: number | null;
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

type Measure = (row: RowSummary) => number | boolean | null;

export const MEASURES = {
  score: (row) => row.score,
  pass_rate: (row) => row.passed,
  tool_use_rate: (row) => row.called_any_tool,
} satisfies Record<string, Measure>;

/** A value for each question that has one. Repeats are averaged first, as they are not independent evidence. */
export function byQuestion(rows: readonly RowSummary[], measure: Measure): Map<string, number> {
  const measured = rows.filter((row) => row.status !== "infra_error" && measure(row) !== null);
  const questions = Map.groupBy(measured, ({ qid }) => qid);
  return new Map(questions.entries().map(([qid, repeats]) => [qid, mean(repeats.map((row) => Number(measure(row))))]));
}

export function standingOf(
  identity: Pick<ModelSummary, "model" | "model_id" | "planned">,
  dimensionNames: readonly string[],
  all: readonly RowSummary[],
): ModelSummary {
  const rows = all.filter(({ status }) => status !== "infra_error");
  const total = (measure: Measure): number => rows.reduce((sum, row) => sum + Number(measure(row)), 0);
  const ifAllKnown = (measure: Measure): number | null =>
    rows.some((row) => measure(row) === null) ? null : meanOf(rows, measure);
  const judged = rows.filter(({ score }) => score !== null);
  const [score, ...dimensions] = intervalsOf(judged, [
    MEASURES.score,
    ...dimensionNames.map((name): Measure => (row) => row.scores[name]),
  ]);
  const latencies = Float64Array.from(rows, (row) => row.latency_s).sort();
  const served = Map.groupBy(rows.filter((row) => row.served_model !== null), (row) => row.served_model!);
  return {
    ...identity,
    answered: rows.length,
    judged: judged.length,
    model_errors: total((row) => row.status === "model_error"),
    infra_errors: all.length - rows.length,
    score,
    dimensions: Object.fromEntries(dimensionNames.map((name, index) => [name, dimensions[index]])),
    pass_rate: intervalsOf(rows, [MEASURES.pass_rate])[0],
    tool_use_rate: meanOf(rows, MEASURES.tool_use_rate),
    tool_errors: total((row) => row.n_tool_errors),
    invalid_calls: total((row) => row.n_invalid_calls),
    hit_iteration_cap: total((row) => row.hit_iteration_cap),
    latency_p50_s: percentile(latencies, 0.5) ?? null,
    latency_p95_s: percentile(latencies, 0.95) ?? null,
    in_tokens: ifAllKnown((row) => row.in_tokens),
    out_tokens: ifAllKnown((row) => row.out_tokens),
    cost_usd: ifAllKnown((row) => row.cost_usd),
    served_models: [...served].map(([id, { length }]) => ({ id, rows: length })).sort((a, b) => b.rows - a.rows),
    dropped_params: [...new Set(rows.flatMap((row) => row.dropped_params))],
    categories: [...Map.groupBy(rows, (row) => row.category)].map(([category, members]) => ({
      category,
      questions: new Set(members.map(({ qid }) => qid)).size,
      score: meanOf(members, MEASURES.score),
      pass_rate: meanOf(members, MEASURES.pass_rate),
    })),
  };
}

function meanOf(rows: readonly RowSummary[], measure: Measure): number | null {
  const values = [...byQuestion(rows, measure).values()];
  return values.length === 0 ? null : mean(values);
}

/** The measures have values for the same rows. */
function intervalsOf(rows: readonly RowSummary[], measures: readonly Measure[]): (Interval | null)[] {
  const series = measures.map((measure) => Float64Array.from(byQuestion(rows, measure).values()));
  return series[0].length === 0 ? series.map(() => null) : bootstrapIntervals(series);
}
