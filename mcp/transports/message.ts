import { InputError } from "../../core/base/error.ts";
import { isRecord, parsedOrNothing } from "../../core/base/values.ts";
import { parseJson } from "../../core/input/json.ts";
import { inMebibytes } from "../../core/input/limits.ts";
import { MCP_LIMITS } from "../limits.ts";
import { type CallToolResult, ErrorCode } from "../sdk.ts";
import { type Answer, type Arguments, toolError } from "../tools/tool.ts";
type Id = string | number | null;
type Reply = { jsonrpc: "2.0"; id: Id } & ({ result: unknown } | { error: { code: number; message: string } });

export const TOO_LARGE = `the message is larger than the limit of ${inMebibytes(MCP_LIMITS.messageBytes)}. ` +
  "Name files with the ...Path arguments instead.";

/** Above this length, parsing a call's arguments would stall the server, so that is left to the worker. */
const LARGE = 64 * 1024;
const decoder = new TextDecoder("utf-8", { fatal: true });

/** Stands in for the arguments of a large call. */
class Unparsed {
  constructor(readonly text: string) {}
}

/** A call's arguments as one line of JSON. */
export function argumentsLine(args: Record<string, unknown> = {}): string {
  // To JSON the two line ends are alike: white space between values, and a fault inside a string.
  return args.unparsed instanceof Unparsed ? args.unparsed.text.replaceAll("\n", "\r") : JSON.stringify(args);
}

export function toolResult({ text, isError }: Answer): CallToolResult {
  const content = [{ type: "text" as const, text }];
  return isError ? { content, isError } : { content, structuredContent: parseJson(text, "result") as Arguments };
}

/** Refuses `request`, which may be anything. */
export function errorReply(request: unknown, code: number, message: string): Reply {
  const id = isRecord(request) ? request.id : null;
  return { jsonrpc: "2.0", id: typeof id === "string" || typeof id === "number" ? id : null, error: { code, message } };
}

/**
 * Parses a message as a data file is parsed, or gives the reply that refuses it. The SDK's transports use
 * `JSON.parse`, which rounds long ids and keeps the last of two equal keys, and either would change a score.
 */
export function parseMessage(bytes: Uint8Array): { message: unknown } | { reply: Reply } {
  let text = "";
  try {
    text = decoder.decode(bytes);
    const message = text.length > LARGE && withUnparsedArguments(text) || parseJson(text, "message");
    // Some clients write null for a call that has no arguments. The SDK calls any but an object an internal error.
    if (isToolCall(message) && !isRecord(message.params.arguments ??= {})) {
      throw new InputError('arguments: must be an object, as in {"name": value}, not text or a list.');
    }
    return { message };
  } catch (error) {
    const reason = error instanceof InputError ? error.message : "the message is not valid UTF-8.";
    const request = parsedOrNothing(text);
    const reply = errorReply(request, ErrorCode.ParseError, reason);
    if (reply.id === null || !isToolCall(request)) return { reply };
    return { reply: { jsonrpc: "2.0", id: reply.id, result: toolResult(toolError("InvalidParams", reason)) } };
  }
}

export function isToolCall(message: unknown): message is { params: Record<string, unknown> } {
  return isRecord(message) && message.method === "tools/call" && isRecord(message.params);
}

/** Gives `undefined` for anything but one tool call that is valid around its arguments. */
function withUnparsedArguments(text: string): unknown {
  const [start, end] = argumentsSpan(text) ?? [];
  if (start === undefined) return undefined;
  const mark = crypto.randomUUID();
  const call = parseJson(`${text.slice(0, start)}"${mark}"${text.slice(end)}`, "message");
  if (!isToolCall(call) || call.params.arguments !== mark) return undefined;
  call.params.arguments = { unparsed: new Unparsed(text.slice(start, end)) };
  return call;
}

/** Where the first object under a key "arguments", two levels into a message, starts and ends. */
function argumentsSpan(text: string): [start: number, end: number] | undefined {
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
}
