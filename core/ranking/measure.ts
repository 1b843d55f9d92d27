import { InputError, quote } from "../base/error.ts";
import { unknownMetric } from "../base/suggest.ts";
import { LIMITS } from "../input/limits.ts";
import { type Metric, METRICS } from "./metrics.ts";
import type { JudgedRanking } from "./ranking.ts";

/** A metric at a cutoff, such as `ndcg@10` or `recall@4000chars`. */
export interface Measure {
  name: string;
  metric: Metric;
  k: number;
  /** The cutoff is this much text, and `k` is infinite. */
  chars?: number;
}

export const DEFAULT_CUTOFFS: readonly number[] = [1, 3, 5, 10];
const DEFAULT_METRICS = ["recall", "precision", "ndcg", "hit_rate", "mrr"];

export function usageOf({ name, cutoff }: Metric): string {
  return name + { required: "@k", optional: "[@k]", none: "" }[cutoff];
}

/** Whether the text names a retrieval metric, whatever its cutoff. */
export function isMeasure(text: string): boolean {
  return splitName(text).metric !== undefined;
}

export function parseMeasure(text: string): Measure {
  const measure = parseName(text);
  if (!lacksCutoff(measure)) return measure;
  throw new InputError(`the metric ${quote(text)} needs a cutoff, as in "${measure.name}@10".`);
}

function lacksCutoff({ name, metric }: Measure): boolean {
  return metric.cutoff === "required" && name === metric.name;
}

/** How many hits count. For an amount of text, that is those which fit whole in it, in order. */
export function depthOf({ k, chars }: Pick<Measure, "k" | "chars">, lengths: readonly number[] = []): number {
  return chars === undefined ? k : fittingIn(chars, lengths);
}

function fittingIn(room: number, lengths: readonly number[]): number {
  const firstLeftOut = lengths.findIndex((length) => (room -= length) < 0);
  return firstLeftOut < 0 ? lengths.length : firstLeftOut;
}

/** `lengths` are those of the hits' texts. */
export function scoreOn(measure: Measure, ranking: JudgedRanking, lengths?: readonly number[]): number {
  const depth = depthOf(measure, lengths);
  return depth === 0 ? 0 : measure.metric.score(ranking, depth);
}

/** Full metric names without repeats. A name that needs a cutoff and has none stands for each of `cutoffs`. */
export function expandMetrics(names: readonly string[] = DEFAULT_METRICS, cutoffs = DEFAULT_CUTOFFS): string[] {
  const expanded = names.map(parseName).flatMap((measure) =>
    lacksCutoff(measure) ? cutoffs.map((k) => `${measure.name}@${k}`) : measure.name
  );
  return [...new Set(expanded)];
}

/** The metrics to compute on labels of this kind: those asked for, or else the defaults, and `also`. */
export function metricsFor(
  labels: "ids" | "snippets",
  { metrics, k }: { metrics?: readonly string[]; k?: readonly number[] },
  also: readonly string[],
): string[] {
  const fits = (name: string): boolean => labels === "ids" || Boolean(parseName(name).metric.takesSnippets);
  const names = [...expandMetrics(metrics ?? DEFAULT_METRICS.filter(fits), k), ...also];
  const refused = new Set(names.filter((name) => !fits(name)));
  if (refused.size === 0) return names;
  throw new InputError(
    `${[...refused].join(", ")} cannot be scored against snippets, which do not say what every relevant chunk is. ` +
      `Use ${METRICS.filter(({ takesSnippets }) => takesSnippets).map(usageOf).join(", ")}, or labels with ids.`,
  );
}

/** trec_eval writes a cutoff as `P_5` or `P.5`. After `rbp`, ranx writes a persistence that way. */
export function splitName(text: string): { metric?: Metric; cutoff?: string } {
  const written = text.trim().toLowerCase().replace(/^(?!rbp)([^@]*)[_.](\d+)$/, "$1@$2");
  const [, name, cutoff] = /^([^@]*)(?:@(.*))?$/s.exec(written)!;
  return { metric: METRICS.find((metric) => metric.name === name || metric.aliases?.includes(name)), cutoff };
}

function parseName(text: string): Measure {
  const { metric, cutoff } = splitName(text);
  if (!metric) throw unknownMetric(text, METRICS.map(usageOf));
  if (cutoff === undefined) return { name: metric.name, metric, k: Infinity };
  if (metric.cutoff === "none") {
    throw new InputError(`the metric ${quote(text)} takes no cutoff. Use "${metric.name}".`);
  }
  if (/^[1-9]\d{0,8}chars$/.test(cutoff)) {
    return { name: `${metric.name}@${cutoff}`, metric, k: Infinity, chars: parseInt(cutoff) };
  }
  const k = Number(cutoff);
  if (!/^\d+$/.test(cutoff) || k < 1 || k > LIMITS.cutoff) {
    throw new InputError(
      `the cutoff in ${quote(text)} must be a whole number from 1 to the limit of ${LIMITS.cutoff}, ` +
        `or an amount of text, as in "${metric.name}@4000chars".`,
    );
  }
  return { name: `${metric.name}@${k}`, metric, k };
}
