import { averaged, type MetricInfo, type ScoreTable, UNIT_RANGE } from "../../scores/table.ts";
import type { Plan, PlannedProfile } from "./plan.ts";
import { SCALE } from "./row.ts";
import type { RowSummary } from "./row_summary.ts";

const SCORE_RANGE = [SCALE.lowest, SCALE.highest] as const;

export const QUESTION = ["question", "questions"] as const;

type Read = (row: RowSummary) => number | boolean | null;

/** What every profile measures, beside its own dimensions. */
export const BUILT_IN_METRICS = {
  score: { name: "score", range: SCORE_RANGE, isMain: true, read: (row) => row.score },
  pass_rate: { name: "pass_rate", range: UNIT_RANGE, isMain: true, isPassRate: true, read: (row) => row.passed },
  tool_use_rate: { name: "tool_use_rate", range: UNIT_RANGE, read: (row) => row.called_any_tool },
} satisfies Record<string, MetricInfo & { read: Read }>;

/** A built-in metric, or else a dimension. */
export function sweepMetric(name: string): MetricInfo & { read: Read } {
  return Object.hasOwn(BUILT_IN_METRICS, name)
    ? Reflect.get(BUILT_IN_METRICS, name)
    : { name, range: SCORE_RANGE, read: (row) => row.scores[name] };
}

/** One profile's rows, given in plan order. Rows with an `infra_error` have no value. */
export function profileScores(plan: Plan, profile: PlannedProfile, rows: readonly RowSummary[]): ScoreTable {
  const questions = [...Map.groupBy(rows, ({ qid }) => qid).values()];
  const repeatsByModel = new Map(plan.models.map(({ label }) => [label, questions.map((): RowSummary[] => [])]));
  questions.forEach((members, index) => {
    for (const row of members) if (row.status !== "infra_error") repeatsByModel.get(row.model)![index].push(row);
  });
  return {
    name: profile.name,
    noun: QUESTION,
    metrics: [...Object.keys(BUILT_IN_METRICS), ...profile.dimensions].map(sweepMetric),
    headline: rows.some(({ score }) => score !== null) ? "score" : "pass_rate",
    cases: questions.map(([{ qid, checks_digest, tags }]) => ({ id: qid, digest: checks_digest, tags })),
    variants: [...repeatsByModel.keys()],
    column: (model, metric) => averaged(repeatsByModel.get(model)!, sweepMetric(metric).read),
    settings: {},
  };
}
