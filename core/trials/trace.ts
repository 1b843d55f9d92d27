import { isRecord, typeName } from "../base/values.ts";
import { type Data, type DataOptions, readData } from "../input/data.ts";
import type { Source } from "../input/source.ts";
import { located } from "../input/validate.ts";
import { decoded } from "./traces/fields.ts";
import { CallLog, type Kept } from "./traces/log.ts";
import { eventsAsLines } from "./traces/streams.ts";
import { TRACE_FORMATS } from "./traces/table.ts";
import { refuseSignsOfCalls } from "./traces/unknown_calls.ts";

/** A trace file may also be server-sent events, or JSON values one after another. */
export const TRACE_FILE: DataOptions = { prepare: (text) => eventsAsLines(text) ?? valuesAsLines(text) };

export function readTraceData(source: Source): Promise<Data> {
  return readData(source, TRACE_FILE);
}

/** Indented JSON objects one after another, as a console exporter prints them, each on the line where it starts. */
function valuesAsLines(text: string): string {
  if (!/^\s*\{[ \t]*[\r\n]/.test(text) || !/^\}\s*^\{[ \t]*$/m.test(text)) return text;
  return text.split(/(?<=^\})/m).map((piece) => {
    const start = Math.max(0, piece.indexOf("{"));
    const lines = piece.slice(start).split(/\r\n?|\n/);
    return piece.slice(0, start) + lines.join(" ") + "\n".repeat(lines.length - 1);
  }).join("");
}

/**
 * Reads a trace of any known format. What is not understood is an error, and never "no calls". Once the case is known,
 * ask `textCallFault` too.
 */
export function traceOf(data: Data, keeps?: Kept, traceId?: string): CallLog {
  const { value } = data;
  const log = new CallLog(data, keeps);
  const all: unknown[] = Array.isArray(value) ? value.map(decoded) : [value];
  const items = all.filter(isRecord);
  const format = (items.length > 0 || all.length === 0) && TRACE_FORMATS.find(({ recognises }) => recognises(items));
  if (!format) {
    throw log.refusal("not a trace in a known format. Save it as [{tool, args}], or as your SDK's messages or spans.");
  }
  const index = all.findIndex((item) => !isRecord(item));
  if (index >= 0) {
    const message = `expected an object, found ${typeName(all[index])}. Save each entry as a JSON object.`;
    throw located(data, [{ path: [index], message }]);
  }
  if (traceId !== undefined && !format.hasTraceIds) {
    throw log.refusal("a trace id chooses among spans, and this is not a span file. Remove the trace id.");
  }
  log.format = format.name;
  log.messages = items;
  format.read(items, log, traceId);
  if (log.calls.length === 0 && !format.hasTraceIds) refuseSignsOfCalls(items, log);
  return log;
}
