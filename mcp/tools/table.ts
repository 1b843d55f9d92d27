import { InputError, quote } from "../../core/base/error.ts";
import { suggest } from "../../core/base/suggest.ts";
import type { ListedTool } from "../sdk.ts";
import { checkToolCalls } from "./check_tool_calls.ts";
import { compareConfigs } from "./compare_configs.ts";
import { detectPromptRegression } from "./detect_prompt_regression.ts";
import { evaluateRetrieval } from "./evaluate_retrieval.ts";
import { generateReport } from "./generate_report.ts";
import { portableSchema } from "./json_schema.ts";
import { runSuiteTool } from "./run_suite.ts";
import type { Tool } from "./tool.ts";

export const TOOLS: readonly Tool[] = [
  evaluateRetrieval,
  compareConfigs,
  checkToolCalls,
  detectPromptRegression,
  generateReport,
  runSuiteTool,
];

export function toolNamed(name: string): Tool {
  const tool = TOOLS.find((known) => known.name === name);
  if (tool) return tool;
  throw new InputError(`unknown tool ${quote(name)}. ${suggest(name, TOOLS.map((known) => known.name))}`);
}

let listed: ListedTool[] | undefined;

export function listTools(): ListedTool[] {
  return listed ??= TOOLS.map(({ name, title, description, input, output, mayCallJudge = false }) => ({
    name,
    title,
    description,
    inputSchema: portableSchema(input),
    outputSchema: portableSchema(output),
    annotations: {
      readOnlyHint: true,
      destructiveHint: false,
      idempotentHint: !mayCallJudge,
      openWorldHint: mayCallJudge,
    },
  }));
}
