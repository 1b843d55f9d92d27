import { createParser } from "eventsource-parser";
import { quote } from "../../core/base/error.ts";
import { clip } from "../../core/base/text.ts";
import { isRecord } from "../../core/base/values.ts";
import { isJson } from "../../core/input/json.ts";
import { listPaths, valueAt } from "../../core/input/path.ts";
import { errorIn } from "../../core/llm/failure.ts";
import { isError } from "../../core/trials/failure.ts";
import { parsedReply } from "../../core/trials/output_line.ts";
import type { Chunk } from "../providers/sender.ts";
import { Outage } from "../run/outage.ts";

export interface StreamEvent {
  value: unknown;
  /** From the start of the request. */
  seconds: number;
}

/** The JSON events of a reply that is server-sent events or NDJSON. Any other reply has none. Throws `Outage`. */
export function eventsIn(type: string, chunks: readonly Chunk[]): StreamEvent[] | undefined {
  const text = chunks.map((chunk) => chunk.text).join("");
  const isEvents = /event-stream/i.test(type) || /^(?:event: ?.*\r?\n)?data: ?\{/.test(text);
  const isLines = /ndjson|jsonl/i.test(type) ||
    (isRecord(parsedReply(text.split("\n", 1)[0])) && /\n\s*\{/.test(text) && !isJson(text));
  if (!isEvents && !isLines) return undefined;
  const events: StreamEvent[] = [];
  let seconds = 0;
  let isDone = false;
  const add = (data: string, name?: string): void => {
    isDone ||= data.trim() === "[DONE]";
    if (data.trim() === "" || data.trim() === "[DONE]") return;
    const value = parsedReply(data);
    if (name === "error" || (isRecord(value) && (isError(errorIn(value)) || value.type === "error"))) {
      throw new Outage(`the stream broke off with an error: ${clip(data, 300)}`);
    }
    if (value === undefined) throw new Outage(`the stream broke off, or has an event that is not JSON: ${quote(data)}`);
    events.push({ value, seconds });
  };
  let partial = "";
  const feedLines = (more: string): void => {
    const lines = (partial + more).split("\n");
    partial = lines.pop()!;
    for (const line of lines) add(line);
  };
  const feed = isEvents ? createParser({ onEvent: ({ data, event }) => add(data, event) }).feed : feedLines;
  for (const chunk of chunks) {
    seconds = chunk.seconds;
    feed(chunk.text);
  }
  // A last event that was cut short then shows as broken JSON.
  feed("\n\n");
  if (!isDone && promisesMore(events.at(-1)?.value)) throw new Outage("the stream broke off before its last event");
  return events;
}

/** A service can close a stream cleanly, between two events. Ollama's, OpenAI's and Anthropic's forms show that. */
function promisesMore(last: unknown): boolean {
  if (!isRecord(last)) return false;
  const isUnfinished = Array.isArray(last.choices) && last.choices[0]?.finish_reason === null && !last.usage;
  return last.done === false || isUnfinished || last.type === "content_block_delta";
}

/** The pieces at a path joined, if they are texts or lists, or else the last. Also gives when the first came. */
export function joinedAt(events: readonly StreamEvent[], path: string): { value: unknown; seconds: number } {
  const pieces = events.map(({ value, seconds }) => ({ value: valueAt(value, path), seconds }))
    .filter(({ value }) => value !== undefined && value !== null);
  if (pieces.length === 0) {
    const found = events.length === 0 ? "It has no event" : `Its first has ${listPaths(events[0].value)}`;
    throw new Outage(`no event of the stream has anything at ${quote(path)}. ${found}`);
  }
  const values = pieces.map(({ value }) => value);
  const { seconds } = pieces.find(({ value }) => value !== "") ?? pieces[0];
  if (values.every((value) => typeof value === "string")) return { value: values.join(""), seconds };
  return { value: values.every(Array.isArray) ? values.flat() : values.at(-1), seconds };
}
