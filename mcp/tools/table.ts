import { InputError, quote } from "../../core/base/error.ts";
import { suggest } from "../../core/base/suggest.ts";
import { clip, printable } from "../../core/base/text.ts";
import { isRecord } from "../../core/base/values.ts";
import { VERSION } from "../../core/base/version.ts";
import { parseJson } from "../../core/input/json.ts";
import { validateValue } from "../../core/input/validate.ts";
import { MCP_LIMITS } from "../limits.ts";
import type { ListedTool } from "../sdk.ts";
import { checkToolCalls } from "./check_tool_calls.ts";
import { compareConfigs } from "./compare_configs.ts";
import { detectPromptRegression } from "./detect_prompt_regression.ts";
import { evaluateRetrieval } from "./evaluate_retrieval.ts";
import { generateReport } from "./generate_report.ts";
import { outlineOf, portableSchema } from "./json_schema.ts";
import { runSuiteTool } from "./run_suite.ts";
import { type Answer, type Arguments, ServiceError, type Tool, toolError } from "./tool.ts";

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

/** Runs one tool on arguments written as JSON. It never throws. */
export async function callTool(name: string, json: string, root: string, isLive = false): Promise<Answer> {
  try {
    const tool = toolNamed(name);
    const args = withoutNulls(parseJson(json, "arguments") as Arguments);
    validateValue(tool.input, args, "");
    return { text: JSON.stringify(await tool.run(args, root, isLive)), isError: false };
  } catch (error) {
    const isMistake = error instanceof InputError;
    const unexpected = `evalsmith ${VERSION} failed unexpectedly. Please report this: ${error}`;
    const lines = isMistake ? error.problems : [error instanceof ServiceError ? error.message : unexpected];
    const text = clip(lines.map(printable).join("\n"), MCP_LIMITS.resultBytes / 4);
    return toolError(isMistake ? "InvalidParams" : "InternalError", text);
  }
}

/** Models held to a strict schema write null for each argument that they do not use. Nulls in data stay. */
function withoutNulls<Value>(args: Value): Value {
  if (Array.isArray(args)) return args.map(withoutNulls) as Value;
  if (!isRecord(args)) return args;
  const given = Object.entries(args).filter(([, value]) => value !== null);
  const hasArguments = (key: string): boolean => key === "configs" || key === "bootstrap";
  return Object.fromEntries(
    given.map(([key, value]) => [key, hasArguments(key) ? withoutNulls(value) : value]),
  ) as Value;
}
