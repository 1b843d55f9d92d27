import { InputError } from "../../core/input/error.ts";
import { parseJson } from "../../core/input/json.ts";
import { inMebibytes } from "../../core/input/limits.ts";
import { isRecord } from "../../core/input/values.ts";
import { MCP_LIMITS } from "../limits.ts";
import { ErrorCode } from "../sdk.ts";
import { toolResult } from "../server.ts";
import { toolError } from "../tool_error.ts";

type Id = string | number | null;

export type Reply = { jsonrpc: "2.0"; id: Id } & ({ result: unknown } | { error: { code: number; message: string } });

export const TOO_LARGE = `the message is larger than the limit of ${inMebibytes(MCP_LIMITS.messageBytes)}. ` +
  "Name files with the ...Path arguments instead.";

const decoder = new TextDecoder("utf-8", { fatal: true });

export function errorReply(id: Id, code: number, message: string): Reply {
  return { jsonrpc: "2.0", id, error: { code, message } };
}

export function idOf(message: unknown): Id {
  const id = isRecord(message) ? message.id : null;
  return typeof id === "string" || typeof id === "number" ? id : null;
}

/**
 * Parses a message as a data file is parsed, or gives the reply that refuses it. The SDK's transports use
 * `JSON.parse`, which rounds long ids and keeps the last of two equal keys, and either would change a score.
 */
export function parseMessage(bytes: Uint8Array): { message: unknown } | { reply: Reply } {
  let text = "";
  try {
    text = decoder.decode(bytes);
    return { message: parseJson(text, "message") };
  } catch (error) {
    const reason = error instanceof InputError ? error.message : "the message is not valid UTF-8.";
    const request = roughly(text), id = idOf(request);
    if (id === null || request?.method !== "tools/call") return { reply: errorReply(id, ErrorCode.ParseError, reason) };
    return { reply: { jsonrpc: "2.0", id, result: toolResult(toolError("InvalidParams", reason)) } };
  }
}

function roughly(text: string): { method?: unknown } | undefined {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
