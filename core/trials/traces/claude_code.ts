import { isRecord } from "../../base/values.ts";
import { failedRunIn } from "../failure.ts";
import { type Fields, fieldsOf, idOf, membersIn, objectsIn } from "./fields.ts";
import type { TraceFormat } from "./log.ts";
import { readMessage } from "./messages/message.ts";
import { MESSAGES_AS_TEXT, requireReply } from "./unknown_calls.ts";

/** Transcripts, stream-json and the Agent SDK. A message is spread over lines, and a resumed session repeats some. */
export const claudeFormat: TraceFormat = {
  name: "Claude Code",
  recognises: (items) => items.some((item) => isSaid(item) && "content" in fieldsOf(item.message) || isFromSdk(item)),
  read(items, log) {
    const failure = failedRunIn(items);
    if (failure) throw log.refusal(failure);
    const lines = items.some(isFromSdk) ? items.map(sdkLine) : items;
    log.messages = lines;
    const seen = new Set<string>();
    const isNew = ({ type, id, tool_use_id }: Fields): boolean => {
      const key = idOf(id ?? tool_use_id) && `${idOf(type)} ${idOf(id ?? tool_use_id)}`;
      return key === "" || seen.size < seen.add(key).size;
    };
    for (const [at, item] of lines.entries()) {
      // A sub-agent's lines may come wrapped in progress lines.
      const [line = {}] = "message" in item ? [item] : objectsIn(objectsIn(item.data)[0]?.message);
      log.at = items[at];
      for (const message of membersIn(line.message)) {
        if (!isRecord(message) && isSaid(line)) throw log.refusal(MESSAGES_AS_TEXT);
        const { id, content } = fieldsOf(message);
        if (content === undefined) continue;
        const blocks = [content].flat(Infinity).filter((block) => isNew(fieldsOf(block)));
        readMessage({ role: line.type, content: blocks }, log, idOf(id) || undefined);
      }
    }
    requireReply(items, log);
  },
};

function isSaid({ type }: Fields): boolean {
  return type === "assistant" || type === "user";
}

function isFromSdk(item: Fields): boolean {
  return "parent_tool_use_id" in item && "content" in item;
}

/** The Python SDK's dataclasses, as `asdict` leaves them, have no role and no block types. */
function sdkLine(item: Fields): Fields {
  if (!("content" in item)) return item;
  const role = "model" in item ? "assistant" : "user";
  const content = [item.content].flat(Infinity).map((block) => isRecord(block) ? typed(block) : block);
  return { type: role, parent_tool_use_id: item.parent_tool_use_id, message: { role, id: item.message_id, content } };
}

function typed(block: Fields): Fields {
  if ("tool_use_id" in block) return { ...block, type: "tool_result" };
  return "name" in block || "input" in block ? { ...block, type: "tool_use" } : block;
}
