import { InputError } from "../../core/base/error.ts";
import { parseJson } from "../../core/input/json.ts";
import { inMebibytes } from "../../core/input/limits.ts";
import { isRecord, parsedOrNothing } from "../../core/base/values.ts";
import { MCP_LIMITS } from "../limits.ts";
import { ErrorCode } from "../sdk.ts";
import { toolResult } from "../server.ts";
import { toolError } from "../tool_error.ts";
import { argumentsSpan, unparsedArguments } from "../unparsed.ts";

type Id = string | number | null;

export type Reply = { jsonrpc: "2.0"; id: Id } & ({ result: unknown } | { error: { code: number; message: string } });

export const TOO_LARGE = `the message is larger than the limit of ${inMebibytes(MCP_LIMITS.messageBytes)}. ` +
  "Name files with the ...Path arguments instead.";

const LARGE_BYTES = 64 * 1024;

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
    const call = bytes.length > LARGE_BYTES && withUnparsedArguments(bytes);
    if (call) return { message: call };
    text = decoder.decode(bytes);
    return { message: withObjectArguments(parseJson(text, "message")) };
  } catch (error) {
    const reason = error instanceof InputError ? error.message : "the message is not valid UTF-8.";
    const request = parsedOrNothing(text) as { method?: unknown } | undefined;
    const id = idOf(request);
    if (id === null || request?.method !== "tools/call") return { reply: errorReply(id, ErrorCode.ParseError, reason) };
    return { reply: { jsonrpc: "2.0", id, result: toolResult(toolError("InvalidParams", reason)) } };
  }
}

/** The SDK calls other arguments an internal error. Some clients write null for a call that has none. */
function withObjectArguments(message: unknown): unknown {
  if (!isRecord(message) || message.method !== "tools/call" || !isRecord(message.params)) return message;
  const args = message.params.arguments ?? {};
  if (!isRecord(args)) throw new InputError('arguments: must be an object, as in {"name": value}, not text or a list.');
  return { ...message, params: { ...message.params, arguments: args } };
}

/** Gives `undefined` for anything but one tool call with a sound envelope. */
function withUnparsedArguments(bytes: Uint8Array): unknown {
  const span = argumentsSpan(bytes);
  if (!span) return undefined;
  const [before, text, after] = [[0, span[0]], span, [span[1]]].map((range) =>
    decoder.decode(bytes.subarray(...range))
  );
  const mark = crypto.randomUUID();
  try {
    const call = parseJson(`${before}"${mark}"${after}`, "message") as {
      method?: unknown;
      params: { arguments?: unknown };
    };
    if (call.method !== "tools/call" || call.params.arguments !== mark) return undefined;
    return { ...call, params: { ...call.params, arguments: unparsedArguments(text) } };
  } catch {
    return undefined;
  }
}
