// Passing over calls in a form that we do not know would report a trace as having none, which passes every `forbid`.
import { type InputError, quote } from "../../base/error.ts";
import { isRecord } from "../../base/values.ts";
import { globTest } from "../../cases/calls/names.ts";
import { type Case, demandsIn } from "../../cases/case.ts";
import type { Call } from "../call.ts";
import { decoded, type Fields, fieldsOf, idOf, isSavedValue, recordsOf } from "./fields.ts";
import type { CallLog, TextCall } from "./log.ts";
import { partOf, refuseCallFields, typeOf } from "./messages/parts.ts";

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

/** The ways in which models write a call into their text. Each needs the call's syntax, so that prose is none. */
const TEXT_CALLS = [
  /<(?:tool_call|function_call|tool_use)>\s*(?:```\w*\s*)?(?:[{[]|<\w|[\w.-]+\s*(?:[({]|<arg_key>))/,
  /<function=[\w.-]+>|<invoke name="|\[TOOL_CALLS\] ?(?:\[|[\w.-]+[[{])|<\|python_tag\|>[{\w]/,
  /\bAction(?: \d+)?\**:[^\n]{1,200}\n[\s*]{0,20}Action(?: \d+)? Input(?: \d+)?\**:/,
  /\bAction: ?[\w.-]{1,200},? Action Input:/,
  /\bAction:\s*(?:```\w*\s*)?\{\s*"action": ?"(?!Final Answer)/,
  // Llama and Qwen reply with the bare JSON of a call when the server does not parse it.
  /^\s*(?:```\w*\s*)?(?:\[\s*)?\{\s*(?:"type": ?"function",\s*)?"name": ?"[\w.-]+",\s*"(?:arguments|parameters)": ?["{]/,
];

const TEXT_CALL = new RegExp(TEXT_CALLS.map(({ source }) => source).join("|"));

/** Each text in a reply that looks like a call, from where the call starts. The model's reasoning does not count. */
export function textCallsIn(reply: unknown): string[] {
  if (typeof reply === "string") {
    const start = reply.search(TEXT_CALL);
    return start < 0 ? [] : [reply.slice(start)];
  }
  if (typeof reply !== "object" || reply === null) return [];
  const part = fieldsOf(reply);
  const isReasoning = part.thought || /^(?:reasoning|thinking)$/.test(typeOf(part));
  return isReasoning ? [] : Object.values(reply).flatMap(textCallsIn);
}

/**
 * Text that looks like a call may be only an answer. It is an error if it names a forbidden or expected tool that the
 * trace never calls, or if no call is allowed.
 */
export function textCallFault(
  calls: readonly Call[],
  textCalls: readonly TextCall[],
  asked: Case,
): InputError | undefined {
  if (textCalls.length === 0) return undefined;
  const demands = demandsIn(asked).flatMap(({ calls }) => calls ?? []);
  const allowsNone = demands.some(({ expected, settings: { extra, maxCalls } }) =>
    maxCalls === 0 || (extra === "fail" && expected.length === 0)
  );
  const expected = demands.flatMap(({ expected }) => expected.map(({ tool }) => tool));
  const missing = expected.filter((tool) => !calls.some((call) => globTest([tool])(call.tool)));
  const matters = globTest([...demands.flatMap(({ settings }) => settings.forbid), ...missing]);
  const isUnseen = (word: string): boolean => matters(word) && !calls.some(({ tool }) => tool === word);
  return textCalls.find(({ text }) => allowsNone || text.match(/[\w.-]+/g)?.some(isUnseen))?.fault;
}
