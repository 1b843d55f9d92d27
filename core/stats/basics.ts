/** Differences this small are floating-point noise, not a change in a score. */
export const NOISE = 1e-12;

export function mean(values: ArrayLike<number>): number {
  let sum = 0;
  for (let index = 0; index < values.length; index++) sum += values[index];
  return sum / values.length;
}

/** The value at index round(p x (length - 1)) of an ascending list. */
export function percentile(sorted: ArrayLike<number>, p: number): number {
  return sorted[Math.round(p * (sorted.length - 1))];
}

export function differences(after: ArrayLike<number>, before: ArrayLike<number>): Float64Array {
  const gaps = new Float64Array(after.length);
  for (let index = 0; index < gaps.length; index++) gaps[index] = after[index] - before[index];
  return gaps;
}
