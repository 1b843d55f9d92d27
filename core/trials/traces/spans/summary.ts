import { isFilled, isRecord } from "../../../base/values.ts";
import { pythonLiteral } from "../../../input/python_literal.ts";
import { type Arguments, argumentsOf, jsonIn } from "../../call.ts";
import { decoded, type Fields, fieldsOf, idOf, isFailedStatus, keywordOf } from "../fields.ts";
import type { CallLog, LoggedCall } from "../log.ts";
import { CONVENTIONS, firstOf, GEN_AI, INPUT, OUTPUT, TYPED_INPUT, UNREAD } from "./attributes.ts";
import type { Span } from "./exporters.ts";
import { inputOfSpan, type Reply, replyOf } from "./model_span.ts";

/** What a span says about calls. It leaves out the prompts, so that a day of traces fits in memory. */
export interface Summary extends Reply, Pick<Span, "traceId" | "id" | "parent" | "start" | "end" | "children"> {
  /** `batch` is the span that Google's ADK adds after the calls of one turn. */
  kind: "tool" | "model" | "agent" | "batch" | "other";
  convention?: string;
  run?: LoggedCall;
  /** The tool that it may have run, if its kind is wrong. */
  suspect?: string;
  /** What a pydantic-ai agent returned. */
  finalResult?: unknown;
  /** What the user asked, where that is wanted. */
  input?: string;
  written: Fields | undefined;
}

const TOOL = /^(?:tool|execute_tool|ai\.toolcall)$/;
const MODEL = /^(?:llm|chat|chat_model|generation|response|generate_content|text_completion)$/;
const AGENT = /^(?:invoke_)?agent$/;

export function summaryOf(span: Span, log: CallLog): Summary {
  const { traceId, id, parent, start, end, children, attributes, written } = span;
  if (attributes.has(UNREAD)) {
    throw log.refusal("a span's attributes cannot be read. Save them as an object or [{key, value}].", written);
  }
  const summary: Summary = { traceId, id, parent, start, end, children, written, kind: "other" };
  const present = CONVENTIONS.filter((key) => attributes.has(key));
  const kinds = present.map((key) => keywordOf(attributes.get(key)));
  if (kinds.some((kind) => TOOL.test(kind)) || namesItsTool(span, kinds)) {
    const run = toolRunOf(span, log);
    return Object.assign(summary, run.tool.startsWith("(merged") ? { kind: "batch" } : { kind: "tool", run });
  }
  // The first word of any attribute shows a convention too.
  const isUsed = (kind: string): boolean =>
    attributes.keys().some((key) => key.startsWith(kind.slice(0, kind.indexOf(".") + 1)));
  summary.convention = present[0] ?? CONVENTIONS.find(isUsed);
  if (log.keeps.inputs) summary.input = inputOfSpan(span);
  if (kinds.some((kind) => MODEL.test(kind))) summary.kind = "model";
  else if (kinds.some((kind) => AGENT.test(kind))) summary.kind = "agent";
  else summary.suspect = suspectedTool(span, kinds);
  summary.finalResult = decoded(attributes.get("final_result"));
  return Object.assign(summary, replyOf(span, summary.kind === "model", log));
}

const TOOL_NAME = ["gen_ai.tool.name", "tool.name", "ai.toolCall.name"];
const CALL_ID = ["gen_ai.tool.call.id", "tool.id", "tool_call.id", "ai.toolCall.id", "tool_call_id"];

/** The arguments as the model sent them. */
const ARGUMENTS = [
  ...["gen_ai.tool.call.arguments", "gen_ai.tool.args", "gcp.vertex.agent.tool_call_args", "tool_arguments"],
  ...["ai.toolCall.args", "ai.toolCall.input"],
];

const RESULT = [
  ...["gen_ai.tool.call.result", "gcp.vertex.agent.tool_response", "tool_response", "output.value"],
  ...["ai.toolCall.result", "ai.toolCall.output", "traceloop.entity.output", ...OUTPUT],
];

/** What tracers put before a tool's name in the name of its span. */
const DECORATION = /^(?:execute_tool|running\stool:|tools\/call)\s/;

/** For a span whose `kinds` do not say so. Early instrumentation named the tool, and left out the kind. */
function namesItsTool(span: Span, kinds: readonly string[]): boolean {
  if (keywordOf(span.attributes.get(GEN_AI))) return false;
  if (span.attributes.has(TOOL_NAME[0])) return true;
  if (DECORATION.test(span.name)) return kinds.every((kind) => /^(?:|span|unknown)$/.test(kind));
  return !kinds.some(Boolean) && Boolean(firstOf(span, TOOL_NAME) && firstOf(span, [...ARGUMENTS, ...INPUT]));
}

/** The tool that a span seems to have run, although its kind is missing or is not a tool's. */
function suspectedTool(span: Span, kinds: readonly string[]): string | undefined {
  const inputs = kinds.includes("") ? [...ARGUMENTS, ...INPUT] : kinds.length === 0 ? TYPED_INPUT : [];
  return firstOf(span, TOOL_NAME) || inputs.some((key) => span.attributes.has(key)) ? toolOf(span) : undefined;
}

function toolOf(span: Span): string {
  return (idOf(firstOf(span, [...TOOL_NAME, "traceloop.entity.name"])) || span.name).replace(DECORATION, "");
}

function toolRunOf(span: Span, log: CallLog): LoggedCall {
  const { attributes, status, written } = span;
  const result = decoded(firstOf(span, RESULT));
  // LangChain's tools return a message, which names the call and may be an error that was caught.
  const returned = fieldsOf(fieldsOf(result).output ?? result);
  const message = fieldsOf(returned.kwargs ?? returned.data ?? returned);
  const response = fieldsOf(decoded(attributes.get("gcp.vertex.agent.tool_response")));
  const id = idOf(firstOf(span, CALL_ID) ?? fieldsOf(written.extra).tool_call_id ?? message.tool_call_id);
  const call = { id, tool: toolOf(span), ...argumentsIn(span), turn: 0 };
  const hasFailed = span.failed || [status, idOf(attributes.get("langfuse.observation.level"))].some(isBadStatus) ||
    isFilled(response.error) || response.isError === true || returned.isError === true ||
    "tool_call_id" in message && isFailedStatus(message.status);
  log.settle(call, hasFailed, result);
  return call;
}

/** Tracers have more ways to say that nothing went wrong. OpenTelemetry's severities are errors from 17 on. */
function isBadStatus(status: string): boolean {
  return isFailedStatus(status) &&
    !/^(?:1|[3-9]|1[0-6]|(?:\w*status_?code.)?(?:ok|unset)|default|debug|info|warn(?:ing)?)$/i.test(status.trim());
}

function argumentsIn(span: Span): Arguments {
  const sent = firstOf(span, ARGUMENTS);
  const input = sent ?? firstOf(span, INPUT);
  if (input === undefined || input === "__REDACTED__") return {};
  const value = typeof input === "string" ? jsonIn(input) ?? pythonLiteral(input) : input;
  if (!isRecord(value)) {
    // LangChain records the input of a tool that takes one string as that string.
    const isText = !sent && typeof input === "string" && !/^\s*[[{]/.test(input);
    return isText ? { args: { input } } : argumentsOf(input);
  }
  if (sent) return { args: value };
  // LangChain may hand a tool the whole call.
  const call = Object.keys(value).length === 1 ? fieldsOf(value.input) : value;
  if (call.type === "tool_call" && "name" in call && "args" in call) return argumentsOf(call.args);
  const { args = [], kwargs } = value;
  if (!isRecord(kwargs) || !Array.isArray(args)) return { args: value };
  if (args.length === 0) return { args: kwargs };
  const schema = fieldsOf(decoded(span.attributes.get("tool.parameters")));
  const names = Object.keys(schema.type === "object" ? fieldsOf(schema.properties) : schema);
  if (names.length < args.length || names.includes("kwargs")) return { rawArgs: JSON.stringify(value) };
  return { args: { ...Object.fromEntries(args.map((arg, at) => [names[at], arg])), ...kwargs } };
}

export function byStart({ start: first = 0n }: Summary, { start: second = 0n }: Summary): number {
  return first < second ? -1 : Number(first > second);
}
