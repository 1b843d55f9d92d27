import type { Capped } from "../base/omitted.ts";

/** For each field, whether it agrees with the rest of its section. */
export type Agreement = Record<string, boolean>;

export const TOLERANCE = 1e-9;

/** Whether `total` values between 0 and 1, of which some are `known`, can have this mean. */
export function canBeMean(mean: number, known: readonly number[], total: number): boolean {
  const least = known.reduce((sum, value) => sum + value, 0) / total;
  return mean >= least - TOLERANCE && mean <= least + (total - known.length) / total + TOLERANCE;
}

export function isClose(a: number, b: number): boolean {
  return Math.abs(a - b) <= TOLERANCE;
}

export function hasCounts({ omitted = {} }: Capped): boolean {
  return Object.values(omitted).every((count) => Number.isInteger(count) && count >= 0);
}
