// Passing over calls in a form that we do not know would report a trace as having none, which passes every `forbid`.
import { quote } from "../../base/error.ts";
import { isRecord } from "../../base/values.ts";
import { decoded, type Fields, idOf, isSavedValue, recordsOf } from "./fields.ts";
import { CallLog } from "./log.ts";
import { partOf, refuseCallFields } from "./messages/parts.ts";

export const CALL_TYPE = /^(?:\w+_)?(?:tool|function)[-_]?(?:calls?|use)$/i;
const KIND_FIELDS = ["type", "finish_reason", "finishReason", "stop_reason", "stopReason"];
const RECORD_KINDS = ["type", "run_type", "runType", "kind", "span_kind", "span_type", "spanType", "event"];
const RUN_FIELDS = ["input", "inputs", "args", "arguments", "output", "outputs", "result", "id"];

const SAVED_CALL = [
  /(?:type|part_kind)(?:["']: ?|=)["']\w{0,10}(?:tool[_-](?:use|call)|function_call)["']/,
  /["'](?:functionCall|function_call|toolUse|toolInvocation)["']: ?\{|["']toolCallId["']:/,
  /(?:ToolUseBlock|ToolCall(?:Part)?|FunctionCall)\(/,
  /\{\s*["']id["']: ?["'][\w-]*["'],\s*["']name["']: ?["'][\w.-]+["'],\s*["']input["']: ?\{/,
];

export const MESSAGES_AS_TEXT = "some messages were saved as text, which may hide calls. Save each as a JSON object.";

/** Blocks that were encoded a second time, or the repr that Python's `default=str` leaves of them. */
export function holdsSavedCall(content: unknown): boolean {
  if (Array.isArray(content)) return content.some(holdsSavedCall);
  return isSavedValue(content) && SAVED_CALL.some((sign) => sign.test(content));
}

/** For a conversation. One with no call shows that nothing was called only if it has the agent's side. */
export function requireReply(items: readonly Fields[], log: CallLog): void {
  if (log.hasReply || log.calls.length > 0) return;
  refuseSignsOfCalls(items, log);
  log.at = undefined;
  throw log.refusal(
    "the conversation has no reply from the agent, so it cannot show that nothing was called. " +
      "Log the replies too, as messages.",
  );
}

/**
 * Throws if unread data holds a call that the log lacks or, without `readsText`, any field that mentions calls. With
 * `readsText`, it looks inside JSON text and Python reprs instead.
 */
export function refuseSignsOfCalls(value: unknown, log: CallLog, readsText = false): void {
  if (Array.isArray(value)) return value.forEach((item) => refuseSignsOfCalls(item, log, readsText));
  if (readsText && isSavedValue(value)) return refuseSavedCalls(value, log);
  if (!isRecord(value)) return;
  const { id, tool } = strayCallIn(value);
  if (tool && (id ? log.knows(id) : log.calls.some((call) => call.tool === tool))) return;
  if (tool) {
    const message = `a call of ${quote(tool)} outside the conversation, beside what was read. Move or remove it.`;
    throw log.refusal(message, value);
  }
  if (!readsText) {
    refuseCallFields(value, log);
    const key = KIND_FIELDS.find((key) => CALL_TYPE.test(idOf(value[key])));
    if (key) throw log.unknownCall(`the field ${quote(key)}`, value);
  }
  for (const key in value) {
    // `tools` holds definitions, unless a tracer keeps their runs there.
    refuseSignsOfCalls(key === "tools" ? recordsOf(value.tools).filter(isToolRun) : value[key], log, readsText);
  }
}

function refuseSavedCalls(text: string, log: CallLog): void {
  const value = decoded(text);
  if (typeof value !== "string") return refuseSignsOfCalls(value, log, true);
  const isCopy = (): boolean => text.matchAll(/["']([\w-]+)["']/g).some(([, id]) => log.knows(id));
  if (holdsSavedCall(text) && !isCopy()) throw log.refusal(MESSAGES_AS_TEXT);
}

/** The call that an object is, in an SDK's form, a tracer's or our own. */
function strayCallIn(record: Fields): { id?: string; tool?: string } {
  if (isToolRun(record)) return { tool: idOf(record.name ?? record.tool_name ?? record.toolName ?? record.function) };
  if (typeof record.tool === "string" && (record.args ?? record.tool_input ?? record.input) !== undefined) {
    return { tool: record.tool };
  }
  const { isCall, id, tool } = partOf(record) ?? {};
  // A bare {name, args} with no id is as likely a reference answer as a call.
  const isBare = !id && !record.type && tool === record.name;
  return isCall && !isBare ? { id: idOf(id), tool: idOf(tool) } : {};
}

/** Whether this is a run, span or step of the kind "tool". A tool message and a choice of tool have that type too. */
function isToolRun(record: Fields): boolean {
  return RECORD_KINDS.some((key) => /^tool(?:[-_]?(?:run|execution|start))?$/i.test(idOf(record[key]))) &&
    RUN_FIELDS.some((key) => key in record) && !("tool_call_id" in record);
}
