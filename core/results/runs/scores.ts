import { quote } from "../../base/error.ts";
import { count } from "../../base/text.ts";
import { gathered } from "../../base/values.ts";
import { isJudgedCheck } from "../../cases/checks/judged.ts";
import { CHECK_TYPES } from "../../cases/checks/table.ts";
import { isMeasure, splitName } from "../../ranking/measure.ts";
import type { FollowUps } from "../../scores/baseline/pairing.ts";
import { hasTag, type MetricInfo, overall, type ScoreTable, UNIT_RANGE } from "../../scores/table.ts";
import { sumIfKnown } from "../../stats/basics.ts";
import { SCALE } from "../../trials/trial.ts";
import type { Plan, PlannedProfile } from "./plan.ts";
import { type Read, type RowSummary, totalOver } from "./row_summary.ts";

export interface RowMetric extends MetricInfo {
  read: Read;
  /** For a share of calls: how many a row stands for. Otherwise each question counts once. */
  weight?(row: RowSummary): number;
  isJudged?: boolean;
  appliesTo(profile: PlannedProfile): boolean;
  /** Whether a row should have a value. Left out of the mean, one that lacks it could hide a fault. */
  isDue?(row: RowSummary): boolean;
  /** What it takes to have a value. */
  needs?: string;
}

const JUDGED = { range: [SCALE.lowest, SCALE.highest], isJudged: true, needs: "a profile with dimensions" } as const;
const ALWAYS = (): boolean => true;
const RATE = { range: UNIT_RANGE, appliesTo: ALWAYS };

function budget(name: string, needs: string, read: Read): RowMetric {
  return { name, needs, read, range: [0, Infinity], isBudget: true, isMinor: true, appliesTo: ALWAYS, isDue: ALWAYS };
}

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
  {
    ...RATE,
    name: "tool_use_rate",
    read: (row) => row.hasCalls ? row.called_any_tool : null,
    isDue: ({ status }) => status === "ok",
  },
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
    isDue: isLabelled,
    needs: "a question with snippets",
  },
  budget("latency_s", "latency_s", (row) => row.latency_s),
  { ...budget("latency_p95_s", "latency_s", (row) => row.latency_s), percentile: 0.95 },
  budget("first_token_s", "its answer as a stream", (row) => row.first_token_s ?? null),
  budget("tokens", "usage: {input_tokens, output_tokens}", (row) => sumIfKnown([row.in_tokens, row.out_tokens])),
  // A replay is free, so the target's real cost is unknown.
  budget("cost_usd", "usage: {cost_usd}, or price its model", (row) => row.n_replayed > 0 ? null : row.cost_usd),
  budget("context_chars", "retrieved, with each text", (row) => row.context_chars),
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
  const builtIn = BUILT_IN_METRICS.get(name);
  if (builtIn) return builtIn;
  const isOfChecks = CHECK_TYPES.has(name) || name === "tool_calls";
  const measure = splitName(name).metric;
  return {
    name,
    range: UNIT_RANGE,
    isMinor: isOfChecks,
    read(row): number | null {
      const value = (isOfChecks ? row.checkScores : row.metrics)?.[name];
      return typeof value === "number" ? value : null;
    },
    appliesTo: ({ metrics }) => metrics?.includes(name) ?? false,
    isDue: measure && (measure.takesSnippets ? isLabelled : hasRelevantIds),
    needs: "a case with that kind of check or label",
  };
}

/** The names of the user's scorers. */
export function scorersOf({ metrics = [] }: PlannedProfile): string[] {
  return metrics.filter((name) => !isMeasure(name) && !rowMetric(name).isMinor).sort();
}

export function metricsOf({ dimensions, metrics = [] }: Pick<PlannedProfile, "dimensions" | "metrics">): RowMetric[] {
  return [...new Set([...BUILT_IN_METRICS.keys(), ...dimensions, ...metrics])].map((name) =>
    rowMetric(name, dimensions)
  );
}

/** What a profile's table takes from the plan. `hasVotes` means that the judge decided some checks. */
export function tableFrame(
  { judge, models }: Plan,
  profile: PlannedProfile,
  hasVotes = false,
): Pick<ScoreTable, "name" | "noun" | "variants" | "settings"> & { metrics: RowMetric[] } {
  const scorers = scorersOf(profile);
  const metrics = metricsOf(profile).map((metric) => {
    if (scorers.includes(metric.name)) return { ...metric, scorer: { command: profile.commands?.[metric.name] } };
    const restsOnJudge = metric.isJudged || (hasVotes && (metric.isPassRate || isJudgedCheck(metric.name)));
    return judge !== null && restsOnJudge ? { ...metric, judge: { id: judge, rubric: profile.rubric_digest } } : metric;
  });
  return {
    name: profile.name,
    noun: ["case", "cases"],
    metrics,
    variants: models.map(({ label }) => label),
    settings: profile.hit_fields,
  };
}

/** A metric's mean over the repeats of one question, or NaN when none has a value. */
function valueOver(rows: readonly RowSummary[], { read, weight }: Pick<RowMetric, "read" | "weight">): number {
  let sum = 0;
  let weights = 0;
  for (let at = 0; at < rows.length; at++) {
    const value = read(rows[at]);
    if (value === null) continue;
    const share = weight?.(rows[at]) ?? 1;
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

/** One profile's score table, with its rows in plan order. */
export interface RowTable extends ScoreTable {
  plan: Plan;
  profile: PlannedProfile;
  rows: RowSummary[];
  /** Each model's rows for each question. Those with an `infra_error` are left out. */
  answers: Map<string, RowSummary[][]>;
}

export function rowTables({ plan, summaries }: { plan: Plan; summaries: readonly RowSummary[] }): RowTable[] {
  const byProfile = Map.groupBy(summaries, ({ profile }) => profile);
  return plan.profiles.map((profile) => rowTable(plan, profile, byProfile.get(profile.name) ?? []));
}

function rowTable(plan: Plan, profile: PlannedProfile, rows: RowSummary[]): RowTable {
  const questions = [...Map.groupBy(rows, ({ qid }) => qid).values()];
  const answers = new Map(plan.models.map(({ label }) => {
    const isAnswer = (row: RowSummary): boolean => row.model === label && row.status !== "infra_error";
    return [label, questions.map((members) => members.every(isAnswer) ? members : members.filter(isAnswer))];
  }));
  const answersOf = (model: string): RowSummary[] => gathered(answers.get(model)!, (repeats) => repeats);
  const metricNamed = (name: string): RowMetric => rowMetric(name, profile.dimensions);
  const ranked = ["score", "pass_rate", ...profile.metrics ?? []].map(metricNamed);
  const columns = new Map<string, Float64Array>();
  const scorers = scorersOf(profile).map((name) => ` ${name}`).join("");
  return {
    ...tableFrame(plan, profile, rows.some(({ hasVotes }) => hasVotes)),
    plan,
    profile,
    rows,
    answers,
    headline: ranked.find(({ read }) => rows.some((row) => read(row) !== null))?.name ?? "pass_rate",
    cases: questions.map((members) => {
      const { qid: id, questionDigest, question: input, tags } = members[0];
      // A scorer is a check of every case.
      return { id, digest: questionDigest + scorers, input, tags };
    }),
    column: (model, name) =>
      columns.getOrInsertComputed(`${name}\0${model}`, () => columnOf(answers.get(model)!, metricNamed(name))),
    weights(model, name): number[] | undefined {
      const { weight } = metricNamed(name);
      return weight && answers.get(model)!.map((repeats) => totalOver(repeats, weight));
    },
    stated(model, name): number | undefined {
      const metric = metricNamed(name);
      if (!metric.percentile) return undefined;
      const values = answersOf(model).map(metric.read).filter((value) => value !== null);
      return overall(Float64Array.from(values, Number), metric);
    },
    failedOnly(model, scorers): Set<string> {
      const failed = answersOf(model).filter((row) => row.failedScorers?.every((name) => scorers.includes(name)));
      return new Set(failed.map(({ qid }) => qid));
    },
    unguardedAnswers: (model) => answers.get(model)!.map(([first]) => first?.unguardedAnswer),
    doubt(model, { metric: name, tag }): string | undefined {
      const metric = metricNamed(name);
      const { read, isJudged, isDue } = metric;
      const judgeFault = judgeFaultIn(rows, metric);
      if (judgeFault || (!isJudged && !isDue)) return judgeFault;
      const due = answersOf(model).filter((row) => hasTag(row, tag) && (isDue?.(row) ?? true));
      const lacking = due.filter((row) => read(row) === null);
      if (isJudged) return tooManyUnjudged(lacking.length, due.length);
      if (lacking.length === 0) return undefined;
      return `it is unknown for ${lacking.length} of ${count(due.length, "answer")}. ${remedyFor(metric, lacking[0])}`;
    },
    isRepeated: rows.some(({ repeat }) => repeat > 1),
  };
}

function isLabelled(row: RowSummary): boolean {
  return Boolean(row.definition?.snippets) || hasRelevantIds(row);
}

function hasRelevantIds({ definition }: RowSummary): boolean {
  return Object.values(definition?.relevant_ids ?? []).some((grade) => typeof grade === "string" || grade > 0);
}

function remedyFor({ name, isBudget, needs }: RowMetric, lacking: RowSummary): string {
  if (isBudget) {
    return lacking.n_replayed > 0 ? "A replay costs nothing: gate tokens" : `Have the target report ${needs}`;
  }
  if (name === "tool_use_rate") return "Have the target report a trace, as [] if no call was made";
  return `${
    quote(lacking.qid)
  } needs retrieved, as [] if nothing was found, and the ids or texts that the metric reads`;
}

export function columnOf(questions: readonly RowSummary[][], metric: Pick<RowMetric, "read" | "weight">): Float64Array {
  const column = new Float64Array(questions.length);
  for (let at = 0; at < column.length; at++) column[at] = valueOver(questions[at], metric);
  return column;
}

/** What the rows keep of their fresh repeats, and of their marks on the baseline's version of their question. */
export function followUpsOf(
  tables: readonly RowTable[],
  acceptChanges = tables[0]?.plan.accept_changes ?? false,
): Required<FollowUps> {
  const from = (key: "as_baseline" | "asked_again"): ScoreTable[] =>
    tables.map((table) => ({
      ...table,
      column: (model, metric) => columnOf(table.answers.get(model)!, { read: (row) => row[key]?.[metric] ?? null }),
    }));
  return { asBaseline: from("as_baseline"), askedAgain: from("asked_again"), acceptChanges };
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
