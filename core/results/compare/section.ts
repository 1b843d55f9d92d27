import { totalOf } from "../../base/omitted.ts";
import { type Agreement, canBeMean, hasCounts, isClose, TOLERANCE } from "../../scores/agreement.ts";
import type { Section } from "../../scores/section.ts";
import { labelCaveats } from "../retrieval/describe.ts";
import { comparisonBlocks, moverBlocks } from "./describe.ts";
import { type CompareJob, compareSection, withInherited } from "./job.ts";
import { type ComparisonResult, comparisonResult } from "./result.ts";
import { comparisonScores } from "./scores.ts";

export const compare: Section<CompareJob, ComparisonResult, "compare", "comparison"> = {
  key: "compare",
  resultKey: "comparison",
  title: "Comparison",
  summary: "Ranks several runs, and says whether the gap is real.",
  schema: compareSection,
  inherit: withInherited,
  resultSchema: comparisonResult,
  gateMetrics: [],
  gateMetric: () => undefined,
  scores: comparisonScores,
  // A ranking informs, and never fails a run.
  reasons: labelCaveats,
  describe: comparisonBlocks,
  worstCases: moverBlocks,
  agreement: comparisonAgreement,
};

function comparisonAgreement(comparison: ComparisonResult): Agreement {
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
