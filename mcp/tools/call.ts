import { InputError } from "../../core/base/error.ts";
import { parseJson } from "../../core/input/json.ts";
import { validateValue } from "../../core/input/validate.ts";
import { clip, printable } from "../../core/base/text.ts";
import { VERSION } from "../../core/base/version.ts";
import { MCP_LIMITS } from "../limits.ts";
import { type Answer, ServiceError, toolError } from "../tool_error.ts";
import { withoutNulls } from "./data.ts";
import { toolNamed } from "./table.ts";
import type { Arguments } from "./tool.ts";

/** Runs one tool on arguments written as JSON. It never throws. */
export async function callTool(name: string, json: string, root: string, isLive = false): Promise<Answer> {
  try {
    const tool = toolNamed(name);
    const args = withoutNulls(parseJson(json, "arguments") as Arguments);
    validateValue(tool.input, args, "");
    return { text: JSON.stringify(await tool.run(args, root, isLive)), isError: false };
  } catch (error) {
    if (error instanceof InputError) return toolError("InvalidParams", shortened(error.problems));
    if (error instanceof ServiceError) return toolError("InternalError", shortened([error.message]));
    return toolError(
      "InternalError",
      shortened([`evalsmith ${VERSION} failed unexpectedly. Please report this: ${error}`]),
    );
  }
}

function shortened(problems: readonly string[]): string {
  return clip(problems.map(printable).join("\n"), MCP_LIMITS.resultBytes / 4);
}
