import { exactInteger, isLongInteger, isRecord } from "../../../../base/values.ts";
import { type Fields, fieldsOf, idOf, recordsOf } from "../fields.ts";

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
  attributes: Map<string, unknown>;
  written: Fields;
}

/** Where OTLP, Tempo and Jaeger keep their spans, at one level or another. */
const CONTAINER_KEYS = [
  ...["resourceSpans", "resource_spans", "batches", "data", "trace", "result"],
  ...["scopeSpans", "scope_spans", "instrumentationLibrarySpans", "spans"],
];

export function holdsSpans(item: Fields): boolean {
  return isSpan(item) || CONTAINER_KEYS.some((key) => recordsOf(item[key]).some(holdsSpans));
}

export function spansIn(item: Fields): Span[] {
  return isSpan(item) ? [spanOf(item)] : CONTAINER_KEYS.flatMap((key) => recordsOf(item[key]).flatMap(spansIn));
}

function isSpan(item: Fields): boolean {
  return spanIdOf(item) !== undefined && (item.name ?? item.operationName ?? item.attributes) !== undefined;
}

function spanIdOf(span: Fields): unknown {
  return span.spanId ?? span.spanID ?? span.span_id ?? fieldsOf(span.context).span_id ??
    (span.attributes && span.traceId ? span.id : undefined);
}

function spanOf(span: Fields): Span {
  const attributes = attributesOf(span.attributes ?? span.tags), status = fieldsOf(span.status);
  const start = timeOf(
    span.startTimeUnixNano ?? span.start_time_unix_nano ?? span.start_time ?? span.startTime ?? span.timestamp,
  );
  const end = timeOf(span.endTimeUnixNano ?? span.end_time_unix_nano ?? span.end_time ?? span.endTime);
  const duration = timeOf(span.duration);
  const code = status.code ?? status.status_code ?? span.status_code ?? attributes.get("otel.status_code") ??
    span.status;
  return {
    traceId: traceIdOf(span.traceId ?? span.traceID ?? span.trace_id ?? fieldsOf(span.context).trace_id),
    id: idOf(spanIdOf(span)),
    parent: idOf(
      span.parentSpanId ?? span.parent_span_id ?? span.parent_id ?? span.parentId ?? fieldsOf(span.parent).span_id ??
        fieldsOf(span.parentSpanContext).spanId ?? recordsOf(span.references)[0]?.spanID,
    ),
    name: idOf(span.name ?? span.operationName),
    start,
    end: end ?? (start !== undefined && duration !== undefined ? start + duration : undefined),
    failed: /^2$|error$/i.test(idOf(code)) || idOf(attributes.get("error")) === "true" ||
      !!attributes.get("error.type"),
    attributes,
    written: span,
  };
}

/** One spelling for the hex, 0x, base64 and integer forms in which exporters write a trace id. */
export function traceIdOf(written: unknown): string {
  const text = idOf(written);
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
  const text = Number.isInteger(written) ? BigInt(written as number).toString() : idOf(written);
  const [, whole, fraction = ""] = /^(\d+)(?:\.(\d+))?$/.exec(text) ?? [];
  const scaled = (units: bigint, digits: string): bigint =>
    units * 10n ** 9n + BigInt(digits.padEnd(9, "0").slice(0, 9));
  if (whole) return scaled(BigInt(whole), fraction);
  // `Date` keeps only milliseconds, and quick tools start within one.
  const seconds = Date.parse(text.replace(/\.\d+/, "")) / 1000;
  return Number.isInteger(seconds) ? scaled(BigInt(seconds), /\.(\d+)/.exec(text)?.[1] ?? "") : undefined;
}

function attributesOf(written: unknown): Map<string, unknown> {
  if (Array.isArray(written)) return new Map(pairsOf(written));
  const attributes = new Map<string, unknown>();
  // Phoenix nests what others join with dots. An object is kept whole as well, as arguments may be one.
  const add = (prefix: string, fields: Fields, depth: number): void => {
    for (const [key, value] of Object.entries(fields)) {
      attributes.set(prefix + key, value);
      if (isRecord(value) && depth < 4) add(`${prefix}${key}.`, value, depth + 1);
    }
  };
  add("", fieldsOf(written), 0);
  return attributes;
}

function pairsOf(list: unknown): [string, unknown][] {
  return recordsOf(list).map(({ key, value }) => [idOf(key), otlpValue(value)]);
}

/** The value inside OTLP's `{stringValue: ...}` and its kin. Jaeger writes values bare. */
function otlpValue(wrapped: unknown): unknown {
  if (!isRecord(wrapped)) return wrapped;
  const [kind = "", value] = Object.entries(wrapped)[0] ?? [];
  if (kind.startsWith("array")) return recordsOf(fieldsOf(value).values).map(otlpValue);
  if (kind.startsWith("kvlist")) return Object.fromEntries(pairsOf(fieldsOf(value).values));
  return kind.startsWith("int") && /^(?:0|-?[1-9]\d*)$/.test(idOf(value)) ? exactInteger(idOf(value)) : value;
}
