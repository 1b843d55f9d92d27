import { quote } from "../../base/error.ts";
import { someOf } from "../../base/text.ts";
import type { CallLog } from "./log.ts";
import { traceIdOf } from "./spans/values.ts";

/** The trace with this id, or the only one. */
export function chosenTrace<Trace>(traces: Map<string, Trace>, traceId: string | undefined, log: CallLog): Trace {
  if (traceId === undefined && traces.size === 1) return [...traces.values()][0];
  const trace = traceId === undefined ? undefined : traces.get(traceId) ?? traces.get(traceIdOf(traceId));
  if (trace) return trace;
  const fault = traceId === undefined ? `it holds ${traces.size} traces` : `it has no trace ${quote(traceId)}`;
  throw log.refusal(
    `${fault}. Choose one with --trace-id, or traceId in a suite or case: ${someOf([...traces.keys()])}.`,
  );
}
