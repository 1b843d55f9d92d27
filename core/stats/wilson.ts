import type { Tally } from "./pass_hat_k.ts";

const CONFIDENCE = 0.95;
/** The normal quantile that leaves 2.5% in each tail. */
const Z = 1.959963984540054;

export interface RateInterval {
  low: number;
  high: number;
  confidence: number;
}

/**
 * Wilson's interval for the share of all trials that pass, with each task as one observation (fewer, by Kish's formula,
 * when some have more trials than others). That is right when a task's trials always agree, and wider than it need be
 * when they do not. A bootstrap over tasks would have no width when all pass, and too little on few tasks.
 */
export function groupedWilson(tallies: readonly Tally[]): RateInterval {
  let passes = 0, trials = 0, squares = 0;
  for (const tally of tallies) {
    passes += tally.passes;
    trials += tally.trials;
    squares += tally.trials ** 2;
  }
  const rate = passes / trials, pull = Z ** 2 * squares / trials ** 2;
  const centre = (rate + pull / 2) / (1 + pull);
  const half = Math.sqrt(pull * rate * (1 - rate) + pull ** 2 / 4) / (1 + pull);
  return { low: passes === 0 ? 0 : centre - half, high: passes === trials ? 1 : centre + half, confidence: CONFIDENCE };
}
