import { isRecord } from "../../../base/values.ts";
import { decoded, type Fields, fieldsOf, recordsOf } from "../fields.ts";
import { otel } from "./otel.ts";
import type { Exporter } from "./span.ts";

const COLUMN = "attributes.";

/** A span from the REST API, or a row of the spans dataframe, where each attribute is a column. */
export const phoenix: Exporter = {
  isSpan: (item) => "context.trace_id" in item || "span_kind" in item && "span_id" in fieldsOf(item.context),
  spanOf(row) {
    const attributes: Fields = { ...fieldsOf(decoded(row.attributes)) };
    for (const [key, value] of Object.entries(row)) {
      if (key.startsWith(COLUMN) && value !== null) attributes[key.slice(COLUMN.length)] = value;
    }
    if (row.span_kind && row.span_kind !== "UNKNOWN") attributes["openinference.span.kind"] = row.span_kind;
    recordsOf(attributes["llm.output_messages"]).forEach((message, at) => {
      recordsOf(message["message.tool_calls"]).forEach((call, position) => {
        const prefix = `llm.output_messages.${at}.message.tool_calls.${position}`;
        for (const key in call) attributes[`${prefix}.${key}`] = call[key];
      });
    });
    recordsOf(attributes["llm.input_messages"]).forEach((message, at) => {
      for (const key in message) attributes[`llm.input_messages.${at}.${key}`] = message[key];
    });
    const context = row.context ?? { trace_id: row["context.trace_id"], span_id: row["context.span_id"] };
    return { ...otel.spanOf({ ...row, context, attributes }), written: row };
  },
};

/** The rows of a dataframe that pandas wrote column by column, as it does by default. */
export function phoenixRows(item: Fields): Fields[] | undefined {
  if (!isRecord(item["context.trace_id"])) return undefined;
  const columns = Object.entries(item);
  const rows = new Set(columns.flatMap(([, column]) => Object.keys(fieldsOf(column))));
  return [...rows].map((row) => {
    const cells = columns.map(([name, column]) => [name, fieldsOf(column)[row]]);
    return { "context.span_id": row, ...Object.fromEntries(cells) };
  });
}
