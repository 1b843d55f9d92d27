import { isFilled } from "../../../base/values.ts";
import { type Arguments, argumentsOf } from "../../call.ts";
import { decoded, type Fields, fieldsOf, idOf, keywordOf, membersIn, recordsOf } from "../fields.ts";
import { holdsTextCall } from "../text_calls.ts";
import type { Span } from "./span.ts";

/** A call as a model span records it: asked for, and perhaps never run. */
export interface Request {
  tool: unknown;
  id: string;
  args: Arguments;
  /** The provider runs it, so no tool span follows. */
  isProviderRun: boolean;
}

/** OpenInference and older GenAI instrumentation give each field of each call an attribute of its own. */
const FLAT_FIELD =
  /^((?:llm\.output_messages\.\d+\.message|gen_ai\.completion\.\d+)\.tool_calls\.(\d+))\.(?:tool_call\.)?(?:function\.)?(\w+)$/;

/** The calls in a model's reply. */
export function requestsOf({ attributes }: Span): Request[] {
  const listed = (key: string): Fields[] => recordsOf(membersIn(attributes.get(key)));
  const flat = new Map<string, Fields>();
  for (const [key, value] of attributes) {
    if (!key.includes(".tool_calls.")) continue;
    const [, call, position, field] = FLAT_FIELD.exec(key) ?? [];
    if (call) flat.set(call, { ...flat.get(call), position: Number(position), [field]: value });
  }
  const sources = [
    listed("gen_ai.output.messages").flatMap(({ parts }) => recordsOf(membersIn(parts)))
      .filter(({ type }) => /^(?:server_)?tool_call$/.test(keywordOf(type))),
    [...flat.values()].sort((a, b) => Number(a.position) - Number(b.position)),
    listed("llm.output_messages").flatMap(({ message }) => recordsOf(fieldsOf(message).tool_calls))
      .map(({ tool_call }) => ({ ...fieldsOf(tool_call), ...fieldsOf(fieldsOf(tool_call).function) })),
    listed("ai.response.toolCalls"),
  ];
  return (sources.find((calls) => calls.length > 0) ?? []).map((call: Fields) => {
    const input = call.arguments ?? call.input ?? call.args;
    return {
      tool: call.name ?? call.toolName,
      id: idOf(call.id ?? call.toolCallId),
      args: input ? argumentsOf(input) : {},
      isProviderRun: call.type === "server_tool_call" || call.providerExecuted === true,
    };
  });
}

const REPLY_TEXT =
  /^(?:llm\.output_messages(?:$|\..*(?:content|text)$)|gen_ai\.(?:output\.messages|completion\.\d+\.content)$|ai\.response\.text$)/;

/** Whether a model span's reply has a call written into its text. */
export function repliesWithTextCall({ attributes }: Span, wholeReply: unknown): boolean {
  const holds = (value: unknown): boolean =>
    typeof value === "object" && value !== null ? Object.values(value).some(holds) : holdsTextCall(value);
  return holds(wholeReply) ||
    attributes.entries().some(([key, value]) => REPLY_TEXT.test(key) && holds(decoded(value)));
}

const REPLIES = ["gen_ai.output.messages", "ai.response.toolCalls", "llm.output_messages"];
const CALL_IN_REPLY =
  /type\\*["']: ?\\*["'](?:server_)?tool_call\\*["']|["']toolCallId\b|["']tool_call\.function\.name/;
const FINISH_REASONS = [
  "gen_ai.response.finish_reasons",
  "gen_ai.completion.0.finish_reason",
  "llm.finish_reason",
  "ai.response.finishReason",
];

const REPLY_FIELD = /^(?:llm\.output_messages|output\.value$|gen_ai\.completion|ai\.response\.(?:text|toolCalls)$)/;

/** Whether a model span has its reply whole, or at least says how the reply ended. */
export function describesReply({ attributes }: Span): boolean {
  return typeof decoded(attributes.get("gen_ai.output.messages") ?? "") === "object" ||
    attributes.entries().some(([key, value]) =>
      isFilled(value) && (FINISH_REASONS.includes(key) || REPLY_FIELD.test(key))
    );
}

/** Whether a model span says that its reply called tools, if only in a reply that an exporter's size limit cut. */
export function endedInCalls({ attributes }: Span): boolean {
  const matches = (key: string, pattern: RegExp): boolean => pattern.test(JSON.stringify(attributes.get(key)) ?? "");
  return REPLIES.some((key) => matches(key, CALL_IN_REPLY)) ||
    FINISH_REASONS.some((key) => matches(key, /tool|function/i));
}

/** Langfuse lists the names of a reply's calls, even in an export without outputs. */
export const TOOL_CALL_NAMES = "langfuse.observation.toolCallNames";

export function namedRequests({ attributes }: Span): Request[] {
  return membersIn(attributes.get(TOOL_CALL_NAMES) || []).map((tool) => ({
    tool,
    id: "",
    args: {},
    isProviderRun: false,
  }));
}
