import { isRecord } from "../../base/values.ts";
import { failedRunIn } from "../failure.ts";
import { type Fields, fieldsOf, idOf, membersIn, recordsOf } from "./fields.ts";
import type { CallLog, TraceFormat } from "./log.ts";
import { readMessage } from "./messages/message.ts";
import { MESSAGES_AS_TEXT } from "./unknown_calls.ts";

/** Transcripts and stream-json. A message is spread over lines, and a resumed session repeats some. */
export const claudeCodeFormat: TraceFormat = {
  names: ["Claude Code"],
  needsReply: true,
  recognises: (items) => items.some(({ type, message }) => isMessageType(type) && "content" in fieldsOf(message)),
  read(items, log) {
    requireFinished(items, log);
    const seen = new Set<string>();
    const isNew = ({ type, id, tool_use_id }: Fields): boolean => {
      const key = idOf(id ?? tool_use_id) && `${idOf(type)} ${idOf(id ?? tool_use_id)}`;
      return key === "" || seen.size < seen.add(key).size;
    };
    for (const item of items) {
      // A sub-agent's lines may come wrapped in progress lines.
      const line = "message" in item ? item : objectIn(objectIn(item.data).message);
      log.at = item;
      for (const message of membersIn(line.message)) {
        if (!isRecord(message) && isMessageType(line.type)) throw log.refusal(MESSAGES_AS_TEXT);
        const { id, content } = fieldsOf(message);
        if (content === undefined) continue;
        const blocks = [content].flat(Infinity).filter((block) => isNew(fieldsOf(block)));
        readMessage({ role: line.type, content: blocks }, log, idOf(id) || undefined);
      }
    }
    log.formats.clear();
  },
};

function requireFinished(items: readonly Fields[], log: CallLog): void {
  const failure = failedRunIn(items);
  if (failure) throw log.refusal(failure);
}

function objectIn(written: unknown): Fields {
  return fieldsOf(membersIn(written)[0]);
}

function isMessageType(type: unknown): boolean {
  return type === "assistant" || type === "user";
}

/** The Python SDK's dataclasses, as `asdict` leaves them: Claude Code's messages with no role and no block types. */
export const claudeAgentSdkFormat: TraceFormat = {
  names: ["Claude Agent SDK"],
  needsReply: true,
  recognises: (items) => items.some(sdkMessageOf),
  read(items, log) {
    requireFinished(items, log);
    const messages = recordsOf(items.map((item) => sdkMessageOf({ parent_tool_use_id: null, ...item })));
    claudeCodeFormat.read(messages.map((message) => ({ type: message.role, message })), log);
  },
};

export function sdkMessageOf(item: Fields): Fields | undefined {
  if (!("parent_tool_use_id" in item && "content" in item)) return undefined;
  const content = [item.content].flat(Infinity).map((block) => isRecord(block) ? typed(block) : block);
  return { role: "model" in item ? "assistant" : "user", id: item.message_id, content };
}

function typed(block: Fields): Fields {
  if ("tool_use_id" in block) return { ...block, type: "tool_result" };
  return "name" in block || "input" in block ? { ...block, type: "tool_use" } : block;
}
