import type { Client } from "@modelcontextprotocol/sdk/client";
// @ts-types="@modelcontextprotocol/sdk/types"
import { type CallToolResult, ErrorCode } from "@modelcontextprotocol/sdk/types.js";
import { Buffer } from "node:buffer";
import * as z from "zod";
import { pathText } from "../../core/input/validate.ts";
import type { Tool } from "../../core/llm/types.ts";

const MOST_TOOLS = 10_000;

interface ServerTool {
  /** What a model is shown. */
  definition: Tool;
  /** What its annotations declare. */
  effect: "reads" | "writes" | "undeclared";
  /** Whether a second call does no more than the first. */
  isRepeatable: boolean;
  /** It runs only as an MCP task, so a plain call always fails. */
  needsTask: boolean;
}

/** A server's tools, by name. */
export type Listed = Map<string, ServerTool>;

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

/** Reads every page. */
export async function listTools(client: Client, timeout: number): Promise<Listed> {
  const tools: Listed = new Map();
  const seen = new Set<string | undefined>();
  // The loop ends on a repeated cursor. The first and the last are both `undefined`.
  let cursor: string | undefined;
  while (!seen.has(cursor)) {
    if (seen.add(cursor).size > MOST_TOOLS || tools.size > MOST_TOOLS) throw new Error("the list does not end");
    const asking = client.request({ method: "tools/list", params: { cursor } }, z.unknown(), { timeout });
    // An empty cursor is valid, but some servers end their list with one and then refuse it.
    const { data: page, error } = toolPage.safeParse(
      await asking.catch((error) =>
        cursor === "" && error.code === ErrorCode.InvalidParams ? { tools: [] } : Promise.reject(error)
      ),
    );
    if (error) {
      const [{ path, message }] = error.issues;
      throw new Error(`its tool list is not valid MCP at ${pathText(path)} (${message})`);
    }
    for (const { name, description, inputSchema, annotations, execution } of page.tools) {
      const { readOnlyHint, destructiveHint, idempotentHint } = annotations ?? {};
      tools.set(name, {
        definition: { name, description: description ?? undefined, parameters: inputSchema },
        effect: readOnlyHint ? "reads" : readOnlyHint === false || destructiveHint ? "writes" : "undeclared",
        isRepeatable: Boolean(readOnlyHint || idempotentHint),
        needsTask: execution?.taskSupport === "required",
      });
    }
    cursor = page.nextCursor ?? undefined;
  }
  return tools;
}

/** A result as text. Binary content is described, as its base64 would only fill the context. */
export function resultText({ content, structuredContent }: CallToolResult): { text: string; isBlank: boolean } {
  let isBlank = !structuredContent;
  const said = (text: string): string => {
    isBlank &&= text.trim() === "";
    return text;
  };
  const described = (kind: string, mimeType: string | undefined, base64: string): string =>
    `[${kind}: ${mimeType ?? "unknown type"}, ${Buffer.byteLength(base64, "base64")} bytes]`;
  const parts = content.map((part) => {
    if (part.type === "text") return said(part.text);
    if (part.type === "resource_link") return said(`[resource ${part.name}: ${part.uri}]`);
    if (part.type !== "resource") return described(part.type, part.mimeType, part.data);
    const { resource } = part;
    return "text" in resource
      ? said(resource.text)
      : described(`resource ${resource.uri}`, resource.mimeType, resource.blob);
  });
  const hasText = content.some((part) => part.type === "text" && part.text.trim() !== "");
  if (!hasText && structuredContent) parts.push(JSON.stringify(structuredContent));
  return { text: parts.filter(Boolean).join("\n") || "[the tool returned nothing]", isBlank };
}
