import type { GetPromptResult, Prompt } from "@modelcontextprotocol/sdk/types";
import * as z from "zod";
import { InputError, quote } from "../core/base/error.ts";
import { suggest } from "../core/base/suggest.ts";
import { ORDER_NAMES } from "../core/cases/calls/options.ts";
import { reporting } from "../core/input/fields.ts";
import { validateValue } from "../core/input/validate.ts";
import { parseMeasure } from "../core/ranking/measure.ts";
import { exampleUri } from "./resources.ts";

/** Each prompt has one argument, which may be left out. */
interface PromptDefinition {
  title: string;
  description: string;
  argument: { name: string; description: string; fallback: string; schema: z.ZodType<string, string> };
  steps(value: string): string[];
}

const yourFilesOr = (...examples: string[]): string =>
  "Use the files I have named, or those in the project's evalsmith.yaml, through the ...Path arguments. " +
  `If there are none, say so and use the example resources: ${examples.map(exampleUri).join(", ")}.`;

const PROMPTS: Record<string, PromptDefinition> = {
  compare_rag_configs: {
    title: "Compare retrieval configs",
    description: "Compares retrieval configs, reports the gap with its interval and names the weakest queries.",
    argument: {
      name: "metric",
      description: "The metric to rank by.",
      fallback: "ndcg@10",
      schema: z.string().transform(reporting((text) => parseMeasure(text).name)),
    },
    steps: (metric) => [
      yourFilesOr("rag-qrels", "rag-run-bm25", "rag-run-hybrid", "rag-run-hybrid-rerank"),
      `Call compare_configs with metric "${metric}".`,
      "Report the winner, and its gap to the runner-up with the confidence interval and p-value. " +
      "If significant is false, say that the data cannot tell them apart.",
      `Call evaluate_retrieval on the winner's run with metrics ["${metric}"], and name the weakest queries.`,
    ],
  },
  audit_agent_trace: {
    title: "Audit an agent trace",
    description: "Checks an agent's tool calls and proposes the smallest fix for each failed step.",
    argument: {
      name: "order",
      description: `How the calls must be ordered: ${ORDER_NAMES.join(", ")}.`,
      fallback: "strict",
      schema: z.enum(ORDER_NAMES),
    },
    steps: (order) => [
      yourFilesOr("agent-trace", "agent-expected"),
      `Call check_tool_calls with order "${order}".`,
      "Report the verdict and the score, then any unexpected or forbidden calls.",
      "For each failed step, give its reasons and propose the smallest fix: to the agent's prompt, to a tool's " +
      "description or, only if the agent was right, to the expectation.",
    ],
  },
  review_prompt_change: {
    title: "Review a prompt change",
    description: "Finds regressions in a prompt's outputs, writes a Markdown report and says whether to ship.",
    argument: {
      name: "candidate",
      description: "The path of the new prompt's outputs, or the example prompts-candidate-regressed.",
      fallback: "prompts-candidate",
      schema: z.string().max(1000),
    },
    steps: (candidate) => [
      yourFilesOr("prompts-golden", "prompts-baseline", "prompts-candidate", "prompts-candidate-regressed"),
      `Call detect_prompt_regression with candidatePath ${JSON.stringify(candidate)}, or the example of that name.`,
      'Pass the result, unchanged, to generate_report as regression, with format "markdown", and show the report.',
      "Say whether to ship. If any case regressed, the answer is no: name each one and the check it now fails.",
    ],
  },
};

export const PROMPT_LIST: Prompt[] = Object.entries(PROMPTS).map(([name, { title, description, argument }]) => {
  const help = `${argument.description} Default: ${argument.fallback}.`;
  return { name, title, description, arguments: [{ name: argument.name, description: help, required: false }] };
});

export function getPrompt(name: string, given: Record<string, string>): GetPromptResult {
  if (!Object.hasOwn(PROMPTS, name)) {
    throw new InputError(`unknown prompt ${quote(name)}. ${suggest(name, Object.keys(PROMPTS))}`);
  }
  const { title, description, argument, steps } = PROMPTS[name];
  // A form sends the field that was left blank as empty text.
  const filled = { ...given, [argument.name]: given[argument.name]?.trim() || argument.fallback };
  const value = validateValue(z.strictObject({ [argument.name]: argument.schema }), filled, name)[argument.name];
  const text = [`${title} with evalsmith.`, ...steps(value).map((step, index) => `${index + 1}. ${step}`)].join("\n");
  return { description, messages: [{ role: "user", content: { type: "text", text } }] };
}
