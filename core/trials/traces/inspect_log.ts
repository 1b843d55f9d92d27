import { isFilled, isRecord } from "../../base/values.ts";
import { argumentsOf } from "../call.ts";
import { chosenTrace } from "./choice.ts";
import { type Fields, fieldsOf, idOf, membersIn, recordsOf } from "./fields.ts";
import type { TraceFormat } from "./format.ts";
import type { CallLog } from "./log.ts";
import { readMessage } from "./messages/message.ts";
import { MESSAGES_AS_TEXT, requireReply } from "./unknown_calls.ts";

/** Inspect AI's JSON log, or samples from one. A sample's id is its trace id. */
export const inspectLogFormat: TraceFormat = {
  names: ["Inspect AI log"],
  hasTraceIds: true,
  recognises: (items) => items.every(isInspectLog),
  read(items, log, traceId) {
    const samples = items.flatMap((item) => samplesIn(item, log));
    const epochs = chosenTrace(Map.groupBy(samples, ({ id }) => idOf(id)), traceId, log);
    if (epochs.length > 1) {
      throw log.refusal(`the sample ran ${epochs.length} times. Check each as a trial, with --cases and --traces.`);
    }
    readSample(epochs[0], log);
  },
};

export function isInspectLog(item: Fields): boolean {
  return isSample(item) || "task" in fieldsOf(item.eval) && ("version" in item || "samples" in item);
}

function isSample(item: Fields): boolean {
  return "epoch" in item && "id" in item && "target" in item && Array.isArray(item.messages);
}

export function samplesIn(item: Fields, log: CallLog): Fields[] {
  const samples = isSample(item) ? [item] : recordsOf(item.samples);
  if (samples.length === 0) throw log.refusal("this Inspect log has no samples. Run the eval with samples logged.");
  return samples;
}

export function readSample(sample: Fields, log: CallLog): void {
  log.at = sample;
  if (isFilled(sample.error)) {
    throw log.refusal("this sample ended in an error, so calls may be missing. Run it again.");
  }
  if (!isFilled(sample.messages)) throw log.refusal("this sample has no messages. Save the whole log.");
  const attachments = fieldsOf(sample.attachments);
  const said = log.inner();
  const ids: string[] = [];
  said.onCall = (_call, id) => ids.push(id);
  for (const message of membersIn(sample.messages)) {
    if (!isRecord(message)) throw log.refusal(MESSAGES_AS_TEXT);
    said.at = message;
    readMessage(resolved(message, attachments) as Fields, said);
  }
  // Only the events have the calls of sub-agents, and those that were trimmed from the messages.
  const events = recordsOf(sample.events).filter(({ event }) => event === "tool");
  const positions = new Map(events.map(({ id }, position) => [idOf(id), position]));
  const known = new Set(ids);
  let next = 0;
  const addEventsBefore = (end: number): void => {
    for (; next < end; next++) {
      if (known.has(idOf(events[next].id))) continue;
      const event = resolved(events[next], attachments) as Fields;
      log.startTurn();
      log.settle(log.add(event.function, argumentsOf(event.arguments)), isFilled(event.error), event.result);
    }
  };
  said.calls.forEach((call, at) => {
    addEventsBefore(positions.get(ids[at]) ?? 0);
    log.addCopy(call);
  });
  addEventsBefore(events.length);
  log.hasReply = said.hasReply;
  requireReply([sample], log);
}

export function messagesOfSample(sample: Fields): unknown[] {
  return membersIn(sample.messages).map((message) => resolved(message, fieldsOf(sample.attachments)));
}

/** A log keeps long texts once, and refers to them. */
function resolved(value: unknown, attachments: Fields): unknown {
  if (typeof value === "string") {
    return value.startsWith("attachment://") ? attachments[value.slice("attachment://".length)] ?? value : value;
  }
  if (Array.isArray(value)) return value.map((item) => resolved(item, attachments));
  if (!isRecord(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, resolved(item, attachments)]));
}
