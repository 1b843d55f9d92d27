import { InputError } from "../../../base/error.ts";
import { isFilled } from "../../../base/values.ts";
import type { Call } from "../../call.ts";
import { conversationFormat } from "../conversation.ts";
import { decoded, type Fields, fieldsOf, membersIn, recordsOf } from "../fields.ts";
import type { CallLog } from "../log.ts";
import { TEXT_CALL_FAULT } from "../text_calls.ts";
import { refuseSignsOfCalls } from "../unknown_calls.ts";
import { type Convention, CONVENTIONS, kindIn } from "./conventions.ts";
import {
  describesReply,
  endedInCalls,
  namedRequests,
  repliesWithTextCall,
  type Request,
  requestsOf,
  TOOL_CALL_NAMES,
} from "./requests.ts";
import type { Span } from "./span.ts";
import { suspectedTool, type ToolRun, toolRunOf } from "./tool_run.ts";
import { UNREAD } from "./values.ts";

/** What a span says about calls. It leaves out the prompts, so that a day of traces fits in memory. */
export interface Summary extends Pick<Span, "traceId" | "id" | "parent" | "start" | "end" | "children"> {
  /** `batch` is the span that Google's ADK adds after the calls of one turn. */
  kind: "tool" | "model" | "agent" | "batch" | "other";
  convention: Convention | undefined;
  run: ToolRun | undefined;
  requests: readonly Request[];
  /** Why the span may hide calls, which matters when no tool span shows them. */
  doubt: string | undefined;
  /** Whether it is a model's span that says nothing of the reply. */
  isSilent: boolean;
  /** The tool that it may have run, if its kind is wrong. */
  suspect: string | undefined;
  /** The calls in the input and output of a trace's top span. */
  conversation: readonly Call[] | undefined;
  /** What a pydantic-ai agent returned. */
  finalResult: unknown;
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
const NO_REQUESTS: readonly Request[] = [];

export function summaryOf(span: Span, log: CallLog): Summary {
  const { traceId, id, parent, start, end, children, attributes, written } = span;
  if (attributes.has(UNREAD)) {
    log.at = written;
    throw log.refusal("a span's attributes cannot be read. Save them as an object, or a list of {key, value}.");
  }
  const present = CONVENTIONS.filter(({ marker: [key] }) => attributes.has(key));
  const run = toolRunOf(span, log.keepsResults);
  const kind = kindOf(run, present.map((convention) => kindIn(span, convention)));
  const whole = present.find(({ keepsWholeReply }) => keepsWholeReply);
  const valueOf = (keys: readonly string[] = []): unknown =>
    decoded(keys.map((key) => attributes.get(key)).find(Boolean));
  const reply = kind === "model" ? valueOf(whole?.output) : undefined;

  let requests = requestsOf(span);
  let doubt: string | undefined;
  if (requests.length === 0 && !run) {
    const read = reply === undefined ? undefined : readInner(messagesOf(reply), log);
    requests = read?.requests.length ? read.requests : namedRequests(span);
    if (requests.length === 0 && repliesWithTextCall(span, reply)) doubt = TEXT_CALL_FAULT;
    else if (read?.isRefused || requests.length === 0 && endedInCalls(span)) doubt = UNRECORDED;
  }
  // openai-agents keeps no reply from the Responses API, but has a span for every function that ran.
  const lacksReply = kind === "model" && whole && whole.prefix !== "openai_agents." && !isFilled(reply);
  if (lacksReply && requests.length === 0 && !span.failed) doubt ??= NO_REPLY;
  // Langfuse has spans only for the functions that were decorated, so only a reply shows every call.
  if (doubt === NO_REPLY && whole?.prefix === "langfuse." && !attributes.get(TOOL_CALL_NAMES)) doubt = NO_NAMES;
  const isSilent = kind === "model" && !whole && requests.length === 0 && !span.failed && !describesReply(span);
  // An exporter's size limit may cut a reply before its calls.
  if (isSilent && attributes.has("gen_ai.output.messages")) doubt ??= NO_REPLY;
  let conversation: Call[] | undefined;
  if (whole && !parent && !run) {
    const held = span.conversation ?? { inputs: valueOf(whole.arguments), outputs: valueOf(whole.output) };
    const read = readInner([held], log);
    conversation = read.calls;
    if (read.isRefused) doubt ??= UNRECORDED;
  }
  return {
    traceId,
    id,
    parent,
    start,
    end,
    children,
    kind,
    convention: present[0] ?? CONVENTIONS.find(({ prefix }) => attributes.keys().some((key) => key.startsWith(prefix))),
    run: kind === "tool" ? run : undefined,
    requests: requests.length > 0 ? requests : NO_REQUESTS,
    doubt,
    isSilent,
    suspect: kind === "other" ? suspectedTool(span) : undefined,
    conversation,
    finalResult: decoded(attributes.get("final_result")),
    written,
  };
}

function kindOf(run: ToolRun | undefined, kinds: readonly string[]): Summary["kind"] {
  if (run) return run.tool.startsWith("(merged") ? "batch" : "tool";
  if (kinds.some((kind) => MODEL.test(kind))) return "model";
  return kinds.some((kind) => AGENT.test(kind)) ? "agent" : "other";
}

/** LangChain wraps a reply in a list of lists. */
function messagesOf(reply: unknown): Fields[] {
  const { generations } = fieldsOf(reply);
  if (!Array.isArray(generations)) return recordsOf(Array.isArray(reply) ? membersIn(reply) : reply);
  return recordsOf(generations).flatMap(({ message }) => recordsOf(message));
}

/** Reads messages that lie inside a span. What cannot be read is only a doubt, as other spans may show the calls. */
function readInner(items: Fields[], log: CallLog): { calls: Call[]; requests: Request[]; isRefused: boolean } {
  const inner = log.inner();
  const requests: Request[] = [];
  inner.onCall = ({ tool, args, rawArgs }, id) =>
    requests.push({ tool, id, args: { args, rawArgs }, isProviderRun: false });
  // Finding a refusal's line would search the whole file.
  inner.refusal = (message) => new InputError(message);
  try {
    if (conversationFormat.recognises(items)) conversationFormat.read(items, inner);
    if (inner.calls.length === 0) refuseSignsOfCalls(items, inner);
    return { calls: inner.calls, requests, isRefused: false };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return { calls: [], requests, isRefused: true };
  }
}
