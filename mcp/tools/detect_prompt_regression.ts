import { prompts } from "../../core/results/prompts/section.ts";
import { sectionTool } from "./section.ts";
export const detectPromptRegression = sectionTool(prompts, {
  name: "detect_prompt_regression",
  title: "Detect a prompt regression",
  description: "Runs each golden case's checks on the outputs from before and after a prompt or model change, and " +
    "finds the cases that passed before and fail now. Give golden, baseline and candidate, each inline or by its " +
    "...Path. With judge.enabled, the outputs are also sent to the judge model that the server is set up with. " +
    "The checks rubric, correct and grounded need that, and grounded needs outputs as [{id, output, context}].",
  data: {
    golden: 'The cases: [{id, input, checks: [{type: "contains", value: "..."}]}].',
    baseline: "The outputs before the change: {id: text}.",
    candidate: "The outputs after the change: {id: text}.",
  },
  required: () => ["golden", "baseline", "candidate"],
  mayCallJudge: true,
});
