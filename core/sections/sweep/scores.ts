import { type MetricInfo, type ScoreTable, UNIT_RANGE } from "../../scores/table.ts";
import type { Plan, PlannedProfile } from "./plan.ts";
import { SCALE } from "./row.ts";
import type { RowSummary } from "./row_summary.ts";

const SCORE_RANGE = [SCALE.lowest, SCALE.highest] as const;

export const QUESTION = ["question", "questions"] as const;

export type Read = (row: RowSummary) => number | boolean | null;

export interface SweepMetric extends MetricInfo {
  read: Read;
  /** For a share of calls: how many a row stands for. Otherwise each question counts once. */
  weight?(row: RowSummary): number;
  /** The judge gives it. */
  isJudged?: boolean;
  /** Whether a profile measures it, and what one that does not would need. */
  appliesTo(profile: PlannedProfile): boolean;
  needs?: string;
}

const JUDGED = { range: SCORE_RANGE, isJudged: true, needs: "a profile with dimensions" };

/** What a profile can measure, beside its own dimensions. */
export const BUILT_IN_METRICS: Record<string, SweepMetric> = {
  score: {
    name: "score",
    ...JUDGED,
    isMain: true,
    read: (row) => row.score,
    appliesTo: ({ dimensions }) => dimensions.length > 0,
  },
  pass_rate: {
    name: "pass_rate",
    range: UNIT_RANGE,
    isMain: true,
    isPassRate: true,
    read: (row) => row.passed,
    appliesTo: ({ checked }) => checked,
    needs: "a question with checks or expected_calls",
  },
  tool_use_rate: {
    name: "tool_use_rate",
    range: UNIT_RANGE,
    read: (row) => row.called_any_tool,
    appliesTo: () => true,
  },
  tool_success_rate: {
    name: "tool_success_rate",
    range: UNIT_RANGE,
    read: (row) => row.n_tool_calls === 0 ? null : 1 - row.failedCalls / row.n_tool_calls,
    weight: (row) => row.n_tool_calls,
    appliesTo: () => true,
  },
  context_recall: {
    name: "context_recall",
    range: UNIT_RANGE,
    read: (row) => row.context_recall,
    appliesTo: ({ has_snippets }) => has_snippets === true,
    needs: "a question with snippets",
  },
};

/** A dimension, or else a built-in metric. A stored sweep may have a dimension whose name is now built in. */
export function sweepMetric(name: string, dimensions: readonly string[] = []): SweepMetric {
  if (Object.hasOwn(BUILT_IN_METRICS, name) && !dimensions.includes(name)) return BUILT_IN_METRICS[name];
  return {
    name,
    ...JUDGED,
    read: (row) => row.scores[name],
    appliesTo: (profile) => profile.dimensions.includes(name),
  };
}

export function metricsOf({ dimensions }: Pick<PlannedProfile, "dimensions">): SweepMetric[] {
  return [...new Set([...Object.keys(BUILT_IN_METRICS), ...dimensions])].map((name) => sweepMetric(name, dimensions));
}

/** A metric's mean over the repeats of one question, or NaN when none has a value. */
export function valueOver(rows: readonly RowSummary[], { read, weight }: Pick<SweepMetric, "read" | "weight">): number {
  let sum = 0;
  let weights = 0;
  for (const row of rows) {
    const value = read(row);
    if (value === null) continue;
    const share = weight?.(row) ?? 1;
    sum += share * Number(value);
    weights += share;
  }
  return sum / weights;
}

/** Each model's rows for each question, which are in plan order. Rows with an `infra_error` are left out. */
export function answersOf(plan: Plan, rows: readonly RowSummary[]): Map<string, RowSummary[][]> {
  const questions = [...Map.groupBy(rows, ({ qid }) => qid).values()];
  const byModel = new Map(plan.models.map(({ label }) => [label, questions.map((): RowSummary[] => [])]));
  questions.forEach((members, index) => {
    for (const row of members) if (row.status !== "infra_error") byModel.get(row.model)![index].push(row);
  });
  return byModel;
}

/** One profile's rows, given in plan order. Rows with an `infra_error` have no value. */
export function profileScores(plan: Plan, profile: PlannedProfile, rows: readonly RowSummary[]): ScoreTable {
  const answers = answersOf(plan, rows);
  const questions = [...Map.groupBy(rows, ({ qid }) => qid).values()];
  return {
    name: profile.name,
    noun: QUESTION,
    metrics: metricsOf(profile),
    headline: rows.some(({ score }) => score !== null) ? "score" : "pass_rate",
    cases: questions.map(([{ qid, questionDigest, tags }]) => ({ id: qid, digest: questionDigest, tags })),
    variants: [...answers.keys()],
    column(model, name): Float64Array {
      const metric = sweepMetric(name, profile.dimensions);
      return Float64Array.from(answers.get(model)!, (repeats) => valueOver(repeats, metric));
    },
    weights(model, name): number[] | undefined {
      const { weight } = sweepMetric(name, profile.dimensions);
      return weight && answers.get(model)!.map((repeats) => repeats.reduce((sum, row) => sum + weight(row), 0));
    },
    settings: {},
  };
}
