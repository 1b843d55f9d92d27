export interface Trials {
  passes: number;
  total: number;
}

/** The chance of each number of passes, from `fewest` up. */
interface Distribution {
  fewest: number;
  chances: number[];
}

/** Tails below this are dropped, which keeps a sum over many cases short. */
const NEGLIGIBLE = 1e-30;

/** How the passes would fall to `after` if both sides were alike. */
function passesByChance(before: Trials, after: Trials): Distribution {
  const passes = before.passes + after.passes;
  const fewest = Math.max(0, passes - before.total);
  const most = Math.min(passes, after.total);
  // Each table's weight follows from the last one's. As logarithms they cannot overflow.
  const logWeights = [0];
  for (let k = fewest; k < most; k++) {
    const ratio = (after.total - k) * (passes - k) / ((k + 1) * (before.total - passes + k + 1));
    logWeights.push(logWeights.at(-1)! + Math.log(ratio));
  }
  const peak = logWeights.reduce((a, b) => Math.max(a, b));
  const weights = logWeights.map((logWeight) => Math.exp(logWeight - peak));
  const all = weights.reduce((a, b) => a + b);
  return { fewest, chances: weights.map((weight) => weight / all) };
}

function atMost({ fewest, chances }: Distribution, passes: number): number {
  if (passes >= fewest + chances.length - 1) return 1;
  return Math.min(1, chances.slice(0, Math.max(0, passes - fewest + 1)).reduce((a, b) => a + b, 0));
}

/** Fisher's exact test, one-sided: the chance of so few passes `after`, or fewer, if both sides were alike. */
export function fisherDrop(before: Trials, after: Trials): number {
  return atMost(passesByChance(before, after), after.passes);
}

/** The least p-value that `fisherDrop` could give with this many passes in all. */
export function leastFisherDrop(before: Trials, after: Trials): number {
  return passesByChance(before, after).chances[0];
}

/** The same test over many cases at once, each compared only with itself: the exact Cochran-Mantel-Haenszel test. */
export function stratifiedDrop(cases: readonly (readonly [before: Trials, after: Trials])[]): number {
  let sum: Distribution = { fewest: 0, chances: [1] };
  let observed = 0;
  for (const [before, after] of cases) {
    const one = passesByChance(before, after);
    if (one.chances.length === 1) continue;
    sum = added(sum, one);
    observed += after.passes;
  }
  return atMost(sum, observed);
}

function added(a: Distribution, b: Distribution): Distribution {
  const chances = new Array<number>(a.chances.length + b.chances.length - 1).fill(0);
  for (let j = 0; j < b.chances.length; j++) {
    for (let i = 0; i < a.chances.length; i++) chances[i + j] += a.chances[i] * b.chances[j];
  }
  const first = chances.findIndex((chance) => chance > NEGLIGIBLE);
  const last = chances.findLastIndex((chance) => chance > NEGLIGIBLE);
  return { fewest: a.fewest + b.fewest + first, chances: chances.slice(first, last + 1) };
}
