import { isFilled, isRecord } from "../../../base/values.ts";
import { type Fields, fieldsOf, idOf, keywordOf, membersIn, recordsOf } from "../fields.ts";
import { langChainMessage } from "./langchain.ts";
import { isVercelStep, vercelStepMessage } from "./vercel.ts";

/** A request, a response, a session or a state: something that holds messages. */
export interface Container {
  /** The conversation so far. */
  history?: unknown[];
  /** What it holds besides, in order: the request that it wraps, then what the model said. */
  contents: unknown[];
  /** Whether `contents` may hold calls that came before. */
  mayRepeat: boolean;
  /** The values of its other fields, bar tool definitions. */
  unread?: unknown[];
}

const HISTORY_KEYS = [
  "messages",
  "contents",
  "events",
  "history",
  "transcript",
  "input",
  "automatic_function_calling_history",
  "automaticFunctionCallingHistory",
];
const CONTENT_KEYS = [
  ...["request", "inputs", "choices", "candidates", "output", "outputs"],
  ...["response", "body", "result", "values", "message"],
];

export function messageOf(item: Fields): Fields | undefined {
  if (typeof item.role === "string" || Array.isArray(item.parts)) return item;
  if (isVercelStep(item)) return vercelStepMessage(item);
  // A Gemini candidate or an ADK event. The fragments of a streamed event come again in the whole one.
  if (isRecord(item.content) && ("parts" in item.content || "role" in item.content)) {
    return item.partial ? {} : item.content;
  }
  const isAdkEvent = typeof item.author === "string" && (item.invocation_id ?? item.invocationId) !== undefined;
  return isAdkEvent && !item.content ? {} : langChainMessage(item);
}

/** Who a message is from, in any dialect, or empty where it does not say. */
export function authorOf(message: Fields): string {
  return idOf(message.role ?? message.type ?? message.kind);
}

/** Whether a message was sent to the model, by a user, the system or a tool. */
export function isPrompt(message: Fields): boolean {
  return /^(?:user|human|system|developer|tool|request)(?:message)?$/i.test(authorOf(message));
}

/** A part outside any message: an item of the Responses API, or a call that was picked out of its message. */
export function isLoosePart(item: Fields): boolean {
  const { type, name } = item;
  return /_call$|^(?:\w+_)?tool_use$|^tool-call$|^(?:model_output|user_input|reasoning)$/.test(idOf(type)) ||
    typeof name === "string" && type === undefined && (item.args ?? item.arguments) !== undefined ||
    "arguments" in fieldsOf(item.function) ||
    isFilled(item.functionCall ?? item.function_call ?? item.toolUse) && !name;
}

/** The id and tool name of a call in any dialect, each empty where it has none. */
export function identityOf(part: Fields): { id: string; name: string } {
  const call = fieldsOf(part.functionCall ?? part.function_call ?? part.toolUse ?? part);
  return {
    id: idOf(call.call_id ?? call.toolUseId ?? call.id),
    name: idOf(call.name ?? call.toolName ?? fieldsOf(call.function).name),
  };
}

export function containerOf(item: Fields): Container | undefined {
  if (Array.isArray(item.ns) && isRecord(item.data)) return streamPartOf(keywordOf(item.type), item.data);
  const history = HISTORY_KEYS.map((key) => item[key]).find(isConversation) as unknown[] | undefined;
  const holdsKnown = (key: string): boolean => recordsOf(item[key]).some(isKnown);
  // Steps hold every call, and the fields beside them only repeat some.
  if (holdsKnown("steps")) {
    return { history, contents: membersIn(item.steps), mayRepeat: history !== undefined && !item.input };
  }
  const keys = CONTENT_KEYS.filter((key) => item[key] !== history && holdsKnown(key));
  const contents = keys.flatMap((key) => membersIn(item[key]));
  if (history || contents.length > 0) {
    const isRead = (key: string): boolean => item[key] === history || keys.includes(key);
    const unread = Object.keys(item).filter((key) => key !== "tools" && !isRead(key)).map((key) => item[key]);
    return { history, contents, mayRepeat: false, unread };
  }
  if (Array.isArray(item.messages) && item.messages.length === 0) return { contents, mayRepeat: false };
  // LangGraph's updates, each under the name of its node.
  const updates = Object.values(item).filter((value) => isConversation(fieldsOf(value).messages)) as Fields[];
  const isUpdate = updates.length === 1 && Object.keys(item).length === 1;
  return isUpdate ? { contents: membersIn(updates[0].messages), mayRepeat: true } : undefined;
}

/** A part of LangGraph's version 2 stream. A node may give no update, or a list of them. */
function streamPartOf(type: string, data: Fields): Container | undefined {
  if (type === "values") return containerOf(data);
  if (type !== "updates") return undefined;
  const updates = recordsOf(membersIn(Object.values(data)));
  const contents = updates.flatMap(({ messages }) => membersIn(messages));
  return { contents, mayRepeat: true, unread: updates.map(({ messages: _, ...others }) => others) };
}

export function isKnown(item: Fields): boolean {
  return messageOf(item) !== undefined || isLoosePart(item) || containerOf(item) !== undefined;
}

function isConversation(list: unknown): boolean {
  return Array.isArray(list) && list.some((item) => isRecord(item) && (messageOf(item) || isLoosePart(item)));
}
