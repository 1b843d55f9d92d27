import { count } from "../../base/text.ts";
import { isJudgedCheck } from "../../cases/checks/judged.ts";
import { CHECK_TYPES } from "../../cases/checks/table.ts";
import { hasTag, type MetricInfo, overall, type ScoreTable, UNIT_RANGE } from "../../scores/table.ts";
import { known, sumIfKnown } from "../../stats/basics.ts";
import { SCALE } from "../../trials/trial.ts";
import type { Plan, PlannedProfile } from "./plan.ts";
import type { RowSummary } from "./row_summary.ts";
export const QUESTION = ["question", "questions"] as const;

export type Read = (row: RowSummary) => number | boolean | null;

export interface RowMetric extends MetricInfo {
  read: Read;
  /** For a share of calls: how many a row stands for. Otherwise each question counts once. */
  weight?(row: RowSummary): number;
  isJudged?: boolean;
  /** Whether a profile measures it, and what one that does not would need. */
  appliesTo(profile: PlannedProfile): boolean;
  needs?: string;
  /** For a budget that is unknown. */
  remedy?: string;
}

const JUDGED = { range: [SCALE.lowest, SCALE.highest], isJudged: true, needs: "a profile with dimensions" } as const;
const RATE = { range: UNIT_RANGE, appliesTo: () => true };
const BUDGET = { range: [0, Infinity], isBudget: true, isMinor: true, appliesTo: () => true } as const;

const BUILT_IN: RowMetric[] = [
  {
    ...JUDGED,
    name: "score",
    isMain: true,
    read: (row) => row.score,
    appliesTo: ({ dimensions }) => dimensions.length > 0,
  },
  {
    ...RATE,
    name: "pass_rate",
    isMain: true,
    isPassRate: true,
    read: (row) => row.passed,
    appliesTo: ({ checked }) => checked,
    needs: "a question with checks or expected_calls",
  },
  { ...RATE, name: "tool_use_rate", read: (row) => row.hasCalls ? row.called_any_tool : null },
  {
    ...RATE,
    name: "tool_success_rate",
    // A question with no call has none, and would be reported as left out.
    isMinor: true,
    read: (row) => row.n_tool_calls === 0 ? null : 1 - row.failedCalls / row.n_tool_calls,
    weight: (row) => row.n_tool_calls,
  },
  {
    ...RATE,
    name: "context_recall",
    read: (row) => row.context_recall,
    appliesTo: ({ has_snippets }) => has_snippets === true,
    needs: "a question with snippets",
  },
  { ...BUDGET, name: "latency_s", remedy: "Have the target report latency_s", read: (row) => row.latency_s },
  {
    ...BUDGET,
    name: "latency_p95_s",
    remedy: "Have the target report latency_s",
    percentile: 0.95,
    read: (row) => row.latency_s,
  },
  {
    ...BUDGET,
    name: "first_token_s",
    remedy: "It needs a service that streams",
    read: (row) => row.first_token_s ?? null,
  },
  {
    ...BUDGET,
    name: "tokens",
    remedy: "Have the target report usage: {input_tokens, output_tokens}",
    read: (row) => sumIfKnown([row.in_tokens, row.out_tokens]),
  },
  // A replay is free, so the target's real cost is unknown.
  {
    ...BUDGET,
    name: "cost_usd",
    remedy: "Have the target report usage: {cost_usd}, or price its model",
    read: (row) => row.n_replayed > 0 ? null : row.cost_usd,
  },
  {
    ...BUDGET,
    name: "context_chars",
    remedy: "Have the target report retrieved, with each text",
    read: (row) => row.context_chars,
  },
];

/** What any profile can measure, beside its dimensions and its own metrics. */
export const BUILT_IN_METRICS: ReadonlyMap<string, RowMetric> = new Map(
  BUILT_IN.map((metric) => [metric.name, metric]),
);

/** A dimension, a built-in metric, or one of the row's own. A stored sweep may have a dimension whose name is built in. */
export function rowMetric(name: string, dimensions: readonly string[] = []): RowMetric {
  if (dimensions.includes(name)) {
    return {
      name,
      ...JUDGED,
      read: (row) => row.scores[name],
      appliesTo: (profile) => profile.dimensions.includes(name),
    };
  }
  return BUILT_IN_METRICS.get(name) ?? {
    name,
    range: UNIT_RANGE,
    isMinor: CHECK_TYPES.has(name) || name === "tool_calls",
    read: (row) => row.metrics && Object.hasOwn(row.metrics, name) ? row.metrics[name] : null,
    appliesTo: ({ metrics }) => metrics?.includes(name) ?? false,
    needs: "a case with that kind of check or label",
  };
}

export function metricsOf({ dimensions, metrics = [] }: Pick<PlannedProfile, "dimensions" | "metrics">): RowMetric[] {
  return [...new Set([...BUILT_IN_METRICS.keys(), ...dimensions, ...metrics])].map((name) =>
    rowMetric(name, dimensions)
  );
}

/** `metricsOf`, with `judge` set on the metrics that depend on it. `hasVotes` means that it decided some checks. */
export function judgedMetricsOf(profile: PlannedProfile, judge: string | null, hasVotes: boolean): RowMetric[] {
  return metricsOf(profile).map((metric) => {
    const restsOnJudge = metric.isJudged || (hasVotes && (metric.isPassRate || isJudgedCheck(metric.name)));
    return judge !== null && restsOnJudge ? { ...metric, judge: { id: judge, rubric: profile.rubric_digest } } : metric;
  });
}

/** A metric's mean over the repeats of one question, or NaN when none has a value. */
export function valueOver(rows: readonly RowSummary[], { read, weight }: Pick<RowMetric, "read" | "weight">): number {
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

/** Each metric's value over some repeats of one question, where it has one. */
export function valuesOver(rows: readonly RowSummary[], profile: PlannedProfile): Record<string, number> {
  const values = metricsOf(profile).map((metric) => [metric.name, valueOver(rows, metric)] as const);
  return Object.fromEntries(values.filter(([, value]) => !Number.isNaN(value)));
}

/** A score table that still has its rows: each model's, for each question. Those with an `infra_error` are left out. */
export interface RowTable extends ScoreTable {
  answers: Map<string, RowSummary[][]>;
}

/** One profile's rows, given in plan order. */
export function profileScores(plan: Plan, profile: PlannedProfile, rows: readonly RowSummary[]): RowTable {
  const questions = [...Map.groupBy(rows, ({ qid }) => qid).values()];
  const answers = new Map(plan.models.map(({ label }) => [label, questions.map((): RowSummary[] => [])]));
  questions.forEach((members, index) => {
    for (const row of members) if (row.status !== "infra_error") answers.get(row.model)![index].push(row);
  });
  const metricNamed = (name: string): RowMetric => rowMetric(name, profile.dimensions);
  const ranked = ["score", "pass_rate", ...profile.metrics ?? []].map(metricNamed);
  const columns = new Map<string, Float64Array>();
  return {
    name: profile.name,
    noun: plan.suite === undefined ? QUESTION : ["case", "cases"],
    metrics: judgedMetricsOf(profile, plan.judge, rows.some(({ hasVotes }) => hasVotes)),
    headline: ranked.find(({ read }) => rows.some((row) => read(row) !== null))?.name ?? "pass_rate",
    cases: questions.map(([{ qid, questionDigest, question, tags }]) => ({
      id: qid,
      digest: questionDigest,
      input: question,
      tags,
    })),
    variants: [...answers.keys()],
    answers,
    column: (model, name) =>
      columns.getOrInsertComputed(`${name}\0${model}`, () => {
        const metric = metricNamed(name);
        return new Float64Array(answers.get(model)!.map((repeats) => valueOver(repeats, metric)));
      }),
    weights(model, name): number[] | undefined {
      const { weight } = metricNamed(name);
      return weight && answers.get(model)!.map((repeats) => repeats.reduce((sum, row) => sum + weight(row), 0));
    },
    stated(model, name): number | undefined {
      const metric = metricNamed(name);
      if (!metric.percentile) return undefined;
      return overall(
        known(new Float64Array(answers.get(model)!.flat().map((row) => Number(metric.read(row) ?? NaN)))),
        metric,
      );
    },
    unguardedAnswers: (model) => answers.get(model)!.map(([first]) => first?.unguardedAnswer),
    doubt(model, { metric: name, tag }): string | undefined {
      const { read, isJudged, isBudget, remedy } = metricNamed(name);
      const judgeFault = judgeFaultIn(rows, metricNamed(name));
      if (judgeFault || (!isJudged && !isBudget)) return judgeFault;
      const answered = answers.get(model)!.flat().filter((row) => hasTag(row, tag));
      const lacking = answered.filter((row) => read(row) === null);
      if (isJudged) return tooManyUnjudged(lacking.length, answered.length);
      if (lacking.length === 0) return undefined;
      const why = lacking[0].n_replayed > 0 ? "A replay costs nothing: gate tokens" : remedy;
      return `it is unknown for ${lacking.length} of ${count(answered.length, "answer")}. ${why}`;
    },
    isRepeated: rows.some(({ repeat }) => repeat > 1),
    settings: {},
  };
}

/** Why the metric cannot be relied on, if it rests on a judge that failed its controls. */
export function judgeFaultIn(
  rows: readonly RowSummary[],
  { name, isJudged, isPassRate }: RowMetric,
): string | undefined {
  const restsOn = (kind: string): boolean => kind === "dimension" ? Boolean(isJudged) : isPassRate || kind === name;
  return rows.find(({ judge_doubt }) => judge_doubt?.failed.some(restsOn))?.judge_doubt?.text;
}

/** Above this share of unjudged rows, a model's judged scores cannot be gated. */
const MOST_UNJUDGED = 0.1;

export function tooManyUnjudged(unjudged: number, rows: number): string | undefined {
  if (unjudged <= MOST_UNJUDGED * rows) return undefined;
  return `${unjudged} of ${rows} rows are unjudged, over the limit of 10%`;
}
