import { decoded, type Fields, keywordOf } from "../fields.ts";
import type { CallLog, LoggedCall } from "../log.ts";
import { CONVENTIONS, UNREAD } from "./attributes.ts";
import type { Span } from "./exporters.ts";
import { inputOfSpan, type Reply, replyOf } from "./model_span.ts";
import { namesItsTool, suspectedTool, toolRunOf } from "./tool_run.ts";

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

export function byStart({ start: first = 0n }: Summary, { start: second = 0n }: Summary): number {
  return first < second ? -1 : Number(first > second);
}
