import { quote } from "../../base/error.ts";
import { isFilled, isRecord } from "../../base/values.ts";
import { type Fields, idOf, recordsOf } from "./fields.ts";
import type { CallLog } from "./log.ts";
import { refuseTextCalls } from "./text_calls.ts";

// Passing over calls in a form that we do not know would report a trace as having none, which passes every `forbid`.

const CALL_FIELD = /^(?:tool|function)s?_?(?:call(?:s|ed|_?chunks)?|use[sd]?|invocations?|requests?)$/i;
const CALL_TYPE = /^(?:\w+_)?(?:tool|function)[-_]?(?:calls?|use)$/i;
const KIND_FIELDS = ["type", "finish_reason", "finishReason", "stop_reason", "stopReason"];
const RECORD_KINDS = ["type", "run_type", "runType", "kind", "span_kind", "span_type", "spanType", "event"];
const RUN_FIELDS = ["input", "inputs", "args", "arguments", "output", "outputs", "result", "id"];

/** How JSON text starts, and Python's repr of a dict, a dataclass or a pydantic model. */
const SAVED_VALUE = /^(?:\[\s*)?(?:\{|[A-Z]\w*\()|^[a-z_]+=/;
const SAVED_CALL = [
  /(?:type|part_kind)(?:["']: ?|=)["']\w{0,10}(?:tool[_-](?:use|call)|function_call)["']/,
  /["'](?:functionCall|function_call|toolUse|toolInvocation)["']: ?\{|["']toolCallId["']:/,
  /(?:ToolUseBlock|ToolCall(?:Part)?|FunctionCall)\(/,
  /\{\s*["']id["']: ?["'][\w-]*["'],\s*["']name["']: ?["'][\w.-]+["'],\s*["']input["']: ?\{/,
];

export const MESSAGES_AS_TEXT = "some messages were saved as text, which may hide calls. Save each as a JSON object.";

export function unknownCall(log: CallLog, what: string): Error {
  return log.refusal(`${what} points to a tool call in a form that is not known. Convert the calls to [{tool, args}].`);
}

/** For a message or part in which no reader found a call. */
export function refuseCallFields(fields: Fields, log: CallLog): void {
  for (const key in fields) {
    if (CALL_FIELD.test(key) && mayHoldCalls(fields[key])) {
      log.at = fields;
      throw unknownCall(log, `the field ${quote(key)}`);
    }
  }
}

/** For a message in which no reader found a call. */
export function refuseUnreadMessage(message: Fields, log: CallLog): void {
  refuseCallFields(message, log);
  const { role } = message;
  if (typeof role === "string" && CALL_TYPE.test(role)) throw unknownCall(log, `the role ${quote(role)}`);
  refuseTextCalls(message, log);
}

/** For the content of a reply. */
export function refuseBlocksAsText(content: unknown, log: CallLog): void {
  if (!holdsCallAsText(content)) return;
  throw log.refusal("this message's blocks were saved as text, and one is a tool call. Save each as a JSON object.");
}

/** Blocks that were encoded a second time, or the repr that Python's `default=str` leaves of them. */
export function holdsCallAsText(content: unknown): boolean {
  if (Array.isArray(content)) return content.some(holdsCallAsText);
  return isSavedValue(content) && SAVED_CALL.some((sign) => sign.test(content));
}

/** Whether this is text that an object or a list of them was turned into. */
export function isSavedValue(value: unknown): value is string {
  return typeof value === "string" && SAVED_VALUE.test(value);
}

/** Some tracers also have a field that counts the calls, or one that says `auto`. */
function mayHoldCalls(value: unknown): boolean {
  return typeof value === "object" ? isFilled(value) : isSavedValue(value) && /\w/.test(value);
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

/** The tool that a run, span or step of some tracer names, if it is of the kind "tool". */
export function toolOfRecord(record: Fields): string {
  const isTool = RECORD_KINDS.some((key) => /^tool(?:[-_]?(?:run|execution|start))?$/i.test(idOf(record[key])));
  // A tool message, and a request's choice of tool, have the same type and a name.
  const hasRun = RUN_FIELDS.some((key) => key in record) && !("tool_call_id" in record);
  return isTool && hasRun ? idOf(record.name ?? record.tool_name ?? record.toolName ?? record.function) : "";
}

/** For a file or field in which no reader found a call: looks everywhere for a sign of one. */
export function refuseSignsOfCalls(value: unknown, log: CallLog): void {
  if (Array.isArray(value)) return value.forEach((item) => refuseSignsOfCalls(item, log));
  if (!isRecord(value)) return;
  refuseCallFields(value, log);
  if (toolOfRecord(value)) {
    log.at = value;
    throw unknownCall(log, `the record of ${quote(toolOfRecord(value))}`);
  }
  const isCall = typeof value.tool === "string" && (value.args ?? value.tool_input ?? value.input) !== undefined;
  const key = isCall ? "tool" : KIND_FIELDS.find((key) => CALL_TYPE.test(idOf(value[key])));
  if (key) {
    log.at = value;
    throw unknownCall(log, `the field ${quote(key)}`);
  }
  for (const key in value) {
    refuseSignsOfCalls(key === "tools" ? recordsOf(value.tools).filter(toolOfRecord) : value[key], log);
  }
}
