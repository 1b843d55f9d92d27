import { InputError } from "../../../base/error.ts";
import { isFilled } from "../../../base/values.ts";
import type { Call } from "../../call.ts";
import { decoded, type Fields, fieldsOf, keywordOf, membersIn, recordsOf } from "../fields.ts";
import type { CallLog } from "../log.ts";
import { conversationFormat } from "../messages/conversation.ts";
import { textCallsIn } from "../text_calls.ts";
import { refuseSignsOfCalls } from "../unknown_calls.ts";
import { AGENTS, type Convention, CONVENTIONS, firstOf, GEN_AI, INPUT, LANGFUSE, OUTPUT } from "./conventions.ts";
import type { Span } from "./exporters.ts";
import { type CallRequest, describesReply, endedInCalls, replyOf } from "./model_span.ts";
import { namesItsTool, suspectedTool, type ToolRun, toolRunOf } from "./tool_run.ts";
import { UNREAD } from "./values.ts";

/** What a span says about calls. It leaves out the prompts, so that a day of traces fits in memory. */
export interface Summary extends Pick<Span, "traceId" | "id" | "parent" | "start" | "end" | "children"> {
  /** `batch` is the span that Google's ADK adds after the calls of one turn. */
  kind: "tool" | "model" | "agent" | "batch" | "other";
  convention?: Convention;
  run?: ToolRun;
  requests?: CallRequest[];
  textCalls?: string[];
  /** Whether it may hide calls: `alone` only if the trace has no tool spans, or `always`. */
  hidesCalls?: "alone" | "always";
  /** Whether it is a model's span that says nothing of the reply. */
  isSilent?: boolean;
  /** The tool that it may have run, if its kind is wrong. */
  suspect?: string;
  /** The calls in the input and output of a trace's top span. */
  conversation?: Call[];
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
  const present = CONVENTIONS.filter(({ kind }) => attributes.has(kind));
  const kinds = present.map(({ kind }) => keywordOf(attributes.get(kind)));
  const marking = present[kinds.findIndex((kind) => TOOL.test(kind))];
  const isUsed = ({ kind }: Convention): boolean =>
    attributes.keys().some((key) => key.startsWith(kind.slice(0, kind.indexOf(".") + 1)));
  summary.convention = marking ?? present[0] ?? CONVENTIONS.find(isUsed);
  if (marking || namesItsTool(span, kinds)) {
    const run = toolRunOf(span, log.keepsResults);
    summary.convention ??= GEN_AI;
    return Object.assign(summary, run.tool.startsWith("(merged") ? { kind: "batch" } : { kind: "tool", run });
  }
  if (kinds.some((kind) => MODEL.test(kind))) summary.kind = "model";
  else if (kinds.some((kind) => AGENT.test(kind))) summary.kind = "agent";
  else summary.suspect = suspectedTool(span, kinds);
  summary.finalResult = decoded(attributes.get("final_result"));
  const whole = present.find(({ keepsWholeReply }) => keepsWholeReply);
  const outputs = whole && decoded(firstOf(span, OUTPUT));
  addReply(summary, span, whole, summary.kind === "model" ? outputs : undefined, log);
  if (whole && !parent) {
    const inner = readInner([{ inputs: decoded(firstOf(span, INPUT)), outputs }], log);
    summary.conversation = inner?.calls ?? [];
    summary.textCalls = [...summary.textCalls ?? [], ...inner?.textCalls.map(({ text }) => text) ?? []];
    if (!inner) summary.hidesCalls ??= "alone";
  }
  return summary;
}

/** Sets the span's `requests`, or else `hidesCalls`. `reply` is the raw reply, if the convention `whole` keeps it. */
function addReply(summary: Summary, span: Span, whole: Convention | undefined, reply: unknown, log: CallLog): void {
  const { requests, textCalls } = replyOf(span);
  if (requests.length > 0) {
    summary.requests = requests;
    return;
  }
  const inner = readInner(messagesOf(reply), log);
  // Langfuse lists the names of a reply's calls, even in an export without outputs.
  const names = span.written.toolCallNames ?? span.written.tool_call_names;
  if (!inner) summary.hidesCalls = "alone";
  summary.requests = [
    inner?.calls.map((call, at) => ({ tool: call.tool, id: inner.ids[at], args: call })),
    membersIn(names || []).map((tool) => ({ tool, id: "", args: {} })),
  ].find(isFilled);
  if (summary.requests) return;
  summary.textCalls = [...textCalls, ...textCallsIn(reply)];
  if (endedInCalls(span)) summary.hidesCalls = "alone";
  if (summary.kind !== "model" || span.failed) return;
  if (!whole) {
    summary.isSilent = !describesReply(span);
    // An exporter's size limit may cut a reply before its calls.
    if (summary.isSilent && span.attributes.has("gen_ai.output.messages")) summary.hidesCalls = "alone";
  } else if (!isFilled(reply) && whole !== AGENTS) {
    // openai-agents keeps no reply from the Responses API, but has a span for every function that ran. Langfuse has
    // spans only for the functions that were decorated, so there only a reply shows every call.
    summary.hidesCalls ??= whole === LANGFUSE && !names ? "always" : "alone";
  }
}

/** LangChain wraps a reply in a list of lists. */
function messagesOf(reply: unknown): Fields[] {
  const { generations } = fieldsOf(reply);
  if (!Array.isArray(generations)) return recordsOf(Array.isArray(reply) ? membersIn(reply) : reply);
  return recordsOf(generations).flatMap(({ message }) => recordsOf(message));
}

/** Reads messages that lie inside a span. Gives nothing if they are refused, as other spans may show the calls. */
function readInner(items: Fields[], log: CallLog): CallLog | undefined {
  const inner = log.inner();
  // Finding a refusal's line would search the whole file.
  inner.refusal = (message) => new InputError(message);
  try {
    if (conversationFormat.recognises(items)) conversationFormat.read(items, inner);
    if (inner.calls.length === 0) refuseSignsOfCalls(items, inner);
    return inner;
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
  }
}

export function byStart({ start: first = 0n }: Summary, { start: second = 0n }: Summary): number {
  return first < second ? -1 : Number(first > second);
}
