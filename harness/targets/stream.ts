import { createParser } from "eventsource-parser";
import { quote } from "../../core/base/error.ts";
import { clip } from "../../core/base/text.ts";
import { isFilled, isRecord } from "../../core/base/values.ts";
import { isJson, objectSpans } from "../../core/input/json.ts";
import { listPaths, valueAt } from "../../core/input/path.ts";
import type { Redact } from "../../core/llm/secrets.ts";
import { isError } from "../../core/trials/failure.ts";
import { parsedReply } from "../../core/trials/output_line.ts";
import { type Fields, fieldsOf, recordsOf } from "../../core/trials/traces/fields.ts";
import { errorIn } from "../providers/failure.ts";
import { Outage } from "../run/stop.ts";
import { lineSplitter } from "../servers/child.ts";

/** A piece of a reply, and when it came from the start of the request. */
export interface Piece<Value = unknown> {
  value: Value;
  seconds: number;
}

export interface StreamEvent extends Piece {
  /** Its text, if it says that something failed. */
  failure?: string;
}

/** The event that ends a stream, by the event that opens it: Anthropic's, and that of OpenAI's Responses API. */
const END_EVENTS = { "message_start": "message_stop", "response.created": "response.completed" };

/** For a stream with the wrong content type: any other fields, then data that is an object or has a field after it. */
const EVENTS_START = /^\s*(?:(?:event|id|retry)?:.*[\r\n]+)*data:(?: ?\{|.*[\r\n]+(?:data|event|id):)/;

/** Vercel's data stream, for one that lost its header: a piece of text among other numbered parts. */
const NUMBERED_PARTS = /^(?:[\da-k]:[[{].*\r?\n)*0:".*"\r?\n[\da-k]:["[{]/;

const FAILED = /(?:error|failed|failure)$/i;
const HEARTBEAT = /^(?:ping|heartbeat|keep[-_]?alive)$/i;

/** The JSON events of a reply that is server-sent events or NDJSON. Any other reply has none. Throws `Outage`. */
export function eventsIn(
  headers: Headers,
  text: string,
  chunks: readonly Piece<string>[],
  redact: Redact,
): StreamEvent[] | undefined {
  const type = headers.get("content-type") ?? "";
  const isEvents = /event-stream/i.test(type) || EVENTS_START.test(text);
  const first = parsedReply(text.split("\n", 1)[0]);
  // A whole reply may say `done: false` of something else, but it knows its length.
  const isFirstOfMore = fieldsOf(first).done === false && text.endsWith("\n") && !headers.has("content-length");
  const isLines = /ndjson|jsonl/i.test(type) || isFirstOfMore ||
    (isRecord(first) && /\n\s*\{/.test(text) && !isJson(text));
  if (!isEvents && !isLines) {
    if (!isOtherStream(headers, text)) return undefined;
    throw new Outage(
      "the reply is a stream whose pieces cannot be joined. Send server-sent events, NDJSON or one reply",
    );
  }

  const events: StreamEvent[] = [];
  let seconds = 0;
  let isDone = false;
  const add = (data: string, name = ""): void => {
    const value = parsedReply(data);
    const fields = fieldsOf(value);
    const labels = [name, fields.event, fields.type].filter((label) => typeof label === "string");
    const hasFailed = fields.success === false || [...labels, fields.status].some(namesFailure);
    const failure = hasFailed ? redact(data) || name : undefined;
    if (labels.includes("error") || isError(errorIn(fields))) throw brokeOff(failure ?? redact(data));
    isDone ||= data === "[DONE]";
    if (value !== undefined || failure) events.push({ value, seconds, failure });
    else if (data !== "" && data !== "[DONE]" && !HEARTBEAT.test(name)) {
      throw new Outage(`the stream broke off, or has an event that is not JSON: ${quote(redact(data))}`);
    }
  };
  const parser = createParser({ onEvent: ({ data, event }) => add(data.trim(), event) });
  // The parser drops an event that has only a name, so each gets an empty line of data.
  const parse = (line: string): void => parser.feed(line.trim() === "" ? "data:\n\n" : `${line}\n`);
  const feed = lineSplitter(isEvents ? parse : (line) => add(line.trim()));
  const hasLineFeeds = text.includes("\n");
  for (const chunk of chunks) {
    seconds = chunk.seconds;
    feed(hasLineFeeds ? chunk.value : chunk.value.replaceAll("\r", "\n"));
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

function namesFailure(label: unknown): boolean {
  return typeof label === "string" && FAILED.test(label);
}

function brokeOff(failure: string): Outage {
  return new Outage(`the stream broke off with an error: ${clip(failure, 300)}`);
}

/** Vercel's data stream, a JSON text sequence, or JSON objects end to end. */
function isOtherStream(headers: Headers, text: string): boolean {
  if (headers.has("x-vercel-ai-data-stream") || NUMBERED_PARTS.test(text) || text.startsWith("\x1e")) return true;
  if (!/^\s*\{/.test(text) || !/\}\s*\{/.test(text)) return false;
  const [first] = objectSpans(text);
  return /^\s*\{/.test(text.trimStart().slice(first.length)) && isJson(first);
}

/** One step, such as a tool call, may fail and the answer go on. A failure that no more of it follows has ended it. */
export function requireRecovery(events: readonly StreamEvent[], answerPath: string | undefined): void {
  const last = events.findLastIndex(({ value }) => answerPath !== undefined && isFilled(valueAt(value, answerPath)));
  const failure = events.slice(Math.max(last, 0)).findLast(({ failure }) => failure)?.failure;
  if (failure) throw brokeOff(failure);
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
