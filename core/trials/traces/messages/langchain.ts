import { isRecord } from "../../../base/values.ts";
import { argumentsOf } from "../../call.ts";
import { type Fields, fieldsOf, idOf, keywordOf, membersIn, recordsOf, saysError } from "../fields.ts";
import type { CallLog } from "../log.ts";
import type { Dialect } from "./dialect.ts";
import { chatCallsOf } from "./openai_chat.ts";

const MESSAGE_TYPE = /^(?:ai|human|system|tool|function|chat|\w+Message(?:Chunk)?)$/;

export const langChain: Dialect = {
  name: "LangChain",
  readPart(part, type, log) {
    const isBare = type === "" && typeof part.name === "string" && ("args" in part || "arguments" in part);
    if (isBare || ["tool_call", "server_tool_call", "invalid_tool_call"].includes(type)) {
      const call = log.add(part.name, argumentsOf(part.args ?? part.arguments), part.id);
      if (type === "invalid_tool_call") call.error = true;
    } else if (type === "server_tool_result") log.result(part.tool_call_id, saysError(part.status), part.output);
    else return false;
    return true;
  },
};

/** The fields of a message in any of LangChain's three serialised forms. */
export function langChainMessage(item: Fields): Fields | undefined {
  if (isRecord(item.__lc_escaped__)) return langChainMessage(item.__lc_escaped__);
  if (item.lc !== undefined && isRecord(item.kwargs)) {
    const type = Array.isArray(item.id) ? idOf(item.id.at(-1)) : "";
    if (!MESSAGE_TYPE.test(type)) return undefined;
    return item.kwargs.type === undefined ? { type, ...item.kwargs } : item.kwargs;
  }
  const type = messageTypeOf(item);
  if (!type) return undefined;
  if ("content" in item) return type === item.type ? item : { ...item, type };
  return "content" in fieldsOf(item.data) ? { type, ...item.data as Fields } : undefined;
}

function messageTypeOf(item: Fields): string | undefined {
  if (MESSAGE_TYPE.test(idOf(item.type))) return idOf(item.type);
  // Tracers give a tool's run the type TOOL, and that is no message.
  const type = keywordOf(item.type);
  return ["ai", "human", "system"].includes(type) || type === "tool" && "tool_call_id" in item ? type : undefined;
}

/** Adds LangChain's own fields to the `parsed` calls. The provider's raw copy is read only when there is no other. */
export function withLangChainCalls(parsed: unknown[], message: Fields, log: CallLog): unknown[] {
  const { invalid_tool_calls, additional_kwargs: raw } = message;
  if (invalid_tool_calls === undefined && raw === undefined) return parsed;
  const calls = [
    ...parsed,
    ...recordsOf(membersIn(invalid_tool_calls)).map((call) => ({ ...call, type: "invalid_tool_call" })),
  ];
  return [...recordsOf(fieldsOf(raw).tool_outputs), ...calls.length > 0 ? calls : chatCallsOf(fieldsOf(raw), log)];
}
