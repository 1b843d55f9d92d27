import { InputError, quote } from "../../base/error.ts";
import { LIMITS } from "../../input/limits.ts";
import { unknownMetric } from "../../scores/gates/settings.ts";
import type { Metric } from "./metrics/metric.ts";
import { METRICS } from "./metrics/table.ts";

/** A metric at a cutoff, such as `ndcg@10`. */
export interface Measure {
  name: string;
  metric: Metric;
  k: number;
}

export const DEFAULT_CUTOFFS: readonly number[] = [1, 3, 5, 10];
const DEFAULT_METRICS = ["recall", "precision", "ndcg", "hit_rate", "mrr"];

export function usageOf({ name, cutoff }: Metric): string {
  return name + { required: "@k", optional: "[@k]", none: "" }[cutoff];
}

/** Whether the text names a retrieval metric, whatever its cutoff. */
export function isMeasure(text: string): boolean {
  return METRICS.some(({ name }) => name === text.split("@")[0].trim().toLowerCase());
}

export function parseMeasure(text: string): Measure {
  const { metric, k } = parseName(text);
  if (k === undefined && metric.cutoff === "required") {
    throw new InputError(`the metric ${quote(text)} needs a cutoff, as in "${metric.name}@10".`);
  }
  return measureOf(metric, k);
}

/** Full metric names without repeats. A name that needs a cutoff and has none stands for each of `cutoffs`. */
export function expandMetrics(names: readonly string[] = DEFAULT_METRICS, cutoffs = DEFAULT_CUTOFFS): string[] {
  const measures = names.flatMap((text) => {
    const { metric, k } = parseName(text);
    return k === undefined && metric.cutoff === "required"
      ? cutoffs.map((cutoff) => measureOf(metric, cutoff))
      : [measureOf(metric, k)];
  });
  return [...new Set(measures.map((measure) => measure.name))];
}

function measureOf(metric: Metric, k: number | undefined): Measure {
  return { name: k === undefined ? metric.name : `${metric.name}@${k}`, metric, k: k ?? Infinity };
}

function parseName(text: string): { metric: Metric; k?: number } {
  const [, name, cutoff] = /^([^@]*)(?:@(.*))?$/s.exec(text.trim().toLowerCase())!;
  const metric = METRICS.find((candidate) => candidate.name === name);
  if (!metric) throw unknownMetric(text, METRICS.map(usageOf));
  if (cutoff === undefined) return { metric };
  if (metric.cutoff === "none") throw new InputError(`the metric ${quote(text)} takes no cutoff. Use "${name}".`);
  const k = Number(cutoff);
  if (!/^\d+$/.test(cutoff) || k < 1 || k > LIMITS.cutoff) {
    throw new InputError(
      `the cutoff in ${quote(text)} must be a whole number from 1 to the limit of ${LIMITS.cutoff}.`,
    );
  }
  return { metric, k };
}
