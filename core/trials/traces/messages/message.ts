import { quote } from "../../../base/error.ts";
import { isRecord } from "../../../base/values.ts";
import { type Fields, idOf, recordsOf } from "../fields.ts";
import { refuseBlocksAsText, refuseCallFields, refuseUnreadMessage, unknownCall } from "../unknown_calls.ts";
import type { CallLog } from "../log.ts";
import { anthropic } from "./anthropic.ts";
import { bedrock } from "./bedrock.ts";
import type { Dialect } from "./dialect.ts";
import { gemini } from "./gemini.ts";
import { inspect } from "./inspect.ts";
import { langChain, withLangChainCalls } from "./langchain.ts";
import { chatCallsOf, openAiChat, readChatResult } from "./openai_chat.ts";
import { openAiResponses } from "./openai_responses.ts";
import { pydanticAi } from "./pydantic_ai.ts";
import { identityOf, isPrompt } from "./shapes.ts";
import { vercel, vercelParts } from "./vercel.ts";

/** Responses is last, as it takes every type that ends in `_call`. */
export const DIALECTS: readonly Dialect[] = [
  openAiChat,
  anthropic,
  pydanticAi,
  inspect,
  gemini,
  bedrock,
  vercel,
  langChain,
  openAiResponses,
];

const ABOUT_CALLS = /tool|function|(?:^|[^a-z])call/i;
/** Types that mention tools and are no call: listings, approvals, and fragments that a whole call follows. */
const NOT_A_CALL = /approval|list_tools|reference|search_output|^tool-(?:input-(?:start|delta|end)|call-.*)$|_chunk$/;

/** Reads the calls and results in one message. Messages with the same `group` are one turn. */
export function readMessage(message: Fields, log: CallLog, group?: string): void {
  if (readChatResult(message, log)) return;
  log.startTurn(group);
  const listed = withLangChainCalls(chatCallsOf(message, log), message, log);
  for (const call of listed) {
    if (!isRecord(call) || !readPart(call, log)) throw unknownCall(log, "an entry of tool_calls");
  }
  const content = message.parts ?? message.content;
  if (!isPrompt(message)) {
    log.hasReply = true;
    // Beside a list of calls, the blocks only repeat them.
    if (listed.length === 0) refuseBlocksAsText(content, log);
  }
  const parts = vercelParts(message, recordsOf(content));
  let isRead = listed.length > 0;
  for (const part of isRead && parts.length > 0 ? withoutCopies(parts, listed as Fields[]) : parts) {
    if (readPart(part, log)) isRead = true;
  }
  if (!isRead) refuseUnreadMessage(message, log);
}

/** LangChain keeps the provider's own blocks beside the calls that it parsed from them. */
function withoutCopies(parts: readonly Fields[], calls: readonly Fields[]): Fields[] {
  const copies = new Set(calls.flatMap(namesOf));
  return parts.filter((part) => !copies.has(namesOf(part)[0]));
}

/** Reads one block or item. False for one that holds no call or result, such as text. */
export function readPart(part: Fields, log: CallLog): boolean {
  const type = idOf(part.type ?? part.part_kind);
  if (type === "text") return false;
  const known = log.calls.length;
  const dialect = DIALECTS.find((dialect) => dialect.readPart(part, type, log));
  if (dialect) {
    if (log.calls.length > known) log.formats.add(dialect.name);
    return true;
  }
  if (NOT_A_CALL.test(type)) return false;
  const hasCallShape = typeof (part.name ?? part.tool ?? part.toolName ?? part.tool_name) === "string" &&
    (part.args ?? part.arguments ?? part.input) !== undefined;
  if (ABOUT_CALLS.test(type) || hasCallShape) {
    throw unknownCall(log, type ? `the type ${quote(type, 40)}` : "this entry");
  }
  refuseCallFields(part, log);
  return false;
}

/** What tells a call from others in its message: its id, or failing that its name. */
function namesOf(part: Fields): string[] {
  const { id, name } = identityOf(part);
  return [id && `id ${id}`, name && `name ${name}`].filter(Boolean);
}
