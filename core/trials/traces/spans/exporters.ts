import { isFilled, isLongInteger, isRecord } from "../../../base/values.ts";
import { decoded, type Fields, fieldsOf, idOf, keywordOf, membersIn, recordsOf } from "../fields.ts";
import type { CallLog } from "../log.ts";
import { AGENTS, attributesOf, LANGFUSE, LANGSMITH, MLFLOW, OPEN_INFERENCE } from "./attributes.ts";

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

/** Some exporters have a kind, an input and an output in place of attributes. Their `tags` are only labels. */
type Described = Partial<Span> & { convention: string; type: unknown; input: unknown; output: unknown };

function describedBy(item: Fields): Described | undefined {
  const { id, type, input, output } = item;
  if (typeof item.run_type === "string" && ("name" in item || "inputs" in item)) {
    const children = Array.isArray(item.child_run_ids) ? item.child_run_ids.map(idOf) : undefined;
    return { convention: LANGSMITH, type: item.run_type, input: item.inputs, output: item.outputs, children };
  }
  if (isObservation(item)) return { convention: LANGFUSE, type, input, output };
  if (isLangfuseTrace(item)) {
    // The list of traces gives only the ids of their observations.
    const children = membersIn(item.observations).filter((id) => typeof id === "string");
    const own = { traceId: traceIdOf(id), id: `trace ${idOf(id)}`, name: "", children };
    return { convention: LANGFUSE, type: "trace", input, output, ...own };
  }
  if (isRecord(item.span_data) && "trace_id" in item) {
    const { name, type, input, output, response } = item.span_data;
    const kind = keywordOf(type) === "function" ? "tool" : type;
    return { convention: AGENTS, type: kind, input, output: output ?? response, name: idOf(name) };
  }
}

function isLangfuseTrace(item: Fields): boolean {
  if (!("id" in item) || "observation" in item) return false;
  if ("htmlPath" in item || "html_path" in item || "bookmarked" in item) return true;
  if (!Array.isArray(item.observations)) return "public" in item && "timestamp" in item;
  return "scores" in item || "timestamp" in item || recordsOf(item.observations).some(isObservation);
}

const OBSERVATION_TYPE = /^(?:span|generation|event|agent|tool|chain|retriever|evaluator|embedding|guardrail)$/;

function isObservation(item: Fields): boolean {
  return typeof item.type === "string" && (/^[A-Z]+$/.test(item.type) || OBSERVATION_TYPE.test(keywordOf(item.type))) &&
    "id" in item && !("attributes" in item) && ("traceId" in item || "trace_id" in item || "startTime" in item);
}

function isPhoenixSpan(item: Fields): boolean {
  return "context.trace_id" in item || "context.span_id" in item ||
    "span_kind" in item && "span_id" in fieldsOf(item.context);
}

function isSpan(item: Fields): boolean {
  const id = spanIdOf(item) ?? (item.attributes && item.traceId ? item.id : undefined);
  const isOtelSpan = id !== undefined && (item.name ?? item.operationName ?? item.attributes) !== undefined;
  return isOtelSpan || isPhoenixSpan(item) || describedBy(item) !== undefined;
}

function spanIdOf(item: Fields): unknown {
  return item.spanId ?? item.spanID ?? item.span_id ?? item["context.span_id"] ?? fieldsOf(item.context).span_id;
}

/** Reads each field under any exporter's name for it. */
function spanOf(item: Fields): Span {
  const described = describedBy(item);
  const attributes = attributesIn(item, described);
  const start = timeOf(
    item.startTimeUnixNano ?? item.start_time_unix_nano ?? item.start_time ?? item.startTime ?? item.started_at ??
      item.timestamp,
  );
  const end = timeOf(item.endTimeUnixNano ?? item.end_time_unix_nano ?? item.end_time ?? item.endTime ?? item.ended_at);
  const duration = timeOf(item.duration);
  const status = fieldsOf(item.status);
  const code = status.code ?? status.status_code ?? item.status_code ?? attributes.get("otel.status_code") ??
    item.status ?? item.level;
  const span: Span = {
    traceId: traceIdOf(
      // MLflow 2 shows users an id that is not the span's own.
      attributes.get("mlflow.traceRequestId") ?? item.traceId ?? item.traceID ?? item.trace_id ??
        item["context.trace_id"] ?? fieldsOf(item.context).trace_id,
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
    ...described,
  };
  if (described?.convention === LANGSMITH && !span.parent) span.traceId ||= traceIdOf(item.id);
  return span;
}

function attributesIn(item: Fields, described: Described | undefined): Map<string, unknown> {
  if (described) {
    const { convention, type, input, output } = described;
    // Langfuse keeps the attributes of a span that came by OpenTelemetry.
    const kept = fieldsOf(decoded(fieldsOf(decoded(item.metadata)).attributes));
    return attributesOf(kept).set(convention, type).set("own.input", input).set("own.output", output);
  }
  const attributes = attributesOf(item.attributes ?? item.tags);
  if (attributes.has(MLFLOW)) {
    // Every attribute is JSON text.
    for (const [key, value] of attributes) if (idOf(value).startsWith('"')) attributes.set(key, decoded(value));
  } else if (isPhoenixSpan(item)) {
    // In a row of the spans dataframe, each attribute is a column.
    for (const [key, value] of attributesOf(item)) {
      if (key.startsWith("attributes.") && value !== null) attributes.set(key.slice("attributes.".length), value);
    }
    if (item.span_kind && item.span_kind !== "UNKNOWN") attributes.set(OPEN_INFERENCE, item.span_kind);
  }
  return attributes;
}

/** One spelling for the hex, 0x, MLflow, base64 and integer forms in which exporters write a trace id. */
export function traceIdOf(written: unknown): string {
  const text = idOf(written).replace(/^tr-(?=[\da-f]{32}$)/, "");
  if (/^\d{33,39}$/.test(text) || isLongInteger(written) && /^\d+$/.test(text)) {
    return BigInt(text).toString(16).padStart(32, "0");
  }
  if (/^[A-Za-z\d+/]{21}[AQgw]==$/.test(text)) return Uint8Array.fromBase64(text).toHex();
  return /^(?:0x)?[\da-f]+$/i.test(text) ? text.replace(/^0x/i, "").toLowerCase() : text;
}

function timeOf(written: unknown): bigint | undefined {
  if (Array.isArray(written)) {
    // JavaScript's SDK: seconds and nanoseconds.
    return written.length === 2 && written.every(Number.isInteger)
      ? (BigInt(written[0]) * 10n ** 9n + BigInt(written[1])) * 10n ** 9n
      : undefined;
  }
  if (written === undefined) return undefined;
  const text = Number.isInteger(written) ? BigInt(written as number).toString() : idOf(written);
  // `Date` keeps only milliseconds, and quick tools start within one.
  const [, fraction = ""] = /\.(\d+)/.exec(text) ?? [];
  const whole = text.replace(/\.\d+/, "");
  const units = /^\d+$/.test(whole) ? whole : Date.parse(whole) / 1000;
  if (typeof units === "number" && !Number.isInteger(units)) return undefined;
  return BigInt(units + fraction.padEnd(9, "0").slice(0, 9));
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
  return isSpan(item) ||
    CONTAINER_KEYS.some((key) => key in item && recordsOf(item[key]).some(holdsSpans));
}

/** What a file of spans may hold besides: other signals, an empty batch, or the header of an openai-agents trace. */
export function isBesideSpans(item: Fields): boolean {
  return "resourceSpans" in item || "resourceLogs" in item || "resourceMetrics" in item || item.object === "trace";
}

/** The spans in an item, at any depth. A span that was passed over might be a call, so one that is not known is refused. */
export function spansIn(item: Fields, log: CallLog, parent?: Span): Span[] {
  if (isRecord(item["context.trace_id"])) return rowsOf(item).map(spanOf);
  const span = isSpan(item) ? spanOf(item) : undefined;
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
  return log.refusal("not a span, unlike the others here. Save it as a JSON object with its id, name and kind.", at);
}
