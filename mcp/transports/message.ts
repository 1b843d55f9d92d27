import { InputError } from "../../core/base/error.ts";
import { isRecord, parsedOrNothing } from "../../core/base/values.ts";
import { parseJson } from "../../core/input/json.ts";
import { inMebibytes } from "../../core/input/limits.ts";
import { MCP_LIMITS } from "../limits.ts";

const PARSE_ERROR = -32700;
const PLACEHOLDER = crypto.randomUUID();
const decoder = new TextDecoder("utf-8", { fatal: true });

export const TOO_LARGE = `the message is larger than the limit of ${inMebibytes(MCP_LIMITS.messageBytes)}. ` +
  "Name files with the ...Path arguments instead.";

/** Refuses `request`, which may be anything. */
export function errorReply(request: unknown, code: number, message: string): object {
  const { id } = Object(request);
  return { jsonrpc: "2.0", id: typeof id === "string" || typeof id === "number" ? id : null, error: { code, message } };
}

/**
 * Parses a message, or gives the reply that refuses it. A tool call's arguments become `{json}`, their text, for a
 * worker to parse as a data file is parsed. The SDK's `JSON.parse` would round long ids, keep the last of two equal
 * keys, and stall the server on a large call.
 */
export function parseMessage(bytes: Uint8Array): { message?: unknown; reply?: object } {
  let text = "";
  try {
    text = decoder.decode(bytes);
    const [start, end] = argumentsSpan(text);
    const call = start && parseJson(`${text.slice(0, start)}"${PLACEHOLDER}"${text.slice(end)}`, "message");
    if (isToolCall(call) && call.params.arguments === PLACEHOLDER) {
      call.params.arguments = { json: text.slice(start, end) };
      return { message: call };
    }
    const message = parseJson(text, "message");
    for (const { params } of [message].flat().filter(isToolCall)) {
      params.arguments = { json: JSON.stringify(params.arguments ?? {}) };
    }
    return { message };
  } catch (error) {
    const reason = error instanceof InputError ? error.message : "the message is not valid UTF-8.";
    return { reply: errorReply(parsedOrNothing(text), PARSE_ERROR, reason) };
  }
}

export function isToolCall(message: unknown): message is { params: Record<string, unknown> } {
  return isRecord(message) && message.method === "tools/call" && isRecord(message.params);
}

/** Where the first object under a key "arguments", two levels into a message, starts and ends. */
function argumentsSpan(text: string): [start?: number, end?: number] {
  let depth = 0;
  let start = -1;
  let followsKey = false;
  for (let at = 0; at < text.length; at++) {
    const character = text[at];
    if (character === '"') {
      followsKey = depth === 2 && text.startsWith('"arguments"', at);
      at++;
      while (at < text.length && text[at] !== '"') at += text[at] === "\\" ? 2 : 1;
    } else if (character === "{" || character === "[") {
      if (++depth === 3 && followsKey && character === "{") start = at;
      followsKey = false;
    } else if ((character === "}" || character === "]") && --depth === 2 && start >= 0) return [start, at + 1];
  }
  return [];
}
