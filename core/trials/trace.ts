import { isRecord, typeName } from "../base/values.ts";
import type { Case } from "../cases/case.ts";
import { type Data, type DataOptions, readData } from "../input/data.ts";
import type { Source } from "../input/source.ts";
import { located } from "../input/validate.ts";
import type { Call } from "./call.ts";
import { decoded } from "./traces/fields.ts";
import { CallLog, type TextCall } from "./traces/log.ts";
import { lastAnswer } from "./traces/messages/message.ts";
import { eventsAsLines } from "./traces/streams.ts";
import { TRACE_FORMATS } from "./traces/table.ts";
import { textCallFault } from "./traces/text_calls.ts";
import { refuseSignsOfCalls } from "./traces/unknown_calls.ts";

export interface Trace {
  calls: Call[];
  textCalls: TextCall[];
  /** The assistant's last message. Spans do not say which that is. */
  answer(): string | undefined;
  /** Whether the trace is `[]`. */
  isEmpty: boolean;
  /** What it was recognised as. */
  format: string;
}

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

/** The calls in a trace of any known format. What is not understood is an error, and never "no calls". */
export function traceOf(data: Data, traceId?: string, keepsResults = false, asked?: Case): Trace {
  const trace = uncheckedTraceOf(data, traceId, keepsResults);
  const fault = textCallFault(trace, asked);
  if (fault) throw fault;
  return trace;
}

/** For a caller that learns the case later, and then asks `textCallFault`. */
export function uncheckedTraceOf(data: Data, traceId: string | undefined, keepsResults: boolean): Trace {
  const log = new CallLog(data, { results: keepsResults });
  const format = readTrace(log, traceId);
  return { ...contentOf(log), format, answer: () => lastAnswer(log.messages) };
}

/** Reads a log's data into it, and returns the name of its format. */
export function readTrace(log: CallLog, traceId?: string): string {
  const { value } = log.data;
  const all: unknown[] = Array.isArray(value) ? value.map(decoded) : [value];
  const items = all.filter(isRecord);
  const format = (items.length > 0 || all.length === 0) && TRACE_FORMATS.find(({ recognises }) => recognises(items));
  if (!format) {
    const names = [...new Set(TRACE_FORMATS.slice(1).map(({ name }) => name))].join(", ");
    throw log.refusal(`not a trace in a known format. Save it as [{"tool": ..., "args": {...}}], or as: ${names}.`);
  }
  const index = all.findIndex((item) => !isRecord(item));
  if (index >= 0) {
    const message = `expected an object, found ${typeName(all[index])}. Save each entry as a JSON object.`;
    throw located(log.data, [{ path: [index], message }]);
  }
  if (traceId !== undefined && !format.hasTraceIds) {
    throw log.refusal("a trace id chooses among spans, and this is not a span file. Remove the trace id.");
  }
  log.messages = items;
  format.read(items, log, traceId);
  if (log.calls.length === 0 && !format.hasTraceIds) refuseSignsOfCalls(items, log);
  return format.name;
}

export function contentOf({ calls, textCalls, data: { value } }: CallLog): Omit<Trace, "answer" | "format"> {
  return {
    calls: calls.map(({ tool, args, rawArgs, turn, error, result }) => ({ tool, args, rawArgs, turn, error, result })),
    textCalls,
    isEmpty: Array.isArray(value) && value.length === 0,
  };
}
