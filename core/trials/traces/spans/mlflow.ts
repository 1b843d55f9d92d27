import { decoded, fieldsOf } from "../fields.ts";
import { otel } from "./otel.ts";
import type { Exporter } from "./span.ts";
import { traceIdOf } from "./values.ts";

/** OpenTelemetry spans in which every attribute is JSON text. */
export const mlflow: Exporter = {
  isSpan: (item) => "mlflow.spanType" in fieldsOf(decoded(item.attributes)) && otel.isSpan(item),
  spanOf(item) {
    const span = otel.spanOf(item);
    for (const [key, value] of span.attributes) {
      if (typeof value === "string" && value.startsWith('"')) span.attributes.set(key, decoded(value));
    }
    // Version 2 shows users an id that is not the span's own.
    span.traceId = traceIdOf(span.attributes.get("mlflow.traceRequestId") ?? span.traceId);
    return span;
  },
};
