import { isRecord } from "../../../base/values.ts";
import { type Fields, fieldsOf, idOf, recordsOf } from "./fields.ts";
import type { TraceFormat } from "./format.ts";
import { readMessage } from "./messages/message.ts";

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
      const line = item.type === "progress" ? fieldsOf(fieldsOf(item.data).message) : item;
      if (!holdsMessage(line)) continue;
      log.at = item;
      const message = line.message as Fields;
      const content = typeof message.content === "string" ? message.content : recordsOf(message.content).filter(isNew);
      readMessage({ role: line.type, content }, log, idOf(message.id) || undefined);
    }
    log.formats.clear();
  },
};

function holdsMessage({ type, message }: Fields): boolean {
  return (type === "assistant" || type === "user") && isRecord(message) && "content" in message;
}
