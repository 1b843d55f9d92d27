import type { GetPromptResult, Prompt } from "@modelcontextprotocol/sdk/types";
import * as z from "zod";
import { InputError, quote } from "../core/base/error.ts";
import { suggest } from "../core/base/suggest.ts";
import { ORDER_NAMES } from "../core/cases/calls/options.ts";
import { reporting } from "../core/input/fields.ts";
import { validateValue } from "../core/input/validate.ts";
import { parseMeasure } from "../core/ranking/measure.ts";
import { exampleUri } from "./resources.ts";

/** Each prompt has one argument, whose schema has its description and its default. */
interface PromptDefinition {
  title: string;
  description: string;
  argument: [name: string, schema: z.ZodType<string>];
  steps(value: string): string[];
}

const metric = z.string().transform(reporting((text) => parseMeasure(text).name)).default("ndcg@10")
  .describe("The metric to rank by.");
const order = z.enum(ORDER_NAMES).default("strict").describe(`The order of the calls: ${ORDER_NAMES.join(", ")}.`);
const candidate = z.string().max(1000).default("prompts-candidate")
  .describe("The path of the new prompt's outputs, or the example prompts-candidate-regressed.");

const yourFilesOr = (...examples: string[]): string =>
  "Use the files I have named, or those in the project's evalsmith.yaml, through the ...Path arguments. " +
  `If there are none, say so and use the example resources: ${examples.map(exampleUri).join(", ")}.`;

const PROMPTS: Record<string, PromptDefinition> = {
  compare_rag_configs: {
    title: "Compare retrieval configs",
    description: "Compares retrieval configs, reports the gap with its interval and names the weakest queries.",
    argument: ["metric", metric],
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
    argument: ["order", order],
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
    argument: ["candidate", candidate],
    steps: (candidate) => [
      yourFilesOr("prompts-golden", "prompts-baseline", "prompts-candidate", "prompts-candidate-regressed"),
      `Call detect_prompt_regression with candidatePath ${JSON.stringify(candidate)}, or the example of that name.`,
      'Pass the result, unchanged, to generate_report as regression, with format "markdown", and show the report.',
      "Say whether to ship. If any case regressed, the answer is no: name each one and the check it now fails.",
    ],
  },
};

export const PROMPT_LIST: Prompt[] = Object.entries(PROMPTS).map(([name, { title, description, argument }]) => {
  const [key, schema] = argument;
  const help = `${schema.description} Default: ${schema.parse(undefined)}.`;
  return { name, title, description, arguments: [{ name: key, description: help, required: false }] };
});

export function getPrompt(name: string, given: Record<string, string>): GetPromptResult {
  if (!Object.hasOwn(PROMPTS, name)) {
    throw new InputError(`unknown prompt ${quote(name)}. ${suggest(name, Object.keys(PROMPTS))}`);
  }
  const { title, description, argument: [key, schema], steps } = PROMPTS[name];
  // A form sends the field that was left blank as empty text.
  const filled = { ...given, [key]: given[key]?.trim() || undefined };
  const value = validateValue(z.strictObject({ [key]: schema }), filled, name)[key];
  const text = [`${title} with evalsmith.`, ...steps(value).map((step, index) => `${index + 1}. ${step}`)].join("\n");
  return { description, messages: [{ role: "user", content: { type: "text", text } }] };
}
