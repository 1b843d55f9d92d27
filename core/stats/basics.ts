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

/** The values that are not NaN, which stands for none. */
export function known(values: Float64Array): Float64Array {
  return values.includes(NaN) ? values.filter((value) => !Number.isNaN(value)) : values;
}

export function standardDeviation(values: Float64Array): number {
  const centre = mean(values);
  let squares = 0;
  for (const value of values) squares += (value - centre) ** 2;
  return Math.sqrt(squares / Math.max(1, values.length - 1));
}

/** The normal quantile that leaves 2.5% in each tail. */
export const Z_95 = 1.959963984540054;

/** A sum that is unknown if any part is, or if there is none. */
export function sumIfKnown(parts: readonly (number | null)[]): number | null {
  if (parts.length === 0 || parts.includes(null)) return null;
  return withoutNoise((parts as number[]).reduce((sum, part) => sum + part));
}

export function withoutNoise(amount: number): number {
  return Number.isInteger(amount) ? amount : Number(amount.toPrecision(12));
}
