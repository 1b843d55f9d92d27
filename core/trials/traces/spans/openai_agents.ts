import { isFilled, isRecord } from "../../../base/values.ts";
import { fieldsOf, idOf } from "../fields.ts";
import type { Exporter } from "./span.ts";
import { timeOf, traceIdOf } from "./values.ts";

/** What `span.export()` gives. */
export const openAiAgents: Exporter = {
  isSpan: (item) => isRecord(item.span_data) && "trace_id" in item,
  spanOf(span) {
    const data = fieldsOf(span.span_data);
    return {
      traceId: traceIdOf(span.trace_id),
      id: idOf(span.id),
      parent: idOf(span.parent_id),
      name: idOf(data.name),
      start: timeOf(span.started_at),
      end: timeOf(span.ended_at),
      failed: isFilled(span.error),
      attributes: new Map([
        ["openai_agents.type", data.type],
        ["openai_agents.input", data.input],
        ["openai_agents.output", data.output ?? data.response],
      ]),
      written: span,
    };
  },
};
