import { InputError } from "../../../base/error.ts";
import { isFilled } from "../../../base/values.ts";
import type { Call } from "../../call.ts";
import { decoded, type Fields, fieldsOf, membersIn, recordsOf } from "../fields.ts";
import { CallLog } from "../log.ts";
import { conversationFormat } from "../messages/conversation.ts";
import { textCallsIn } from "../text_calls.ts";
import { refuseSignsOfCalls } from "../unknown_calls.ts";
import { type Convention, CONVENTIONS, firstOf, kindsOf } from "./conventions.ts";
import { type Span, TOOL_CALL_NAMES } from "./exporters.ts";
import { type CallRequest, describesReply, endedInCalls, replyOf } from "./model_span.ts";
import { suspectedTool, type ToolRun, toolRunOf } from "./tool_run.ts";
import { UNREAD } from "./values.ts";

/** What a span says about calls. It leaves out the prompts, so that a day of traces fits in memory. */
export interface Summary extends Pick<Span, "traceId" | "id" | "parent" | "start" | "end" | "children"> {
  /** `batch` is the span that Google's ADK adds after the calls of one turn. */
  kind: "tool" | "model" | "agent" | "batch" | "other";
  convention?: Convention;
  run?: ToolRun;
  requests?: CallRequest[];
  textCalls?: string[];
  /** Why the span may hide calls, which matters when no tool span shows them. */
  doubt?: string;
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

const MODEL = /^(?:llm|chat|chat_model|generation|response|generate_content|text_completion)$/;
const AGENT = /^(?:invoke_)?agent$/;

const UNRECORDED = "the model called tools, but no span records which. Trace the tools, or capture whole messages.";
export const NO_REPLY =
  "no tool was traced and a model's reply is missing, so calls may be too. Export inputs and outputs.";
export const NO_NAMES =
  "a model's reply is missing, so calls may be too. Export inputs and outputs, or at least toolCallNames.";

export function summaryOf(span: Span, log: CallLog): Summary {
  const { traceId, id, parent, start, end, children, attributes, written } = span;
  if (attributes.has(UNREAD)) {
    throw log.refusal(
      "a span's attributes cannot be read. Save them as an object, or a list of {key, value}.",
      written,
    );
  }
  const kinds = kindsOf(span);
  const present = [...kinds.keys()];
  const convention = present[0] ??
    CONVENTIONS.find(({ prefix }) => attributes.keys().some((key) => key.startsWith(prefix)));
  const summary: Summary = { traceId, id, parent, start, end, children, written, convention, kind: "other" };
  const run = toolRunOf(span, kinds, log.keepsResults);
  if (run) return Object.assign(summary, run.tool.startsWith("(merged") ? { kind: "batch" } : { kind: "tool", run });
  if (kinds.values().some((kind) => MODEL.test(kind))) summary.kind = "model";
  else if (kinds.values().some((kind) => AGENT.test(kind))) summary.kind = "agent";
  else summary.suspect = suspectedTool(span, kinds);
  summary.finalResult = decoded(attributes.get("final_result"));
  const whole = present.find(({ keepsWholeReply }) => keepsWholeReply);
  const outputs = decoded(firstOf(span, whole?.output));
  addReply(summary, span, whole, summary.kind === "model" ? outputs : undefined, log);
  if (whole && !parent) {
    const inner = readInner([{ inputs: decoded(firstOf(span, whole.arguments)), outputs }], log);
    summary.conversation = inner?.calls ?? [];
    summary.textCalls = [...summary.textCalls ?? [], ...inner?.textCalls.map(({ text }) => text) ?? []];
    if (!inner) summary.doubt ??= UNRECORDED;
  }
  return summary;
}

/** Adds the calls that a span asks for, or why it may hide some. `reply` is what the convention `whole` kept. */
function addReply(summary: Summary, span: Span, whole: Convention | undefined, reply: unknown, log: CallLog): void {
  const { attributes } = span;
  const { requests, textCalls } = replyOf(span);
  if (requests.length > 0) return void (summary.requests = requests);
  const inner = readInner(messagesOf(reply), log);
  const names = attributes.get(TOOL_CALL_NAMES);
  if (!inner) summary.doubt = UNRECORDED;
  summary.requests = [
    inner?.calls.map((call, at) => ({ tool: call.tool, id: inner.ids[at], args: call })),
    membersIn(names || []).map((tool) => ({ tool, id: "", args: {} })),
  ].find(isFilled);
  if (summary.requests) return;
  summary.textCalls = [...textCalls, ...textCallsIn(reply)];
  if (endedInCalls(span)) summary.doubt = UNRECORDED;
  if (summary.kind !== "model" || span.failed) return;
  if (!whole) {
    summary.isSilent = !describesReply(span);
    // An exporter's size limit may cut a reply before its calls.
    if (summary.isSilent && attributes.has("gen_ai.output.messages")) summary.doubt ??= NO_REPLY;
  } else if (!isFilled(reply) && whole.prefix !== "openai_agents.") {
    // openai-agents keeps no reply from the Responses API, but has a span for every function that ran. Langfuse has
    // spans only for the functions that were decorated, so there only a reply shows every call.
    summary.doubt ??= whole.prefix === "langfuse." && !names ? NO_NAMES : NO_REPLY;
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
