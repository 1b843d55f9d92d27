import { isFilled, isRecord, mapTexts } from "../../base/values.ts";
import { argumentsOf } from "../call.ts";
import { type Fields, fieldsOf, idOf, membersIn, recordsOf } from "./fields.ts";
import type { CallLog, TraceFormat } from "./log.ts";
import { readMessage } from "./messages/message.ts";
import { chosenTrace } from "./spans/spans.ts";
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
  const said = log.inner();
  said.at = sample;
  for (const message of messagesOfSample(sample)) {
    if (!isRecord(message)) throw log.refusal(MESSAGES_AS_TEXT);
    readMessage(message, said);
  }
  // Only the events have the calls of sub-agents, and those that were trimmed from the messages.
  const events = recordsOf(sample.events).filter(({ event }) => event === "tool");
  const positions = new Map(events.map(({ id }, position) => [idOf(id), position]));
  const known = new Set(said.ids);
  let next = 0;
  const addEventsBefore = (end: number): void => {
    for (; next < end; next++) {
      if (known.has(idOf(events[next].id))) continue;
      const event = resolved(events[next], sample);
      log.startTurn();
      log.settle(log.add(event.function, argumentsOf(event.arguments)), isFilled(event.error), event.result);
    }
  };
  said.calls.forEach((call, at) => {
    addEventsBefore(positions.get(said.ids[at]) ?? 0);
    log.addCopy(call);
  });
  addEventsBefore(events.length);
  log.hasReply = said.hasReply;
  log.textCalls.push(...said.textCalls);
  requireReply([sample], log);
}

export function messagesOfSample(sample: Fields): unknown[] {
  return resolved(membersIn(sample.messages), sample);
}

/** A log keeps long texts once, and refers to them. */
function resolved<Value>(value: Value, { attachments }: Fields): Value {
  return mapTexts(value, (text) => {
    const [, key] = /^attachment:\/\/(.*)/.exec(text) ?? [];
    return key && idOf(fieldsOf(attachments)[key]) || text;
  });
}
