import type { Client } from "@modelcontextprotocol/sdk/client";
// @ts-types="@modelcontextprotocol/sdk/types"
import { ErrorCode, McpError } from "@modelcontextprotocol/sdk/types.js";
import * as z from "zod";
import { pathText } from "../../core/input/validate.ts";
import type { Path } from "../../core/input/parsed.ts";
import type { Tool } from "../../core/llm/types.ts";

const MOST_TOOLS = 10_000;

export interface ServerTool {
  /** What a model is shown. */
  definition: Tool;
  /** What its annotations declare. */
  effect: "reads" | "writes" | "undeclared";
  /** Whether a second call does no more than the first. */
  isRepeatable: boolean;
  /** It runs only as an MCP task, so a plain call always fails. */
  needsTask: boolean;
}

const hint = z.boolean().nullish();

/** Only what is used. The SDK's own schema refuses valid JSON Schemas, such as a property that is `true`. */
const listedTool = z.object({
  name: z.string(),
  description: z.string().nullish(),
  inputSchema: z.looseObject({ type: z.literal("object") }),
  annotations: z.object({ readOnlyHint: hint, destructiveHint: hint, idempotentHint: hint }).nullish(),
  execution: z.object({ taskSupport: z.string().nullish() }).nullish(),
});

const toolPage = z.object({ tools: z.array(listedTool), nextCursor: z.string().nullish() });

/** Every page of the server's tools, by name. */
export async function listTools(client: Client, timeout: number): Promise<Map<string, ServerTool>> {
  const tools = new Map<string, ServerTool>();
  const seen = new Set<string | undefined>();
  // The last page has no cursor, as the first had none.
  let cursor: string | undefined;
  while (!seen.has(cursor)) {
    if (seen.add(cursor).size > MOST_TOOLS || tools.size > MOST_TOOLS) throw new Error("the list does not end");
    const page = await readPage(client, cursor, timeout);
    for (const tool of page.tools) tools.set(tool.name, serverTool(tool));
    cursor = page.nextCursor ?? undefined;
  }
  return tools;
}

async function readPage(
  client: Client,
  cursor: string | undefined,
  timeout: number,
): Promise<z.infer<typeof toolPage>> {
  let result: unknown;
  try {
    result = await client.request({ method: "tools/list", params: { cursor } }, z.unknown(), { timeout });
  } catch (error) {
    // An empty cursor is valid, but some servers end their list with one and then refuse it.
    if (cursor === "" && error instanceof McpError && error.code === ErrorCode.InvalidParams) return { tools: [] };
    throw error;
  }
  const { data, error } = toolPage.safeParse(result);
  if (data) return data;
  const [{ path, message }] = error.issues;
  throw new Error(`its tool list is not valid MCP at ${pathText(path as Path)} (${message})`);
}

function serverTool(
  { name, description, inputSchema, annotations, execution }: z.infer<typeof listedTool>,
): ServerTool {
  const { readOnlyHint, destructiveHint, idempotentHint } = annotations ?? {};
  const writes = readOnlyHint === false || destructiveHint === true;
  return {
    definition: { name, description: description ?? undefined, parameters: inputSchema },
    effect: readOnlyHint ? "reads" : writes ? "writes" : "undeclared",
    isRepeatable: readOnlyHint === true || idempotentHint === true,
    needsTask: execution?.taskSupport === "required",
  };
}
