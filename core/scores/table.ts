import { count } from "../base/text.ts";
import { type Reason, reason } from "../base/verdict.ts";
import { known, mean, percentile } from "../stats/basics.ts";
import { bootstrapIntervals, type Interval } from "../stats/bootstrap.ts";
import { correctedWilson } from "../stats/wilson.ts";

export interface MetricInfo {
  name: string;
  range: readonly [low: number, high: number];
  /** The share of repeats that pass. A case passes when it is 1. */
  isPassRate?: boolean;
  /** Shown for each tag. */
  isMain?: boolean;
  /** Means count each repeat, and not each case, once. */
  isPooled?: boolean;
  /** It is one value for all of a case's repeats, so a single bad repeat sends it to the bottom. */
  spansRepeats?: boolean;
  /** Time, tokens or money: less is better, and there is no worst value. */
  isBudget?: boolean;
  /** It is this percentile over the cases, and not their mean. */
  percentile?: number;
  /** Present for the user's scorer, which may fail a case, with the digest of its command where that was stored. */
  scorer?: { command?: string };
  /** It is compared with a baseline only under a gate. */
  isMinor?: boolean;
  /** The model that had a part in it, and a digest of how it was asked. Values compare only when these are the same. */
  judge?: { id: string; rubric?: string };
}

export interface ScoredCase {
  id: string;
  /** Of what the case was judged against. */
  digest: string;
  /** What was asked, where that is known. */
  input?: string;
  tags?: readonly string[];
  /** Needed for pooled metrics only. */
  repeats?: number;
}

/** Why a case scored as it did: one line for text reports, and whatever else the page can draw. */
export interface CaseEvidence {
  summary: string;
  /** The question. */
  text?: string;
  [detail: string]: unknown;
}

/** Cases x variants x repeats: what every evaluator gives, and all that gates, slices and comparisons read. */
export interface ScoreTable {
  /** A section's key in the result, or a sweep's profile. */
  name: string;
  /** What a case is called. */
  noun: readonly [singular: string, plural: string];
  metrics: MetricInfo[];
  /** The metric that cases are ranked by. */
  headline: string;
  cases: ScoredCase[];
  /** Runs or models. */
  variants: string[];
  /** One value for each case, with repeats averaged, and NaN where there is none. */
  column(variant: string, metric: string): Float64Array;
  /** How much each case counts in a mean, for a metric that is a share of something else, such as calls. */
  weights?(variant: string, metric: string): readonly number[] | undefined;
  /** The mean that the result states for all cases, which holds even when `cases` is cut short. */
  stated?(variant: string, metric: string): number | undefined;
  /** The ids of the cases for which the system returned nothing. */
  emptyCases?(variant: string, metric: string): ReadonlySet<string>;
  /** The ids of the cases with an answer that failed some of these scorers, and nothing else. */
  failedOnly?(variant: string, scorers: readonly string[]): ReadonlySet<string>;
  /** For each case that only says what must not be said, a fingerprint of its answer. */
  unguardedAnswers?(variant: string): readonly (string | null | undefined)[];
  /** Why a variant's values cannot be gated, as when some are unknown. */
  doubt?(variant: string, target: { metric: string; tag?: string }): string | undefined;
  /** Kept from both sides for the cases that lost most against a baseline. */
  evidence?(variant: string, position: number): CaseEvidence | undefined;
  /** What the page shows of a case when this is the baseline, if not its evidence. */
  answerOf?(variant: string, position: number): object | undefined;
  /** What got worse between a case's evidence in the baseline and now. */
  whatFell?(before: CaseEvidence, after: CaseEvidence): string;
  /** The share of the top results that has a judgment, where unjudged ones lower the scores. */
  judgedShare?: number;
  /** Some cases have several repeats. */
  isRepeated?: boolean;
  /** Cases were left out, as in an MCP tool's reply. */
  isCut?: boolean;
  /** Some cases neither passed nor failed, as when a judge is down. The run is incomplete, so no threshold is applied. */
  isUndecided?: boolean;
  /** The variants are alternatives, so there is no one value to gate. */
  takesNoGates?: boolean;
  /** Two tables are comparable only when these are the same. Absent where they were not stored. */
  settings?: object;
}

export const UNIT_RANGE = [0, 1] as const;

export function metricIn({ metrics }: ScoreTable, name: string): MetricInfo | undefined {
  return metrics.find((metric) => metric.name === name);
}

export function scaleOf({ range: [low, high] }: Pick<MetricInfo, "range">): number {
  return high - low;
}

/** A column from each case's repeats. A repeat with no value is left out of its case's mean. */
export function averaged<Repeat>(
  cases: readonly (readonly Repeat[])[],
  valueOf: (repeat: Repeat) => number | boolean | null,
): Float64Array {
  return new Float64Array(cases.map((repeats) => mean(repeats.map(valueOf).filter((one) => one !== null).map(Number))));
}

/** The mean over the cases at `positions`, by default all, and how many have a value. The mean of none is NaN. */
export function meanOver(
  table: ScoreTable,
  variant: string,
  metric: string,
  values: Float64Array,
  positions?: readonly number[],
): { count: number; value: number } {
  const info = metricIn(table, metric)!;
  if (info.percentile) {
    const some = known(positions ? Float64Array.from(positions, (position) => values[position]) : values);
    return { count: some.length, value: overall(some, info) };
  }
  const given = table.weights?.(variant, metric);
  let count = 0;
  let sum = 0;
  let weights = 0;
  for (let at = 0; at < (positions ?? values).length; at++) {
    const position = positions?.[at] ?? at;
    if (Number.isNaN(values[position])) continue;
    const weight = given?.[position] ?? (info.isPooled ? table.cases[position].repeats! : 1);
    count++;
    sum += weight * values[position];
    weights += weight;
  }
  return { count, value: sum / weights };
}

/** What a gate on `metric`, or on one tag's cases, is held to. NaN when no case has a value. */
export function valueOf(table: ScoreTable, variant: string, { metric, tag }: { metric: string; tag?: string }): number {
  const stated = tag === undefined ? table.stated?.(variant, metric) : undefined;
  const positions = tag === undefined ? undefined : casesByTag(table).get(tag) ?? [];
  return stated ?? meanOver(table, variant, metric, table.column(variant, metric), positions).value;
}

export function overall(values: Float64Array, metric: Pick<MetricInfo, "percentile">): number {
  return metric.percentile ? percentile(values.toSorted(), metric.percentile) ?? NaN : mean(values);
}

export function hasTag({ tags }: Pick<ScoredCase, "tags">, tag: string | undefined): boolean {
  return tag === undefined || Boolean(tags?.includes(tag));
}

/** Cached, as each gate on a tag looks its cases up several times. */
const tagIndexes = new WeakMap<ScoredCase[], Map<string, number[]>>();

export function casesByTag({ cases }: ScoreTable): ReadonlyMap<string, readonly number[]> {
  return tagIndexes.getOrInsertComputed(cases, () => {
    const positions = new Map<string, number[]>();
    cases.forEach(({ tags = [] }, position) => {
      for (const tag of tags) positions.getOrInsert(tag, []).push(position);
    });
    return positions;
  });
}

/** A metric's 95% interval over the cases that have a value, or null when none has. */
export function intervalOf(table: ScoreTable, variant: string, metric: MetricInfo): Interval | null {
  const values = known(table.column(variant, metric.name));
  if (values.length === 0) return null;
  if (metric.isPassRate) return correctedWilson(values);
  return bootstrapIntervals([values], [metric.range])[0];
}

/** The tag of the cases that `draft` writes. Whoever has checked one takes it off. */
export const MODEL_LABELLED = "model-labelled";

export function modelLabelCaveat(cases: readonly Pick<ScoredCase, "tags">[], noun: ScoreTable["noun"]): Reason[] {
  const total = cases.filter((one) => hasTag(one, MODEL_LABELLED)).length;
  return total === 0
    ? []
    : [reason("caveat", `${count(total, ...noun)} ${total === 1 ? "is" : "are"} ${MODEL_LABELLED}`)];
}
