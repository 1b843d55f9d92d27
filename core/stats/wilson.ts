import { mean, Z_95 } from "./basics.ts";
import type { Interval } from "./bootstrap.ts";
import type { Tally } from "./pass_hat_k.ts";

/**
 * Wilson's interval for the share of all trials that pass, with each task as one observation (fewer, by Kish's formula,
 * when some have more trials than others). That is right when a task's trials always agree, and wider than it need be
 * when they do not. A bootstrap over tasks would have no width when all pass, and too little on few tasks.
 */
export function groupedWilson(tallies: readonly Tally[]): { low: number; high: number; confidence: number } {
  const sum = (part: (tally: Tally) => number): number => tallies.reduce((total, tally) => total + part(tally), 0);
  const trials = sum(({ trials }) => trials);
  const size = trials ** 2 / sum(({ trials }) => trials ** 2);
  return { ...wilson(sum(({ passes }) => passes) / trials, size), confidence: 0.95 };
}

/**
 * Wilson's interval with the continuity correction, for the mean of values from 0 to 1. Without the correction it
 * covers a rate near either end as little as 84% of the time.
 */
export function correctedWilson(values: Float64Array): Interval {
  const rate = mean(values);
  const step = 1 / (2 * values.length);
  const { low } = wilson(Math.max(0, rate - step), values.length);
  const { high } = wilson(Math.min(1, rate + step), values.length);
  return { mean: rate, low, high };
}

function wilson(rate: number, size: number): { low: number; high: number } {
  const pull = Z_95 ** 2 / size;
  const centre = (rate + pull / 2) / (1 + pull);
  const half = Math.sqrt(pull * rate * (1 - rate) + pull ** 2 / 4) / (1 + pull);
  return { low: rate === 0 ? 0 : centre - half, high: rate === 1 ? 1 : centre + half };
}
