import { isFilled, isRecord } from "../../../base/values.ts";
import { decoded, type Fields, fieldsOf, idOf, keywordOf, membersIn, recordsOf } from "../fields.ts";
import type { CallLog } from "../log.ts";
import { AGENTS, type Convention, LANGFUSE, LANGSMITH, MLFLOW, OPEN_INFERENCE } from "./conventions.ts";
import { attributesOf, timeOf, traceIdOf } from "./values.ts";

/** A span, from whichever exporter. */
export interface Span {
  traceId: string;
  id: string;
  parent: string;
  name: string;
  /** In the exporter's unit. Nanoseconds since 1970 do not fit a double. */
  start: bigint | undefined;
  end: bigint | undefined;
  failed: boolean;
  status: string;
  attributes: Map<string, unknown>;
  written: Fields;
  /** The spans that it says are under it. */
  children?: string[];
}

/** How to know one tool's spans, and how to add what `commonSpanOf` does not find. */
interface Exporter {
  isSpan(item: Fields): boolean;
  complete?(span: Span, item: Fields): void;
}

/** The first that knows an item reads it. */
const EXPORTERS: Record<string, Exporter> = {
  langSmithRun: {
    isSpan: (item) => typeof item.run_type === "string" && ("name" in item || "inputs" in item),
    complete(span, { id, run_type, inputs, outputs, extra, child_run_ids }) {
      describe(span, LANGSMITH, run_type, inputs, outputs);
      span.attributes.set("tool_call_id", fieldsOf(extra).tool_call_id);
      if (!span.parent) span.traceId ||= traceIdOf(id);
      if (Array.isArray(child_run_ids)) span.children = child_run_ids.map(idOf);
    },
  },
  langfuseObservation: {
    isSpan: isObservation,
    complete: (span, { type, input, output }) => describe(span, LANGFUSE, type, input, output),
  },
  langfuseTrace: {
    isSpan: (item) =>
      "id" in item && !("observation" in item) &&
      ("htmlPath" in item || "html_path" in item || "bookmarked" in item || "public" in item && "timestamp" in item ||
        Array.isArray(item.observations) &&
          ("scores" in item || "timestamp" in item || recordsOf(item.observations).some(isObservation))),
    complete(span, { id, input, output, observations }) {
      Object.assign(span, { traceId: traceIdOf(id), id: `trace ${idOf(id)}`, name: "" });
      describe(span, LANGFUSE, "trace", input, output);
      // The list of traces gives only the ids of their observations.
      span.children = membersIn(observations).filter((id) => typeof id === "string");
    },
  },
  openAiAgents: {
    isSpan: (item) => isRecord(item.span_data) && "trace_id" in item,
    complete(span, { span_data }) {
      const { name, type, input, output, response } = fieldsOf(span_data);
      span.name = idOf(name);
      describe(span, AGENTS, keywordOf(type) === "function" ? "tool" : type, input, output ?? response);
    },
  },
  mlflow: {
    isSpan: (item) => MLFLOW.kind in fieldsOf(decoded(item.attributes)) && isOtelSpan(item),
    complete(span) {
      const { attributes } = span;
      // Every attribute is JSON text.
      for (const [key, value] of attributes) if (idOf(value).startsWith('"')) attributes.set(key, decoded(value));
      // Version 2 shows users an id that is not the span's own.
      span.traceId = traceIdOf(attributes.get("mlflow.traceRequestId") ?? span.traceId);
    },
  },
  phoenix: {
    isSpan: (item) =>
      "context.trace_id" in item || "context.span_id" in item ||
      "span_kind" in item && "span_id" in fieldsOf(item.context),
    complete({ attributes }, row) {
      // In a row of the spans dataframe, each attribute is a column.
      for (const [key, value] of attributesOf(row)) {
        if (key.startsWith("attributes.") && value !== null) attributes.set(key.slice("attributes.".length), value);
      }
      if (row.span_kind && row.span_kind !== "UNKNOWN") attributes.set(OPEN_INFERENCE.kind, row.span_kind);
    },
  },
  otel: { isSpan: isOtelSpan },
};

/** For exporters that have fields in place of attributes. Their `tags` are labels, and no attributes. */
function describe(span: Span, { kind: key }: Convention, kind: unknown, input: unknown, output: unknown): void {
  // Langfuse keeps the attributes of a span that came by OpenTelemetry.
  const kept = fieldsOf(decoded(fieldsOf(decoded(span.written.metadata)).attributes));
  span.attributes = attributesOf(kept).set(key, kind).set("own.input", input).set("own.output", output);
}

const OBSERVATION_TYPE = /^(?:span|generation|event|agent|tool|chain|retriever|evaluator|embedding|guardrail)$/;

function isObservation(item: Fields): boolean {
  return typeof item.type === "string" && (/^[A-Z]+$/.test(item.type) || OBSERVATION_TYPE.test(keywordOf(item.type))) &&
    "id" in item && !("attributes" in item) && ("traceId" in item || "trace_id" in item || "startTime" in item);
}

function isOtelSpan(item: Fields): boolean {
  const id = spanIdOf(item) ?? (item.attributes && item.traceId ? item.id : undefined);
  return id !== undefined && (item.name ?? item.operationName ?? item.attributes) !== undefined;
}

function spanIdOf(item: Fields): unknown {
  return item.spanId ?? item.spanID ?? item.span_id ?? item["context.span_id"] ?? fieldsOf(item.context).span_id;
}

/** The fields that every exporter has, under any of their names. */
function commonSpanOf(item: Fields): Span {
  const attributes = attributesOf(item.attributes ?? item.tags);
  const start = timeOf(
    item.startTimeUnixNano ?? item.start_time_unix_nano ?? item.start_time ?? item.startTime ?? item.started_at ??
      item.timestamp,
  );
  const end = timeOf(item.endTimeUnixNano ?? item.end_time_unix_nano ?? item.end_time ?? item.endTime ?? item.ended_at);
  const duration = timeOf(item.duration);
  const status = fieldsOf(item.status);
  const code = status.code ?? status.status_code ?? item.status_code ?? attributes.get("otel.status_code") ??
    item.status ?? item.level;
  return {
    traceId: traceIdOf(
      item.traceId ?? item.traceID ?? item.trace_id ?? item["context.trace_id"] ?? fieldsOf(item.context).trace_id,
    ),
    id: idOf(spanIdOf(item) ?? item.id),
    parent: idOf(
      item.parentSpanId ?? item.parent_span_id ?? item.parent_id ?? item.parentId ?? item.parent_run_id ??
        item.parentObservationId ?? item.parent_observation_id ?? fieldsOf(item.parent).span_id ??
        fieldsOf(item.parentSpanContext).spanId ?? recordsOf(item.references)[0]?.spanID,
    ),
    name: idOf(item.name ?? item.operationName),
    start,
    end: end ?? (start !== undefined && duration !== undefined ? start + duration : undefined),
    status: idOf(code),
    failed: /^2$|error$|^failed$/.test(keywordOf(idOf(code))) || isFilled(item.error) ||
      idOf(attributes.get("error")) === "true" || !!attributes.get("error.type"),
    attributes,
    written: item,
  };
}

function exporterOf(item: Fields): Exporter | undefined {
  for (const name in EXPORTERS) if (EXPORTERS[name].isSpan(item)) return EXPORTERS[name];
}

function spanOf(item: Fields): Span | undefined {
  const exporter = exporterOf(item);
  if (!exporter) return undefined;
  const span = commonSpanOf(item);
  exporter.complete?.(span, item);
  return span;
}

/** Where a span keeps those under it. */
const CHILD_KEYS = ["child_runs", "observations", "children"];

/** The lists that hold only spans. Any other is one of spans only when some member is a span. */
const SPAN_LIST_KEYS = ["resourceSpans", "scopeSpans", "scope_spans", "spans", "observations", "child_runs"];

/** Where exports keep their spans, at one level or another. */
const CONTAINER_KEYS = [
  ...["resource_spans", "batches", "data", "trace", "traces", "result", "runs", "instrumentationLibrarySpans"],
  ...SPAN_LIST_KEYS.filter((key) => key !== "child_runs"),
];

export function holdsSpans(item: Fields): boolean {
  return exporterOf(item) !== undefined ||
    CONTAINER_KEYS.some((key) => key in item && recordsOf(item[key]).some(holdsSpans));
}

/** What a file of spans may hold besides: other signals, an empty batch, or the header of an openai-agents trace. */
export function isBesideSpans(item: Fields): boolean {
  return "resourceSpans" in item || "resourceLogs" in item || "resourceMetrics" in item || item.object === "trace";
}

/** The spans in an item, at any depth. A span that was passed over might be a call, so one that is not known is refused. */
export function spansIn(item: Fields, log: CallLog, parent?: Span): Span[] {
  if (isRecord(item["context.trace_id"])) return rowsOf(item).flatMap((row) => spanOf(row) ?? []);
  const span = spanOf(item);
  if (span && parent) {
    span.traceId = parent.traceId;
    span.parent ||= parent.id;
  }
  const inner = (span ? CHILD_KEYS : CONTAINER_KEYS).filter((key) => key in item).flatMap((key) => {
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

/** The rows of a Phoenix dataframe that pandas wrote column by column, as it does by default. */
function rowsOf(frame: Fields): Fields[] {
  const columns = Object.entries(frame);
  const rows = new Set(columns.flatMap(([, column]) => Object.keys(fieldsOf(column))));
  return [...rows].map((row) => {
    const cells = columns.map(([name, column]) => [name, fieldsOf(column)[row]]);
    return { "context.span_id": row, ...Object.fromEntries(cells) };
  });
}

/** OTLP leaves out an empty list of spans, and keeps the resource or scope around it. */
function isEmptyGroup(member: unknown): boolean {
  if (!isRecord(member) || "name" in member || "attributes" in member) return false;
  const groupKeys = ["resource", "scope", "instrumentationLibrary", "scopeSpans", "scope_spans", "spans"];
  return !isFilled(member) || groupKeys.some((key) => key in member);
}

export function notASpan(at: Fields, log: CallLog): Error {
  const remedy = "Save each as a JSON object with its id, name and kind, or remove it.";
  return log.refusal(`not a span, unlike the others here. ${remedy}`, at);
}
