import { isFilled, isRecord } from "../../../base/values.ts";
import { argumentsOf } from "../../call.ts";
import { type Fields, fieldsOf, saysError } from "../fields.ts";
import type { CallLog } from "../log.ts";
import type { Dialect } from "./dialect.ts";

/** Reads entries of `tool_calls`. */
export const openAiChat: Dialect = {
  name: "OpenAI Chat",
  readPart(part, _type, log) {
    const { custom, id } = part;
    const called = fieldsOf(part.function);
    if (isRecord(custom) && "input" in custom) log.add(custom.name, { args: { input: custom.input } }, id);
    // A tool's definition has the same shape, but parameters in place of arguments.
    else if ("arguments" in called || isRecord(part.function) && "id" in part) {
      log.add(called.name, argumentsOf(called.arguments), id);
    } else return false;
    return true;
  },
};

/** A message's calls, as parts. The legacy `function_call` has no id, and its result goes by name. */
export function chatCallsOf(message: Fields, log: CallLog): unknown[] {
  const calls = message.tool_calls ?? message.toolCalls ?? [];
  const legacy = message.function_call;
  if (typeof calls !== "object") throw log.refusal("tool_calls is not a list. Save it as JSON, not as text.");
  const listed = Array.isArray(calls) ? calls : [calls];
  return listed.length === 0 && isRecord(legacy) ? [{ id: legacy.name, function: legacy }] : listed;
}

/** Reads a message that is one call's result, if this is one. OpenAI has no flag for an error; LangChain and Inspect have. */
export function readChatResult(message: Fields, log: CallLog): boolean {
  const isLegacy = message.role === "function" || message.type === "function";
  const id = isLegacy ? message.name : message.tool_call_id ?? message.toolCallId ?? undefined;
  // A logger with fixed columns gives every message an id, empty where it has none.
  const isBlank = id === "" && message.role !== "tool" && message.type !== "tool";
  if (id === undefined || isBlank || message.role === "assistant" || isFilled(message.tool_calls)) return false;
  const isError = saysError(message.status) || message.is_error || message.isError || isFilled(message.error);
  log.result(id, isError, message.content);
  return true;
}
