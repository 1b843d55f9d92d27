import { isFilled, isRecord } from "../../../base/values.ts";
import { type Arguments, argumentsOf } from "../../call.ts";
import { decoded, type Fields, fieldsOf, idOf, keywordOf, membersIn, recordsOf } from "../fields.ts";
import { textCallsIn } from "../text_calls.ts";
import { userTexts } from "../user_messages.ts";
import { INPUT } from "./conventions.ts";
import type { Span } from "./exporters.ts";

/** A call as a model span records it: asked for, and perhaps never run. */
export interface CallRequest {
  tool: unknown;
  id: string;
  args: Arguments;
  /** The provider runs it, so no tool span follows. */
  isProviderRun?: boolean;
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
  return Object.values(messages).map(({ role, texts, calls }) => {
    return { role: idOf(role), content: Object.values(texts), calls: Object.values(calls) };
  });
}

/** The calls in the attributes that describe a model's reply. If it has none, the texts that look like one. */
export function replyOf(span: Span): { requests: CallRequest[]; textCalls: string[] } {
  const { attributes } = span;
  const listed = (value: unknown): Fields[] => recordsOf(membersIn(value));
  const messages = listed(attributes.get("gen_ai.output.messages"));
  const flat = flatMessages(span, FLAT_OUTPUT);
  const calls = [
    messages.flatMap(({ parts }) => listed(parts)).filter(({ type }) =>
      /^(?:server_)?tool_call$/.test(keywordOf(type))
    ),
    flat.flatMap(({ calls }) => recordsOf(calls)),
    listed(attributes.get("ai.response.toolCalls")),
  ].find(isFilled) ?? [];
  const requests = calls.map((call) => {
    const input = call.arguments ?? call.input ?? call.args;
    return {
      tool: call.name ?? call.toolName,
      id: idOf(call.id ?? call.toolCallId),
      args: input ? argumentsOf(input) : {},
      isProviderRun: call.type === "server_tool_call" || call.providerExecuted === true,
    };
  });
  const said = requests.length > 0 ? [] : [messages, flat, attributes.get("ai.response.text")];
  return { requests, textCalls: textCallsIn(said) };
}

const REPLY = /^(?:gen_ai\.output\.messages|ai\.response\.toolCalls|llm\.output_messages)$/;
const CALL_IN_REPLY =
  /type\\*["']: ?\\*["'](?:server_)?tool_call\\*["']|["']toolCallId\b|["']tool_call\.function\.name/;
const FINISH_REASON = /^(?:gen_ai|llm|ai)\..*finish_?reasons?$/i;
const REPLY_FIELD = /^(?:llm\.output_messages|output\.value$|gen_ai\.completion|ai\.response\.(?:text|toolCalls)$)/;

/** Whether a model span has its reply whole, or at least says how the reply ended. */
export function describesReply({ attributes }: Span): boolean {
  return typeof decoded(attributes.get("gen_ai.output.messages") ?? "") === "object" ||
    attributes.entries().some(([key, value]) => isFilled(value) && (FINISH_REASON.test(key) || REPLY_FIELD.test(key)));
}

/** Whether a model span says that its reply called tools, if only in a reply that an exporter's size limit cut. */
export function endedInCalls({ attributes }: Span): boolean {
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
