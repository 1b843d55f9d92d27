import { isFilled } from "../../../base/values.ts";
import { fieldsOf, idOf, saysError } from "../fields.ts";
import type { Exporter } from "./span.ts";
import { timeOf, traceIdOf } from "./values.ts";

/** A run, in a tree or a list. */
export const langSmith: Exporter = {
  isSpan: (item) => typeof item.run_type === "string" && ("name" in item || "inputs" in item),
  spanOf: (run) => ({
    traceId: traceIdOf(run.trace_id ?? (run.parent_run_id ? "" : run.id)),
    id: idOf(run.id),
    parent: idOf(run.parent_run_id),
    name: idOf(run.name),
    start: timeOf(run.start_time),
    end: timeOf(run.end_time),
    failed: isFilled(run.error) || saysError(run.status),
    attributes: new Map([
      ["langsmith.span.kind", run.run_type],
      ["langsmith.inputs", run.inputs],
      ["langsmith.outputs", run.outputs],
      ["tool_call_id", fieldsOf(run.extra).tool_call_id],
    ]),
    written: run,
    conversation: { inputs: run.inputs, outputs: run.outputs },
    children: Array.isArray(run.child_run_ids) ? run.child_run_ids.map(idOf) : undefined,
  }),
};
