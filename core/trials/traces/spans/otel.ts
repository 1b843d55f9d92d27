import { type Fields, fieldsOf, idOf, keywordOf, recordsOf } from "../fields.ts";
import type { Exporter, Span } from "./span.ts";
import { attributesOf, timeOf, traceIdOf } from "./values.ts";

/** OpenTelemetry's spans, as OTLP, Jaeger and the SDKs write them. */
export const otel: Exporter = { isSpan, spanOf };

function isSpan(item: Fields): boolean {
  return spanIdOf(item) !== undefined && (item.name ?? item.operationName ?? item.attributes) !== undefined;
}

function spanIdOf(span: Fields): unknown {
  return span.spanId ?? span.spanID ?? span.span_id ?? fieldsOf(span.context).span_id ??
    (span.attributes && span.traceId ? span.id : undefined);
}

function spanOf(span: Fields): Span {
  const attributes = attributesOf(span.attributes ?? span.tags);
  const status = fieldsOf(span.status);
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
    failed: /^2$|error$/.test(keywordOf(idOf(code))) || idOf(attributes.get("error")) === "true" ||
      !!attributes.get("error.type"),
    attributes,
    written: span,
  };
}
