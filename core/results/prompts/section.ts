import type { Section } from "../../scores/section.ts";
import { regressionAgreement } from "./agreement.ts";
import { promptOutcomes, regressionBlocks } from "./describe.ts";
import { type PromptsJob, promptsSection } from "./job.ts";
import { type RegressionResult, regressionResult } from "./result.ts";
import { PROMPT_METRIC, regressionScores } from "./scores.ts";
import { regressionReasons } from "./verdict.ts";

export const prompts: Section<PromptsJob, RegressionResult, "prompts", "regression"> = {
  key: "prompts",
  resultKey: "regression",
  title: "Prompts",
  summary: "Finds cases that the baseline passes and the candidate fails.",
  schema: promptsSection,
  resultSchema: regressionResult,
  gateMetrics: [PROMPT_METRIC],
  gateMetric: (text) => text.trim().toLowerCase() === PROMPT_METRIC ? PROMPT_METRIC : undefined,
  scores: regressionScores,
  reasons: regressionReasons,
  describe: regressionBlocks,
  outcomes: promptOutcomes,
  agreement: regressionAgreement,
};
