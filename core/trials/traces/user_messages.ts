import { isRecord } from "../../base/values.ts";
import { type Fields, fieldsOf, idOf } from "./fields.ts";
import { authorOf, isLoosePart, messageOf } from "./messages/shapes.ts";

const USER = /^(?:user|human|HumanMessage|request)$/i;
const ASSISTANT = /^(?:assistant|ai|AIMessage|model|response)$/i;
const TEXT_PART = /^(?:|text|input_text|output_text|user-prompt)$/;
/** What a tool was given or returned may hold messages that are not the user's. */
const TOOL_KEYS = ["tool", "function", "tool_use_id", "tool_call_id", "toolCallId", "call_id", "jsonrpc"];

/** The text of each message that the user sent, in a conversation of any dialect. */
export function userTexts(value: unknown): string[] {
  return textsBy(USER, value);
}

/** The assistant's last words in such a conversation. */
export function lastAnswer(value: unknown): string | undefined {
  return textsBy(ASSISTANT, value).at(-1);
}

function textsBy(author: RegExp, value: unknown): string[] {
  if (Array.isArray(value)) return value.flatMap((item) => textsBy(author, item));
  // Claude Code marks what it adds in the user's name, and a sub-agent's prompt has the id of its call.
  if (!isRecord(value) || value.isMeta || value.isSidechain || value.parent_tool_use_id) return [];
  const message = messageOf(value) ?? messageWithoutRole(value);
  if (TOOL_KEYS.some((key) => value[key]) || !message && isLoosePart(value)) return [];
  if (!message) {
    const { input } = value;
    // A request to the Responses API may give the message as bare text.
    const isRequest = author === USER && typeof input === "string" && "model" in value;
    return isRequest ? [input] : textsBy(author, Object.values(value));
  }
  const text = author.test(authorOf(message)) ? textOf(message.parts ?? message.content) : "";
  return text.trim() === "" ? [] : [text];
}

/** A step of Gemini's Interactions API, or a message of the Claude Agent SDK, where only a reply names a model. */
function messageWithoutRole(item: Fields): Fields | undefined {
  if (item.type === "user_input") return { role: "user", content: item.content };
  if (!("parent_tool_use_id" in item && "content" in item)) return undefined;
  return { role: "model" in item ? "assistant" : "user", content: item.content };
}

function textOf(content: unknown): string {
  if (typeof content === "string") return content;
  if (Array.isArray(content)) return content.map(textOf).filter(Boolean).join("\n");
  const part = fieldsOf(content);
  const text = part.text ?? part.content;
  const isText = TEXT_PART.test(idOf(part.type ?? part.part_kind)) && !("tool_use_id" in part) && !part.thought;
  return isText && text !== undefined ? textOf(text) : "";
}
