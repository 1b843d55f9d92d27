export interface Trials {
  passes: number;
  total: number;
}

/** Fisher's exact test, one-sided: the chance of so few passes `after`, or fewer, if both sides were alike. */
export function fisherDrop(before: Trials, after: Trials): number {
  const passes = before.passes + after.passes;
  const fewest = Math.max(0, passes - before.total), most = Math.min(passes, after.total);
  // Each table's weight follows from the last one's. As logarithms they cannot overflow.
  const logWeights = [0];
  for (let k = fewest; k < most; k++) {
    const ratio = (after.total - k) * (passes - k) / ((k + 1) * (before.total - passes + k + 1));
    logWeights.push(logWeights.at(-1)! + Math.log(ratio));
  }
  const peak = logWeights.reduce((a, b) => Math.max(a, b));
  let tail = 0, all = 0;
  logWeights.forEach((logWeight, index) => {
    all += Math.exp(logWeight - peak);
    if (fewest + index === after.passes) tail = all;
  });
  return tail / all;
}
