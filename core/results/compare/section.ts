import type { Section } from "../../scores/section.ts";
import { labelCaveats } from "../retrieval/describe.ts";
import { comparisonAgreement } from "./agreement.ts";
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
