import { createParser } from "eventsource-parser";
import { quote } from "../../core/base/error.ts";
import { clip } from "../../core/base/text.ts";
import { isRecord } from "../../core/base/values.ts";
import { isJson } from "../../core/input/json.ts";
import { listPaths, valueAt } from "../../core/input/path.ts";
import { isError } from "../../core/trials/failure.ts";
import { parsedReply } from "../../core/trials/output_line.ts";
import { type Fields, fieldsOf, recordsOf } from "../../core/trials/traces/fields.ts";
import { errorIn } from "../providers/failure.ts";
import { Outage } from "../run/outage.ts";
import { lineSplitter } from "../servers/child.ts";

/** A piece of a reply, and when it came from the start of the request. */
export interface Piece<Value = unknown> {
  value: Value;
  seconds: number;
}

/** The event that ends a stream, by the event that opens it: Anthropic's, and that of OpenAI's Responses API. */
const END_EVENTS = { "message_start": "message_stop", "response.created": "response.completed" };

/** For a stream with the wrong content type: any other fields, then data that is an object or has a field after it. */
const EVENTS_START = /^\s*(?:(?:event|id|retry)?:.*[\r\n]+)*data:(?: ?\{|.*[\r\n]+(?:data|event|id):)/;

/** The JSON events of a reply that is server-sent events or NDJSON. Any other reply has none. Throws `Outage`. */
export function eventsIn(type: string, text: string, chunks: readonly Piece<string>[]): Piece[] | undefined {
  const isEvents = /event-stream/i.test(type) || EVENTS_START.test(text);
  const isLines = /ndjson|jsonl/i.test(type) ||
    (isRecord(parsedReply(text.split("\n", 1)[0])) && /\n\s*\{/.test(text) && !isJson(text));
  if (!isEvents && !isLines) return undefined;

  const events: Piece[] = [];
  let seconds = 0;
  let isDone = false;
  const add = (data: string, name?: string): void => {
    isDone ||= data.trim() === "[DONE]";
    if (data.trim() === "" || data.trim() === "[DONE]") return;
    const value = parsedReply(data);
    if (name === "error" || fieldsOf(value).type === "error" || isError(errorIn(fieldsOf(value)))) {
      throw new Outage(`the stream broke off with an error: ${clip(data, 300)}`);
    }
    if (value === undefined) throw new Outage(`the stream broke off, or has an event that is not JSON: ${quote(data)}`);
    events.push({ value, seconds });
  };
  const feed = isEvents ? createParser({ onEvent: ({ data, event }) => add(data, event) }).feed : lineSplitter(add);
  for (const chunk of chunks) {
    seconds = chunk.seconds;
    feed(chunk.value);
  }
  // Some services leave out the last blank line. An event that was cut then shows as broken JSON, or has no data.
  const whole = events.length;
  feed("\n\n");
  const isCut = isEvents && events.length === whole && /^[^:\s]/m.test(text.split(/\n\r?\n|\r\r/).at(-1)!);
  if (!isDone && (isCut || promisesMore(events.map(({ value }) => fieldsOf(value))))) {
    throw new Outage("the stream broke off before its last event");
  }
  return events;
}

/** A service can close a stream cleanly, between two events. Ollama's, OpenAI's and Anthropic's forms show that. */
function promisesMore(events: readonly Fields[]): boolean {
  const types = events.map(({ type }) => type);
  const isUnfinished = events.flatMap(({ done, choices, usage }) => {
    const reason = recordsOf(choices)[0]?.finish_reason;
    // An event with the usage may follow the one that finishes.
    return typeof done === "boolean" ? !done : reason ? false : reason === null && !usage ? true : [];
  });
  return isUnfinished.at(-1) || types.at(-1) === "content_block_delta" ||
    Object.entries(END_EVENTS).some(([start, end]) => types.lastIndexOf(start) > types.lastIndexOf(end));
}

/** The pieces at a path joined, if they are texts or lists, or else the last. Also gives when the first came. */
export function joinedAt(events: readonly Piece[], path: string): Piece {
  const pieces = events.map(({ value, seconds }) => ({ value: valueAt(value, path), seconds }))
    .filter(({ value }) => value !== undefined && value !== null);
  if (pieces.length === 0) {
    const found = events.length === 0 ? "It has no event" : `Its first has ${listPaths(events[0].value)}`;
    throw new Outage(`no event of the stream has anything at ${quote(path)}. ${found}`);
  }
  const values = pieces.map(({ value }) => value);
  const { seconds } = pieces.find(({ value }) => value !== "") ?? pieces[0];
  // Beside text, a number is a token that was sent without its quotes, and an object is no part of the answer.
  const hasText = values.some((value) => typeof value === "string" && value !== "");
  if (hasText) return { value: values.filter((value) => typeof value !== "object").join(""), seconds };
  return { value: values.every(Array.isArray) ? values.flat() : values.at(-1), seconds };
}
