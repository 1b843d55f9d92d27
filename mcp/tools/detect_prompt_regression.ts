import * as z from "zod";
import { promptsSection } from "../../core/results/prompts/job.ts";
import { regressionResult } from "../../core/results/prompts/result.ts";
import { dataArguments, withSources } from "./data.ts";
import { optionArguments, runSection } from "./section.ts";
import type { Tool } from "./tool.ts";

const DATA = {
  golden: 'The cases: [{id, input, checks: [{type: "contains", value: "..."}]}].',
  baseline: "The outputs before the change: {id: text}.",
  candidate: "The outputs after the change: {id: text}.",
};

export const detectPromptRegression: Tool = {
  name: "detect_prompt_regression",
  title: "Detect a prompt regression",
  description: "Runs each golden case's checks on the outputs from before and after a prompt or model change, and " +
    "finds the cases that passed before and fail now. Give golden, baseline and candidate, each inline or by its " +
    "...Path. With judge.enabled, the outputs are also sent to the judge model that the server is set up with. " +
    "The checks rubric, correct and grounded need that, and grounded needs outputs as [{id, output, context}].",
  input: z.strictObject({ ...dataArguments(DATA), ...optionArguments(promptsSection, Object.keys(DATA)) }),
  output: regressionResult,
  mayCallJudge: true,
  run: (args, root) => runSection("prompts", withSources(args, root, { required: Object.keys(DATA) })),
};
