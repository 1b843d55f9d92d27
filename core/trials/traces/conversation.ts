import { isRecord } from "../../base/values.ts";
import { decoded, type Fields } from "./fields.ts";
import type { TraceFormat } from "./format.ts";
import type { CallLog } from "./log.ts";
import { History } from "./messages/history.ts";
import { DIALECTS, readMessage, readPart } from "./messages/message.ts";
import { type Container, containerOf, identityOf, isKnown, isLoosePart, messageOf } from "./messages/shapes.ts";
import { holdsCallAsText, isSavedValue, MESSAGES_AS_TEXT, toolOfRecord, unknownCall } from "./unknown_calls.ts";

/** Messages, and the requests, responses and snapshots that hold them, alone or one after another. */
export const conversationFormat: TraceFormat = {
  names: DIALECTS.map(({ name }) => name),
  recognises: (items) => items.some(isKnown),
  read(items, log) {
    const holder = items.length === 1 && !messageOf(items[0]) ? containerOf(items[0]) : undefined;
    const isOneList = holder ? holder.contents.length === 0 : items.every(messageOf);
    readItems(items, log, isOneList ? undefined : new History(log));
  },
};

/** The commonest trace, told apart first so that the other formats need not each search it. */
export const messagesFormat: TraceFormat = {
  names: [],
  recognises: (items) => items.every(({ role }) => typeof role === "string"),
  read: (items, log) => readItems(items, log, undefined),
};

function readItems(items: readonly Fields[], log: CallLog, history: History | undefined): void {
  log.startTurn();
  for (const item of items) {
    log.at = item;
    const message = messageOf(item);
    // A call's arguments may look like anything, so a call is never searched for messages.
    const container = message || "name" in item && "type" in item ? undefined : containerOf(item);
    if (container) readContainer(item, container, log, history);
    else if (message) readMessage(message, log);
    else readLoosePart(item, log);
    if (message) log.startTurn();
  }
  log.startTurn();
}

function readContainer(item: Fields, container: Container, log: CallLog, history: History | undefined): void {
  const { history: messages = [], contents, mayRepeat } = container;
  const alternatives = item.choices ?? item.candidates;
  if (Array.isArray(alternatives) && alternatives.length > 1) {
    throw log.refusal(`the response has ${alternatives.length} alternatives. Keep the one that the agent used.`);
  }
  if (!messages.every(isRecord) || contents.some(isSavedValue)) {
    throw log.refusal(MESSAGES_AS_TEXT);
  }
  const reading = (items: readonly Fields[]) => (): void => readItems(items, log, history);
  // Such a request sends only what is new: the provider keeps the rest.
  const isPartial = item.previous_response_id ?? item.previous_interaction_id ?? (item.input && item.conversation);
  if (history && messages.length > 0 && !isPartial) history.extend(messages, reading(messages));
  else reading(messages)();
  // A LangGraph node may give a message as plain text, which holds no call.
  const readContents = reading(contents.filter(isRecord));
  if (history && mayRepeat) history.merge(readContents);
  else readContents();
  refuseUnreadCalls(container.unread, log);
}

/** A logger may keep the last reply under a key of its own. A copy of a call that was read does no harm. */
function refuseUnreadCalls(value: unknown, log: CallLog): void {
  if (Array.isArray(value)) return value.forEach((item) => refuseUnreadCalls(item, log));
  if (isSavedValue(value)) return refuseUnreadText(value, log);
  if (!isRecord(value)) return;
  refuseUnreadRun(value, log);
  const { id, name } = identityOf(value);
  // A bare {name, args} with no id is as likely a reference answer as a call.
  if (!name || !isLoosePart(value) || !id && !value.type && name === value.name) {
    return refuseUnreadCalls(Object.values(value), log);
  }
  if (id ? log.knows(id) : log.calls.some(({ tool }) => tool === name)) return;
  log.at = value;
  throw log.refusal("a tool call outside the conversation's messages. Move it there, or remove the field.");
}

/** A logger may keep a reply as JSON text, or as the repr of an SDK's object. */
function refuseUnreadText(text: string, log: CallLog): void {
  const value = decoded(text);
  if (typeof value !== "string") return refuseUnreadCalls(value, log);
  if (!holdsCallAsText(text)) return;
  const isCopy = text.matchAll(/["']([\w-]+)["']/g).some(([, id]) => log.knows(id));
  if (!isCopy) throw log.refusal(MESSAGES_AS_TEXT);
}

function refuseUnreadRun(record: Fields, log: CallLog): void {
  const name = toolOfRecord(record);
  if (!name || log.calls.some(({ tool }) => tool === name)) return;
  log.at = record;
  throw unknownCall(log, "a tool's record beside the conversation");
}

function readLoosePart(part: Fields, log: CallLog): void {
  // Only Responses items stand together for a turn. A list of other calls may have been gathered from many.
  if (!("call_id" in part || "callId" in part || part.type === "function_call" || part.type === "reasoning")) {
    log.startTurn();
  }
  log.hasReply ||= part.type !== "user_input";
  if (readPart(part, log)) return;
  if (typeof part.type === "string") return refuseUnreadCalls(part, log);
  throw log.refusal("not a message, a request or a response, unlike the others here. Remove it, or check the file.");
}
