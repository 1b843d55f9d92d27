import { isRecord } from "../../../base/values.ts";
import { type Fields, membersIn, recordsOf } from "../fields.ts";
import type { CallLog } from "../log.ts";
import { langfuseObservation, langfuseTrace } from "./langfuse.ts";
import { langSmith } from "./langsmith.ts";
import { mlflow } from "./mlflow.ts";
import { openAiAgents } from "./openai_agents.ts";
import { otel } from "./otel.ts";
import { phoenix, phoenixRows } from "./phoenix.ts";
import type { Exporter, Span } from "./span.ts";

/** The first that knows an item reads it. */
const EXPORTERS: readonly Exporter[] = [
  langSmith,
  langfuseObservation,
  langfuseTrace,
  openAiAgents,
  mlflow,
  phoenix,
  otel,
];

/** Where a span keeps those under it. */
const CHILD_KEYS = ["child_runs", "observations", "children"];

/** Where exports keep their spans, at one level or another. */
const CONTAINER_KEYS = [
  ...["resourceSpans", "resource_spans", "batches", "data", "trace", "traces", "result", "runs"],
  ...["scopeSpans", "scope_spans", "instrumentationLibrarySpans", "spans", "observations"],
];

/** The lists that hold nothing else. Any other is one of spans only when some member is a span. */
const SPAN_LIST_KEYS = ["child_runs", "observations", "spans", "scopeSpans", "scope_spans", "resourceSpans"];

const GROUP_KEYS = ["resource", "scope", "instrumentationLibrary", "scopeSpans", "scope_spans", "spans"];

export function holdsSpans(item: Fields): boolean {
  return EXPORTERS.some(({ isSpan }) => isSpan(item)) ||
    CONTAINER_KEYS.some((key) => item[key] !== undefined && recordsOf(item[key]).some(holdsSpans));
}

/** What a file of spans may hold besides: other signals, an empty batch, or the header of an openai-agents trace. */
export function isBesideSpans(item: Fields): boolean {
  return "resourceSpans" in item || "resourceLogs" in item || "resourceMetrics" in item || item.object === "trace";
}

/** The spans in an item, at any depth. A span that was passed over might be a call, so one that is not known is refused. */
export function spansIn(item: Fields, log: CallLog, parent?: Span): Span[] {
  const rows = phoenixRows(item);
  if (rows) return rows.map(phoenix.spanOf);
  const span = EXPORTERS.find(({ isSpan }) => isSpan(item))?.spanOf(item);
  if (span && parent) {
    span.traceId = parent.traceId;
    span.parent ||= parent.id;
  }
  const inner = (span ? CHILD_KEYS : CONTAINER_KEYS).flatMap((key) => {
    if (item[key] === undefined) return [];
    // A span may give only the ids of those under it.
    const members = membersIn(item[key]).filter((member) => !span?.children || typeof member !== "string");
    const found = members.map((member) => isRecord(member) ? spansIn(member, log, span) : []);
    const unread = members.find((member, at) => found[at].length === 0 && !isEmptyGroup(member));
    if (unread !== undefined && (SPAN_LIST_KEYS.includes(key) || found.some((spans) => spans.length > 0))) {
      throw notASpan(isRecord(unread) ? unread : item, log);
    }
    return found.flat();
  });
  return span ? [span, ...inner] : inner;
}

/** OTLP leaves out an empty list of spans, and keeps the resource or scope around it. */
function isEmptyGroup(member: unknown): boolean {
  if (!isRecord(member) || "name" in member || "attributes" in member) return false;
  return Object.keys(member).length === 0 || GROUP_KEYS.some((key) => key in member);
}

export function notASpan(at: Fields, log: CallLog): Error {
  log.at = at;
  return log.refusal(
    "not a span, unlike the others here. Save each as a JSON object with its id, name and kind, or remove it.",
  );
}
