import { isFilled, isRecord, mapTexts } from "../../base/values.ts";
import { type Fields, fieldsOf, idOf, membersIn, recordsOf } from "./fields.ts";
import type { CallLog, TraceFormat } from "./log.ts";
import { readMessage } from "./messages/message.ts";
import { chosenTrace } from "./spans/spans.ts";
import { MESSAGES_AS_TEXT, requireReply } from "./unknown_calls.ts";

/** Inspect AI's JSON log, or samples from one. A sample's id is its trace id. */
export const inspectLogFormat: TraceFormat = {
  name: "Inspect AI log",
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

export function readSample(sample: Fields, log: CallLog): CallLog {
  log.at = sample;
  if (isFilled(sample.error)) {
    throw log.refusal("this sample ended in an error, so calls may be missing. Run it again.");
  }
  const messages = resolved(membersIn(sample.messages), sample);
  if (!isFilled(sample.messages)) throw log.refusal("this sample has no messages. Save the whole log.");
  if (!messages.every(isRecord)) throw log.refusal(MESSAGES_AS_TEXT);
  const said = log.inner();
  said.at = sample;
  for (const message of messages) readMessage(message, said);
  // Only the events have the calls of sub-agents, and those that were trimmed from the messages.
  const events = recordsOf(sample.events).filter(({ event }) => event === "tool");
  const positions = new Map(events.map(({ id }, position) => [idOf(id), position]));
  const known = new Set(said.calls.map(({ id }) => id));
  let next = 0;
  const addEventsBefore = (end: number): void => {
    for (; next < end; next++) {
      if (known.has(idOf(events[next].id))) continue;
      readMessage({ tool_calls: [{ arguments: {}, ...resolved(events[next], sample) }] }, log);
    }
  };
  for (const call of said.calls) {
    addEventsBefore(positions.get(call.id) ?? 0);
    log.addCopy(call);
  }
  addEventsBefore(events.length);
  log.hasReply ||= said.hasReply;
  log.textCalls.push(...said.textCalls);
  log.messages = messages;
  requireReply([sample], log);
  return log;
}

/** A log keeps long texts once, and refers to them. */
function resolved<Value>(value: Value, { attachments }: Fields): Value {
  return mapTexts(value, (text) => {
    const [, key] = /^attachment:\/\/(.*)/.exec(text) ?? [];
    return key && idOf(fieldsOf(attachments)[key]) || text;
  });
}
