import { mean, standardDeviation, Z_95 } from "./basics.ts";
import type { Interval } from "./bootstrap.ts";
/**
 * A pass rate corrected for a judge's errors, by PPI++ (Angelopoulos, Duchi and Zrnic). `labels` and `votes` are 0 or 1
 * for a random sample, and `others` are the votes on the rest. For the interval, one made-up item of each of the four
 * kinds is added, as Agresti and Coull do: a sample in which the judge happened not to err would make it too narrow.
 */
export function correctedRate(labels: number[], votes: number[], others: number[]): Interval {
  const clamped = (rate: number): number => Math.min(1, Math.max(0, rate));
  const rate = clamped(estimate(labels, votes, others).rate);
  const padded = estimate([...labels, 0, 0, 1, 1], [...votes, 0, 1, 0, 1], others);
  const half = Z_95 * Math.sqrt(padded.variance);
  return {
    mean: rate,
    low: Math.min(rate, clamped(padded.rate - half)),
    high: Math.max(rate, clamped(padded.rate + half)),
  };
}

function estimate(labels: number[], votes: number[], others: number[]): { rate: number; variance: number } {
  const variance = (values: number[]): number => standardDeviation(Float64Array.from(values)) ** 2;
  const covariance = mean(labels.map((label, at) => label * votes[at])) - mean(labels) * mean(votes);
  // How far the judge is relied on: not at all when its votes say nothing of the labels, or there are no others.
  const best = covariance / ((1 + labels.length / others.length) * variance([...votes, ...others]));
  const weight = best > 0 ? Math.min(1, best) : 0;
  const errors = labels.map((label, at) => label - weight * votes[at]);
  const sampled = { rate: mean(errors), variance: variance(errors) / errors.length };
  if (weight === 0) return sampled;
  return {
    rate: sampled.rate + weight * mean(others),
    variance: sampled.variance + weight ** 2 * variance(others) / others.length,
  };
}
