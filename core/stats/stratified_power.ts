import { NOISE } from "./basics.ts";
import { fisherDrop, type Trials } from "./fisher.ts";
import { least, normalQuantile, POWER } from "./power.ts";
import type { Power } from "./schema.ts";

type Cases = readonly (readonly [before: Trials, after: Trials])[];

/**
 * What `stratifiedDrop` can show at the level `tail`, of a drop in the pass rate that is spread over the cases. It is
 * a normal approximation, which takes the cases' observed flakiness for the true one.
 */
export function stratifiedPower(cases: Cases, change: number, tail: number): Power {
  const neverPassing = cases.filter(([before, after]) => before.passes + after.passes === 0).length;
  const fewest = neverPassing + fewestCases(cases, tail);
  const isFound = finder(cases, tail);
  const largestDrop = 1 - neverPassing / cases.length;
  const detectable = cases.length < fewest ? null : least((drop) => isFound(drop, 1), largestDrop);
  if (change >= -NOISE) return { fewest, detectable, needed: null };
  const times = least((times) => isFound(-change, times), Number.MAX_SAFE_INTEGER);
  return { fewest, detectable, needed: Math.max(fewest, Math.ceil(times * cases.length)) };
}

/** How many such cases must go from always passing to always failing, for that to be significant. */
function fewestCases(cases: Cases, tail: number): number {
  let evidence = 0;
  for (const [before, after] of cases) {
    evidence -= Math.log(fisherDrop({ ...before, passes: before.total }, { ...after, passes: 0 }));
  }
  return Math.floor(-Math.log(tail) / (evidence / cases.length) + NOISE) + 1;
}

/** Whether a drop is found with the stated power, on `times` as many cases as these. */
function finder(cases: Cases, tail: number): (drop: number, times: number) => boolean {
  // The statistic is how far the later passes fall short of their share. All but `flakiness` are per unit of drop.
  let flakiness = 0;
  let shortfall = 0;
  let varianceByChance = 0;
  let varianceOfDrop = 0;
  for (const [before, after] of cases) {
    const total = before.total + after.total;
    const passes = before.passes + after.passes;
    const share = before.total / total;
    flakiness += share * (1 - share) * passes * (total - passes) / (total - 1);
    shortfall += after.total * share;
    varianceByChance += after.total * share * (1 - share);
    varianceOfDrop += after.total * share * share;
  }
  return (drop, times) => {
    const critical = normalQuantile(tail) * Math.sqrt(times * (flakiness + drop * varianceByChance));
    const margin = normalQuantile(1 - POWER) * Math.sqrt(times * (flakiness + drop * varianceOfDrop));
    // The half is the continuity correction.
    return times * drop * shortfall - 0.5 >= critical + margin;
  };
}
