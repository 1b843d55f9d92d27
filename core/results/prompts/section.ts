import * as z from "zod";
import type { DataField } from "../../input/fields.ts";
import { samplesField } from "../../llm/settings.ts";
import type { Section } from "../../scores/section.ts";
import { type ScoreTable, UNIT_RANGE } from "../../scores/table.ts";
import { promptOutcomes, regressionBlocks } from "./describe.ts";
import { type RegressionResult, regressionResult } from "./result.ts";
import { unguardedAnswer } from "./statuses.ts";
import { regressionReasons } from "./verdict.ts";

export type PromptsJob = z.output<ReturnType<typeof promptsSection>> & { judge: JudgeChoice };

interface JudgeChoice {
  enabled: boolean;
  /** A suite file asks for the judge, but only whoever starts the run can allow a request, and so the key, to go out. */
  isFromFile?: boolean;
}

/** Whether a flag or a tool argument turned the judge on. */
export function isJudgeAllowed({ enabled, isFromFile }: JudgeChoice): boolean {
  return enabled && !isFromFile;
}

const METRIC = "prompt_pass_rate";

export const prompts: Section<PromptsJob, RegressionResult, "prompts", "regression"> = {
  key: "prompts",
  resultKey: "regression",
  title: "Prompts",
  summary: "Finds cases that the baseline passes and the candidate fails.",
  schema: promptsSection,
  resultSchema: regressionResult,
  gateMetrics: [METRIC],
  gateMetric: (text) => text.trim().toLowerCase() === METRIC ? METRIC : undefined,
  scores: regressionScores,
  reasons: regressionReasons,
  describe: regressionBlocks,
  outcomes: promptOutcomes,
};

const TARGET_KEYS = {
  samples: samplesField,
  confirm: z.boolean().optional().describe("Whether a case that looks worse is asked again. Default: true."),
};

function promptsSection(data: DataField, target?: DataField) {
  return z.strictObject({
    golden: data.describe("The cases: [{id, input, checks}]."),
    baseline: (target ?? data).describe("The outputs before the change: {id: text}."),
    candidate: (target ?? data).describe("The outputs after the change: {id: text}."),
    // No address or model here: a suite file must not choose where the key is sent.
    judge: z.strictObject({ enabled: z.boolean() }).prefault({ enabled: false }).describe(
      "Also asks a model which output is better. It never changes the verdict. " +
        "In a suite file it needs --live. As an MCP argument it also allows checks that need a model.",
    ),
    ...(target && TARGET_KEYS) as typeof TARGET_KEYS,
  }).superRefine((job, context) => {
    if ([job.baseline, job.candidate].some((side) => "target" in Object(side))) return;
    for (const key of Object.keys(TARGET_KEYS).filter((key) => key in job)) {
      context.addIssue({ code: "custom", path: [key], message: "applies only to a target. Remove it." });
    }
  });
}

/** The candidate's side, which is what gates and a stored baseline are about. */
function regressionScores(regression: RegressionResult): Omit<ScoreTable, "name"> {
  const { perCase, candidatePassRate, omitted, undecided } = regression;
  const judge = regression.modelChecks && { id: regression.modelChecks.model };
  return {
    noun: ["case", "cases"],
    metrics: [{ name: METRIC, range: UNIT_RANGE, isPassRate: true, isMain: true, judge }],
    headline: METRIC,
    cases: perCase,
    variants: ["candidate"],
    column: () =>
      new Float64Array(perCase.map(({ status, candidate }) => status === "undecided" ? NaN : candidate.passRate)),
    stated: () => candidatePassRate ?? NaN,
    emptyCases: () => new Set(regression.missingFromCandidate),
    unguardedAnswers: () => perCase.map((one) => unguardedAnswer(one, "candidate")),
    isRepeated: perCase.some(({ candidate }) => candidate.samples),
    answerOf: (_, position) => perCase[position].candidate,
    isCut: Boolean(omitted?.perCase),
    isUndecided: undecided !== undefined,
    settings: {},
  };
}
