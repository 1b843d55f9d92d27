import { totalOf } from "../../base/omitted.ts";
import { type Agreement, canBeMean, hasCounts, isClose, TOLERANCE } from "../../scores/agreement.ts";
import type { ComparisonResult } from "./result.ts";

export function comparisonAgreement(comparison: ComparisonResult): Agreement {
  const { queries, perQuery, configs, pairs: [top = comparison], winner, runnerUp, significant, delta } = comparison;
  const [first, second] = configs;
  return {
    omitted: [comparison, ...configs].every(hasCounts),
    queries: queries > 0 && queries === totalOf(comparison, "perQuery"),
    configs: configs.every(({ interval }, at) =>
      canBeMean(interval.mean, perQuery.map(({ values }) => values[at]), queries)
    ),
    winner: first?.name === winner && second?.name === runnerUp && delta.mean > -TOLERANCE &&
      isClose(first.interval.mean - second.interval.mean, delta.mean),
    significant: significant === top.significant &&
      (!significant || comparison.pValue < 1 - comparison.bootstrap.confidence),
  };
}
