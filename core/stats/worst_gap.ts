import { mean, standardDeviation, Z_95 } from "./basics.ts";

/**
 * The upper end of a 95% interval for the mean of paired differences, each at most `scale` in size. One made-up win
 * and one made-up loss are added, as Bonett and Price do, because a few ties alone would give it no width.
 */
export function worstGap(gaps: Float64Array, scale: number): number {
  const padded = Float64Array.from([...gaps, scale, -scale]);
  return Math.min(scale, mean(gaps) + Z_95 * standardDeviation(padded) / Math.sqrt(padded.length));
}
