import { InputError, quote } from "../../core/base/error.ts";
import { suggest } from "../../core/base/suggest.ts";
import type { ListedTool } from "../sdk.ts";
import { checkToolCalls } from "./check_tool_calls.ts";
import { compareConfigs } from "./compare_configs.ts";
import { detectPromptRegression } from "./detect_prompt_regression.ts";
import { evaluateRetrieval } from "./evaluate_retrieval.ts";
import { generateReport } from "./generate_report.ts";
import { outlineOf, portableSchema } from "./json_schema.ts";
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

const lists = new Map<boolean, ListedTool[]>();

export function listTools(isLive = false): ListedTool[] {
  return lists.getOrInsertComputed(isLive, () => TOOLS.map((tool) => listed(tool, isLive)));
}

function listed(tool: Tool, isLive: boolean): ListedTool {
  const { name, title, description, input, output, mayCallJudge = false } = tool;
  // A target may be an agent, which can do anything.
  const mayWrite = isLive && tool.mayCallTargets === true;
  return {
    name,
    title,
    description,
    inputSchema: portableSchema(input),
    outputSchema: outlineOf(output),
    annotations: {
      readOnlyHint: !mayWrite,
      destructiveHint: mayWrite,
      idempotentHint: !mayCallJudge,
      openWorldHint: mayCallJudge,
    },
  };
}
