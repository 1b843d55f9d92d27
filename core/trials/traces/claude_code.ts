import { isRecord } from "../../base/values.ts";
import { type Fields, fieldsOf, idOf, membersIn } from "./fields.ts";
import type { TraceFormat } from "./format.ts";
import { readMessage } from "./messages/message.ts";
import { MESSAGES_AS_TEXT } from "./unknown_calls.ts";

/** Transcripts and stream-json. A message is spread over lines, and a resumed session repeats some. */
export const claudeCodeFormat: TraceFormat = {
  names: ["Claude Code"],
  recognises: (items) => items.some(holdsMessage),
  read(items, log) {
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

function objectIn(written: unknown): Fields {
  return fieldsOf(membersIn(written)[0]);
}

function holdsMessage({ type, message }: Fields): boolean {
  return isMessageType(type) && isRecord(message) && "content" in message;
}

function isMessageType(type: unknown): boolean {
  return type === "assistant" || type === "user";
}
