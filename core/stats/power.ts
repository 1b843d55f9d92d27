import { mean, NOISE, standardDeviation } from "./basics.ts";
import type { Power } from "./schema.ts";

export const POWER = 0.8;

/** `tail` is the level of one tail: half of a two-sided test's. `scale` is the most by which a case can move. */
export function powerOf(gaps: Float64Array, tail: number, scale: number): Power {
  const size = gaps.length;
  const observed = Math.abs(mean(gaps));
  // When n cases all move one way, the sign-flip test's tail is 2^-n.
  const fewest = Math.floor(-Math.log2(tail) + NOISE) + 1;

  // The normal approximation, with Guenther's correction for an estimated spread.
  const critical = normalQuantile(tail);
  const spread = (critical + normalQuantile(1 - POWER)) * standardDeviation(gaps);
  const correction = critical ** 2 / 2;

  // Ties say nothing, so where nearly all cases tie the limit is that `fewest` of them must move.
  const moves = gaps.map(Math.abs).filter((move) => move > NOISE);
  const usualMove = moves.length > 0 ? mean(moves) : scale;
  const byMoves = (cases: number): number => usualMove * shareToMove(cases, fewest);

  const detectable = size < fewest ? null : Math.max(spread / Math.sqrt(Math.max(1, size - correction)), byMoves(size));
  if (observed <= NOISE) return { fewest, detectable, needed: null };
  let needed = Math.max(fewest, Math.ceil((spread / observed) ** 2 + correction));
  while (byMoves(needed) > observed + NOISE) needed = Math.ceil(needed * 1.05);
  return { fewest, detectable, needed };
}

/** The chance that each of `size` cases must have of moving, for `fewest` or more to move in 80% of runs. */
function shareToMove(size: number, fewest: number): number {
  return least((share) => {
    let tooFew = 0;
    let term = Math.exp(size * Math.log1p(-share));
    for (let moved = 0; moved < fewest; moved++) {
      tooFew += term;
      term *= (size - moved) / (moved + 1) * share / (1 - share);
    }
    return tooFew <= 1 - POWER;
  }, 1);
}

/** Bisects for the least positive value that is enough, up to `most`. */
export function least(isEnough: (value: number) => boolean, most: number): number {
  let low = 0;
  let high = most;
  while (high - low > high * 1e-6) {
    const middle = (low + high) / 2;
    if (isEnough(middle)) high = middle;
    else low = middle;
  }
  return high;
}

/** The z that leaves `tail`, at most a half, above it. Abramowitz and Stegun 26.2.23, good to 0.0005. */
export function normalQuantile(tail: number): number {
  const t = Math.sqrt(-2 * Math.log(tail));
  return t - (2.515517 + 0.802853 * t + 0.010328 * t ** 2) / (1 + 1.432788 * t + 0.189269 * t ** 2 + 0.001308 * t ** 3);
}
