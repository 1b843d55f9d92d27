import { isRecord } from "../../base/values.ts";
import { sdkMessageOf } from "./claude_code.ts";
import { type Author, isBy, isLoosePart, messageOf, textOf } from "./messages/message.ts";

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

function textsBy(author: Author, value: unknown): string[] {
  if (Array.isArray(value)) return value.flatMap((item) => textsBy(author, item));
  // Claude Code marks what it adds in the user's name, and a sub-agent's prompt has the id of its call.
  if (!isRecord(value) || value.isMeta || value.isSidechain || value.parent_tool_use_id) return [];
  if (TOOL_KEYS.some((key) => value[key])) return [];
  // A step of Gemini's Interactions API has no role.
  const message = value.type === "user_input" ? { ...value, role: "user" } : messageOf(value) ?? sdkMessageOf(value);
  if (message) {
    const text = isBy(author, message) ? textOf(message.parts ?? message.content) : "";
    return text.trim() === "" ? [] : [text];
  }
  // A request to the Responses API may give the message as bare text.
  if (author === "user" && typeof value.input === "string" && "model" in value) return [value.input];
  return isLoosePart(value) ? [] : textsBy(author, Object.values(value));
}
