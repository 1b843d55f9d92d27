/** How one task fared over its trials. */
export interface Tally {
  passes: number;
  trials: number;
}

/**
 * pass^k for k from 1 to the fewest trials of any task: the mean over tasks of C(passes, k) / C(trials, k), which is
 * the chance that k trials drawn from a task all pass.
 */
export function passHatK(tallies: readonly Tally[]): number[] {
  const sums = new Array<number>(tallies.reduce((fewest, { trials }) => Math.min(fewest, trials), Infinity)).fill(0);
  for (const { passes, trials } of tallies) {
    for (let drawn = 0, chance = 1; drawn < sums.length && drawn < passes; drawn++) {
      chance *= (passes - drawn) / (trials - drawn);
      sums[drawn] += chance;
    }
  }
  return sums.map((sum) => sum / tallies.length);
}
