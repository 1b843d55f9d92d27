import { type Fields, recordsOf } from "../fields.ts";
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

export function holdsSpans(item: Fields): boolean {
  return EXPORTERS.some(({ isSpan }) => isSpan(item)) ||
    CONTAINER_KEYS.some((key) => item[key] !== undefined && recordsOf(item[key]).some(holdsSpans));
}

/** What a file of spans may hold besides: other signals, an empty batch, or the header of an openai-agents trace. */
export function isBesideSpans(item: Fields): boolean {
  return "resourceSpans" in item || "resourceLogs" in item || "resourceMetrics" in item || item.object === "trace";
}

export function spansIn(item: Fields, parent?: Span): Span[] {
  const rows = phoenixRows(item);
  if (rows) return rows.map(phoenix.spanOf);
  const span = EXPORTERS.find(({ isSpan }) => isSpan(item))?.spanOf(item);
  if (span && parent) {
    span.traceId = parent.traceId;
    span.parent ||= parent.id;
  }
  const inner = (span ? CHILD_KEYS : CONTAINER_KEYS).flatMap((key) => recordsOf(item[key]))
    .flatMap((child) => spansIn(child, span));
  return span ? [span, ...inner] : inner;
}
