import { InputError } from "../../../base/error.ts";
import { isFilled, isRecord } from "../../../base/values.ts";
import { unlessRefused } from "../../../input/parsed.ts";
import { argumentsOf } from "../../call.ts";
import { decoded, type Fields, fieldsOf, idOf, keywordOf, membersIn, objectsIn, recordsOf } from "../fields.ts";
import type { CallLog, LoggedCall } from "../log.ts";
import { isKnown, readConversation } from "../messages/conversation.ts";
import { userTexts } from "../messages/message.ts";
import { refuseSignsOfCalls, textCallsIn } from "../unknown_calls.ts";
import { AGENTS, firstOf, INPUT, KEEP_REPLIES, LANGFUSE, OUTPUT } from "./attributes.ts";
import type { Span } from "./exporters.ts";

/** A call as a model span records it: asked for, and perhaps never run. */
interface CallRequest extends LoggedCall {
  /** The provider runs it, so no tool span follows. */
  isProviderRun?: boolean;
}

/** What a span that is not a tool's says of the model's reply. */
export interface Reply {
  requests?: CallRequest[];
  /** The calls in the input and output of a trace's top span. */
  conversation?: CallRequest[];
  textCalls?: string[];
  /**
   * When it may hide calls: `always`; `alone`, with no tool spans; `silent`, if other spans do record replies; or
   * `unnamed`, if no span names a call, as the tracer may not know this SDK's.
   */
  doubt?: "always" | "alone" | "silent" | "unnamed";
}

export function replyOf(span: Span, isModel: boolean, log: CallLog): Reply {
  const whole = KEEP_REPLIES.find((key) => span.attributes.has(key));
  const outputs = whole && decoded(firstOf(span, OUTPUT));
  const raw = isModel ? outputs : undefined;
  const flat = flatMessages(span, FLAT_OUTPUT);
  const messages = objectsIn(span.attributes.get("gen_ai.output.messages"));
  const listed = listedRequests(span, messages, flat);
  const found = listed.length > 0 ? listed : readInner(messagesOf(raw), log)?.calls;
  // Langfuse lists the names of a reply's calls, even in an export without outputs.
  const names = span.written.toolCallNames ?? span.written.tool_call_names;
  const named = membersIn(names || []).map((tool) => ({ id: "", tool: idOf(tool), turn: 0 }));
  const reply: Reply = { requests: [found, named].find(isFilled), doubt: found ? undefined : "alone" };
  if (!reply.requests) {
    reply.textCalls = textCallsIn([messages, flat, span.attributes.get("ai.response.text"), raw]);
    if (endedInCalls(span)) reply.doubt = "alone";
    // openai-agents keeps no reply from the Responses API, but has a span for every function that ran. Langfuse has
    // spans only for the functions that were decorated, so there only a reply shows every call.
    if (isModel && !span.failed && !isFilled(raw) && whole !== AGENTS) {
      if (whole === LANGFUSE) reply.doubt ??= names ? "unnamed" : "always";
      reply.doubt ??= whole ? "alone" : doubtOf(span);
    }
  }
  if (whole && !span.parent) {
    const inner = readInner([{ inputs: decoded(firstOf(span, INPUT)), outputs }], log);
    reply.conversation = inner?.calls ?? [];
    reply.textCalls = [...reply.textCalls ?? [], ...inner?.textCalls.map(({ text }) => text) ?? []];
    if (!inner) reply.doubt ??= "alone";
  }
  return reply;
}

/** LangChain wraps a reply in a list of lists. */
function messagesOf(reply: unknown): Fields[] {
  const { generations } = fieldsOf(reply);
  if (!Array.isArray(generations)) return objectsIn(reply);
  return recordsOf(generations).flatMap(({ message }) => recordsOf(message));
}

/** Reads messages that lie inside a span. Gives nothing if they are refused, as other spans may show the calls. */
function readInner(items: Fields[], log: CallLog): CallLog | undefined {
  const inner = log.inner();
  // Finding a refusal's line would search the whole file.
  inner.refusal = (message) => new InputError(message);
  return unlessRefused(() => {
    if (items.some(isKnown)) readConversation(items, inner);
    if (inner.calls.length === 0) refuseSignsOfCalls(items, inner);
    return inner;
  });
}

const FLAT_INPUT = /^(?:llm\.input_messages|gen_ai\.prompt\.)/;
const FLAT_OUTPUT = /^(?:llm\.output_messages|gen_ai\.completion\.)/;
const FLAT_FIELD =
  /^\w+\.\w+\.(\d+)\.(?:message\.)?(?:tool_calls\.(\d+)\.(?:tool_call\.)?(?:function\.)?(id|name|arguments)|(role)|content|contents\.\d+\.message_content\.text)$/;

/**
 * OpenInference and older GenAI instrumentation give each field of each message an attribute of its own, which Phoenix
 * may nest again. This puts the messages together.
 */
function flatMessages({ attributes }: Span, list: RegExp): Fields[] {
  const messages: Record<string, { role?: unknown; texts: Fields; calls: Record<string, Fields> }> = {};
  const add = (key: string, value: unknown): void => {
    const [isField, at, call, field, role] = FLAT_FIELD.exec(key) ?? [];
    if (!isField) {
      const nested = decoded(value);
      if (typeof nested !== "object" || nested === null) return;
      return Object.entries(nested).forEach(([step, inner]) => add(`${key}.${step}`, inner));
    }
    const message = messages[at] ??= { texts: {}, calls: {} };
    if (call) (message.calls[call] ??= {})[field] = value;
    else if (role) message.role = value;
    else message.texts[key] = value;
  };
  for (const [key, value] of attributes) if (list.test(key)) add(key, value);
  return Object.values(messages)
    .map(({ role, texts, calls }) => ({
      role: idOf(role),
      content: Object.values(texts),
      calls: Object.values(calls),
    }));
}

/** The calls in the attributes that describe a reply. */
function listedRequests({ attributes }: Span, messages: Fields[], flat: Fields[]): CallRequest[] {
  const calls = [
    messages.flatMap(({ parts }) => objectsIn(parts)).filter(({ type }) =>
      /^(?:server_)?tool_call$/.test(keywordOf(type))
    ),
    flat.flatMap(({ calls }) => recordsOf(calls)),
    objectsIn(attributes.get("ai.response.toolCalls")),
  ].find(isFilled) ?? [];
  return calls.map((call) => {
    const input = call.arguments ?? call.input ?? call.args;
    return {
      tool: idOf(call.name ?? call.toolName),
      id: idOf(call.id ?? call.toolCallId),
      ...input ? argumentsOf(input) : {},
      turn: 0,
      isProviderRun: call.type === "server_tool_call" || call.providerExecuted === true,
    };
  });
}

const REPLY = /^(?:gen_ai\.output\.messages|ai\.response\.toolCalls|llm\.output_messages)$/;
const CALL_IN_REPLY =
  /type\\*["']: ?\\*["'](?:server_)?tool_call\\*["']|["']toolCallId\b|["']tool_call\.function\.name/;
const FINISH_REASON = /^(?:gen_ai|llm|ai)\..*finish_?reasons?$/i;
const REPLY_FIELD = /^(?:llm\.output_messages|output\.value$|gen_ai\.completion|ai\.response\.(?:text|toolCalls)$)/;

/** There is none if a model span has its reply whole, or at least says how the reply ended. */
function doubtOf({ attributes }: Span): Reply["doubt"] {
  const messages = attributes.get("gen_ai.output.messages");
  const isDescribed = typeof decoded(messages ?? "") === "object" ||
    attributes.entries().some(([key, value]) => isFilled(value) && (FINISH_REASON.test(key) || REPLY_FIELD.test(key)));
  // An exporter's size limit may cut a reply before its calls.
  return isDescribed ? undefined : messages === undefined ? "silent" : "alone";
}

/** Whether a model span says that its reply called tools, if only in a reply that an exporter's size limit cut. */
function endedInCalls({ attributes }: Span): boolean {
  return attributes.entries().some(([key, value]) => {
    const sign = REPLY.test(key) ? CALL_IN_REPLY : FINISH_REASON.test(key) ? /tool|function/i : undefined;
    return sign?.test(JSON.stringify(value) ?? "");
  });
}

const PROMPT = ["gen_ai.input.messages", "ai.prompt.messages", "ai.prompt", "gcp.vertex.agent.llm_request", ...INPUT];

/** What the user asked, by this span's input. Any messages before the last are those of earlier traces. */
export function inputOfSpan(span: Span): string | undefined {
  const inputs = PROMPT.map((key) => decoded(span.attributes.get(key)));
  const asked = [flatMessages(span, FLAT_INPUT), ...inputs].map(userTexts).find(isFilled);
  return asked?.at(-1) ?? (span.parent ? undefined : inputs.map(loneText).find(Boolean));
}

/** The argument of an agent's function that takes one text and nothing else. */
function loneText(input: unknown): string | undefined {
  if (typeof input === "string") return /^\s*[[{]/.test(input) ? undefined : input;
  const { args, kwargs } = fieldsOf(input);
  const isWrapped = Array.isArray(args) && isRecord(kwargs);
  const values = isWrapped ? [...args, ...Object.values(kwargs)] : Object.values(fieldsOf(input));
  return values.length === 1 && typeof values[0] === "string" ? values[0] : undefined;
}
