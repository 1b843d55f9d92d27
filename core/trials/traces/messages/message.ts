import { quote } from "../../../base/error.ts";
import { isFilled, isRecord } from "../../../base/values.ts";
import { type Fields, fieldsOf, idOf, keywordOf, membersIn, objectsIn, recordsOf } from "../fields.ts";
import type { CallLog } from "../log.ts";
import { CALL_TYPE, holdsSavedCall, MESSAGES_AS_TEXT, textCallsIn } from "../unknown_calls.ts";
import { isFlagged, partOf, readPart, refuseCallFields, typeOf } from "./parts.ts";

/** The message that an item is, in any SDK's form. */
export function messageOf(item: Fields): Fields | undefined {
  if (typeof item.role === "string" || Array.isArray(item.parts)) return item;
  if ("finishReason" in item && ("stepType" in item || Array.isArray(item.content)) && !("steps" in item)) {
    return vercelStepMessage(item);
  }
  // A Gemini candidate or an ADK event. The fragments of a streamed event come again in the whole one.
  if (isRecord(item.content) && ("parts" in item.content || "role" in item.content)) {
    return item.partial ? {} : item.content;
  }
  const isAdkEvent = typeof item.author === "string" && (item.invocation_id ?? item.invocationId) !== undefined;
  return isAdkEvent && !item.content ? {} : langChainMessage(item);
}

/** Its calls go first: a quick tool's result may be recorded before the next call. */
function vercelStepMessage(step: Fields): Fields {
  const parts = membersIn(step.content ?? [step.toolCalls, step.toolResults]);
  const isCall = (part: unknown): number => Number(fieldsOf(part).type === "tool-call");
  return { role: "assistant", text: step.text, content: parts.toSorted((a, b) => isCall(b) - isCall(a)) };
}

const LANGCHAIN_TYPE = /^(?:ai|human|system|tool|function|chat|\w+message(?:chunk)?)$/;

/** Reads LangChain's three serialised forms: flat, `{lc, id, kwargs}` and `{type, data}`. */
function langChainMessage(item: Fields): Fields | undefined {
  if (isRecord(item.__lc_escaped__)) return langChainMessage(item.__lc_escaped__);
  const isDumped = item.lc !== undefined && isRecord(item.kwargs);
  const type = keywordOf(isDumped ? [item.id].flat().at(-1) : item.type);
  if (!LANGCHAIN_TYPE.test(type)) return undefined;
  const fields = fieldsOf(isDumped ? item.kwargs : "content" in item ? item : item.data);
  // Tracers give a tool's run the type TOOL, and that is no message.
  const isRun = type === "tool" && item.type !== type && !("tool_call_id" in fields);
  return !isRun && (isDumped || "content" in fields) ? { ...fields, type } : undefined;
}

/** A part outside any message: an item of the Responses API, or a call that was picked out of its message. */
export function isLoosePart(item: Fields): boolean {
  return partOf(item)?.isCall || /^(?:model_output|user_input|reasoning)$/.test(typeOf(item));
}

const AUTHORS = {
  user: /^(?:user|human|request)(?:message)?$/i,
  model: /^(?:assistant|model|ai|response)(?:message(?:chunk)?)?$/i,
  /** Anyone who writes to the model. */
  prompter: /^(?:user|human|request|system|developer|tool)(?:message)?$/i,
};

function isBy(author: keyof typeof AUTHORS, message: Fields): boolean {
  return AUTHORS[author].test(idOf(message.role ?? message.type ?? message.kind));
}

/** Reads the calls and results in one message. Messages with the same `group` are one turn. */
export function readMessage(message: Fields, log: CallLog, group?: string): void {
  const answered = answeredId(message);
  if (answered !== undefined) return log.result(answered, isFlagged(message), message.content);
  log.startTurn(group);
  const listed = listedCalls(message, log);
  for (const call of listed) {
    if (!isRecord(call) || !readPart(call, log)) throw log.unknownCall("an entry of tool_calls");
  }
  const content = message.parts ?? message.content;
  let isRead = listed.length > 0;
  const isReply = isRead || !isBy("prompter", message);
  log.hasReply ||= isReply;
  // Beside a list of calls, text holds no other.
  if (isRead && typeof content === "string") return;
  if (!isRead && isReply && holdsSavedCall(content)) throw log.refusal(MESSAGES_AS_TEXT);
  for (const part of withoutCopies(withSteps(message, recordsOf(content)), listed as Fields[])) {
    if (readPart(part, log)) isRead = true;
  }
  if (isRead) return;
  refuseCallFields(message, log);
  if (CALL_TYPE.test(idOf(message.role))) throw log.unknownCall(`the role ${quote(idOf(message.role))}`);
  // Prompts show the same syntax as an example, so only what the model said counts.
  if (isBy("model", message)) log.noteTextCalls(textCallsIn([message.text, content]));
}

/** The id of the call whose result this message is, if it is one. A legacy `function` message goes by name. */
function answeredId(message: Fields): unknown {
  const { role, type } = message;
  if (role === "assistant" || isFilled(message.tool_calls)) return undefined;
  const id = role === "function" || type === "function" ? message.name : message.tool_call_id ?? message.toolCallId;
  // A logger with fixed columns gives every message an id, empty where it has none.
  return id === null || id === "" && role !== "tool" && type !== "tool" ? undefined : id;
}

/** The calls that a message lists beside its content. */
function listedCalls(message: Fields, log: CallLog): unknown[] {
  const { function_call: legacy, invalid_tool_calls: invalid, additional_kwargs: raw } = message;
  const written = message.tool_calls ?? message.toolCalls ?? [];
  if (typeof written !== "object") throw log.refusal("tool_calls is not a list. Save it as JSON, not as text.");
  let calls = Array.isArray(written) ? written : [written];
  if (calls.length === 0 && isRecord(legacy)) calls = [{ id: legacy.name, function: legacy }];
  if (invalid) calls = calls.concat(objectsIn(invalid).map((call) => ({ ...call, type: "invalid_tool_call" })));
  if (!isRecord(raw)) return calls;
  // LangChain keeps the provider's raw copy, which is read only when there is no other.
  return [...recordsOf(raw.tool_outputs), ...calls.length > 0 ? calls : listedCalls(raw, log)];
}

/** LangChain also keeps the provider's blocks. A block is a copy of a listed call by its id, or else by its name. */
function withoutCopies(parts: Fields[], listed: readonly Fields[]): Fields[] {
  if (listed.length === 0 || parts.length === 0) return parts;
  const calls = listed.map(partOf);
  const ids = new Set(calls.map((call) => idOf(call?.id)));
  const tools = new Set(calls.map((call) => call?.tool));
  return parts.filter((part) => {
    const { isCall, id, tool } = partOf(part) ?? {};
    return !isCall || !(id ? ids.has(idOf(id)) : tools.has(tool));
  });
}

/**
 * A Vercel UI message spans many steps, so this marks the start of each. Where nothing tells them apart, each call is
 * its own. Version 4 keeps the calls twice: `toolInvocations` counts only where `parts` has none.
 */
function withSteps(message: Fields, parts: Fields[]): Fields[] {
  if (message.toolInvocations !== undefined && !parts.some((part) => part.toolInvocation)) {
    parts = recordsOf(message.toolInvocations).map((toolInvocation) => ({ toolInvocation }));
  }
  const isStoredCall = (part: Fields): unknown => part.toolInvocation ?? (part.toolCallId && part.state);
  if (!parts.some(isStoredCall) || parts.some(({ type }) => type === "step-start")) return parts;
  const stepOf = (part?: Fields): unknown => fieldsOf(part?.toolInvocation).step ?? NaN;
  return parts.flatMap((part, at) => stepOf(part) === stepOf(parts[at - 1]) ? [part] : [{ type: "step-start" }, part]);
}

/** What a tool was given or returned may hold messages that are not the user's. */
const TOOL_KEYS = ["tool", "function", "tool_use_id", "tool_call_id", "toolCallId", "call_id", "jsonrpc"];

/** The text of each message that the user sent, in a conversation of any dialect. */
export function userTexts(value: unknown): string[] {
  return textsBy("user", value);
}

/** The assistant's last words in such a conversation. */
export function lastAnswer(value: unknown): string | undefined {
  return textsBy("model", value).at(-1);
}

function textsBy(author: "user" | "model", value: unknown): string[] {
  if (Array.isArray(value)) return value.flatMap((item) => textsBy(author, item));
  // Claude Code marks what it adds in the user's name, and a sub-agent's prompt has the id of its call.
  if (!isRecord(value) || value.isMeta || value.isSidechain || value.parent_tool_use_id) return [];
  if (TOOL_KEYS.some((key) => value[key])) return [];
  // A step of Gemini's Interactions API has no role.
  const message = value.type === "user_input" ? { ...value, role: "user" } : messageOf(value);
  if (message) {
    const text = isBy(author, message) ? textOf(message.parts ?? message.content) : "";
    return text.trim() === "" ? [] : [text];
  }
  // A request to the Responses API may give the message as bare text.
  if (author === "user" && typeof value.input === "string" && "model" in value) return [value.input];
  return isLoosePart(value) ? [] : textsBy(author, Object.values(value));
}

/** The words in a message's content, without reasoning and tools' results. */
function textOf(content: unknown): string {
  if (typeof content === "string") return content;
  if (Array.isArray(content)) return content.map(textOf).filter(Boolean).join("\n");
  if (!isRecord(content) || "tool_use_id" in content || content.thought) return "";
  return /^(?:|text|input_text|output_text|user-prompt)$/.test(typeOf(content))
    ? textOf(content.text ?? content.content)
    : "";
}
