import { decoded, fieldsOf, idOf, keywordOf, membersIn, saysError } from "../fields.ts";
import { TOOL_CALL_NAMES } from "./requests.ts";
import type { Exporter } from "./span.ts";
import { attributesOf, timeOf, traceIdOf } from "./values.ts";

const TYPES = /^(?:span|generation|event|agent|tool|chain|retriever|evaluator|embedding|guardrail)$/;

/** The API writes camel case, and the Python client snake case. */
export const langfuseObservation: Exporter = {
  isSpan: (item) =>
    typeof item.type === "string" && (/^[A-Z]+$/.test(item.type) || TYPES.test(keywordOf(item.type))) && "id" in item &&
    !("attributes" in item) &&
    ("traceId" in item || "trace_id" in item || "startTime" in item),
  spanOf(item) {
    // Langfuse keeps the attributes of a span that came by OpenTelemetry.
    const attributes = attributesOf(fieldsOf(decoded(fieldsOf(decoded(item.metadata)).attributes)));
    for (const key of ["type", "input", "output"]) attributes.set(`langfuse.observation.${key}`, item[key]);
    attributes.set(TOOL_CALL_NAMES, item.toolCallNames ?? item.tool_call_names);
    return {
      traceId: traceIdOf(item.traceId ?? item.trace_id),
      id: idOf(item.id),
      parent: idOf(item.parentObservationId ?? item.parent_observation_id),
      name: idOf(item.name),
      start: timeOf(item.startTime ?? item.start_time),
      end: timeOf(item.endTime ?? item.end_time),
      failed: saysError(item.level),
      attributes,
      written: item,
    };
  },
};

export const langfuseTrace: Exporter = {
  isSpan: (item) =>
    "id" in item && !("observation" in item) &&
    ("htmlPath" in item || "html_path" in item || "bookmarked" in item || "public" in item && "timestamp" in item ||
      Array.isArray(item.observations) && ("scores" in item || "timestamp" in item ||
          item.observations.some((one) => langfuseObservation.isSpan(fieldsOf(one))))),
  spanOf: (trace) => ({
    traceId: traceIdOf(trace.id),
    id: `trace ${idOf(trace.id)}`,
    parent: "",
    name: "",
    start: timeOf(trace.timestamp),
    end: undefined,
    failed: false,
    attributes: new Map([["langfuse.observation.type", "trace"]]),
    written: trace,
    conversation: { input: decoded(trace.input), output: decoded(trace.output) },
    // The list of traces gives only the ids of their observations.
    children: membersIn(trace.observations).filter((id) => typeof id === "string"),
  }),
};
