import { InputError, quote } from "../../core/base/error.ts";
import { suggest } from "../../core/base/suggest.ts";
import { clip, printable } from "../../core/base/text.ts";
import { isRecord } from "../../core/base/values.ts";
import { VERSION } from "../../core/base/version.ts";
import { parseJson } from "../../core/input/json.ts";
import { validateValue } from "../../core/input/validate.ts";
import { MCP_LIMITS } from "../limits.ts";
import { generateReport } from "./generate_report.ts";
import { listed } from "./listing.ts";
import { runSuiteTool } from "./run_suite.ts";
import { SECTION_TOOLS } from "./sections.ts";
import { type Answer, ServiceError, type Tool, toolError } from "./tool.ts";

export const TOOLS: readonly Tool[] = [...SECTION_TOOLS, generateReport, runSuiteTool];

export function toolNamed(name: string): Tool {
  const tool = TOOLS.find((known) => known.name === name);
  if (tool) return tool;
  throw new InputError(`unknown tool ${quote(name)}. ${suggest(name, TOOLS.map((known) => known.name))}`);
}

const lists = new Map<boolean, ReturnType<typeof listed>[]>();

export function listTools(isLive = false): ReturnType<typeof listed>[] {
  return lists.getOrInsertComputed(isLive, () => TOOLS.map((tool) => listed(tool, isLive)));
}

/** Runs one tool on arguments written as JSON. It never throws. */
export async function callTool(name: string, json: string, root: string, isLive = false): Promise<Answer> {
  try {
    const tool = toolNamed(name);
    const args = withoutNulls(parseJson(json, "arguments"));
    if (!isRecord(args)) throw new InputError('arguments: must be an object, as in {"name": value}.');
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
function withoutNulls(args: unknown): unknown {
  if (Array.isArray(args)) return args.map(withoutNulls);
  if (!isRecord(args)) return args;
  const given = Object.entries(args).filter(([, value]) => value !== null);
  const nested = ["configs", "bootstrap"];
  return Object.fromEntries(given.map(([key, value]) => [key, nested.includes(key) ? withoutNulls(value) : value]));
}
