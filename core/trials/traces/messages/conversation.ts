import { isRecord } from "../../../base/values.ts";
import { isLike } from "../../../matching/json.ts";
import { type Fields, fieldsOf, isSavedValue, keywordOf, membersIn, objectsIn, recordsOf } from "../fields.ts";
import type { CallLog, LoggedCall, TraceFormat } from "../log.ts";
import { MESSAGES_AS_TEXT, refuseSignsOfCalls, requireReply } from "../unknown_calls.ts";
import { isLoosePart, messageOf, readMessage } from "./message.ts";
import { readPart } from "./parts.ts";

/** Messages, and the requests, responses and snapshots that hold them, alone or one after another. */
export const conversationFormat: TraceFormat = {
  name: "messages",
  recognises: (items) => items.some(isKnown),
  read(items, log) {
    readConversation(items, log);
    requireReply(items, log);
  },
};

export function readConversation(items: readonly Fields[], log: CallLog, history = new History(log)): void {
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

function readContainer(item: Fields, container: Container, log: CallLog, history: History): void {
  const { history: messages = [], contents, mayRepeat, unread } = container;
  const alternatives = item.choices ?? item.candidates;
  if (Array.isArray(alternatives) && alternatives.length > 1) {
    throw log.refusal(`the response has ${alternatives.length} alternatives. Keep the one that the agent used.`);
  }
  if (!messages.every(isRecord) || contents.some(isSavedValue)) throw log.refusal(MESSAGES_AS_TEXT);
  // Such a request sends only what is new: the provider keeps the rest.
  const isPartial = item.previous_response_id ?? item.previous_interaction_id ?? (item.input && item.conversation);
  if (messages.length > 0 && !isPartial) history.extend(messages);
  else readConversation(messages, log, history);
  // A LangGraph node may give a message as plain text, which holds no call.
  if (mayRepeat) history.merge(contents.filter(isRecord));
  else readConversation(contents.filter(isRecord), log, history);
  // A logger may keep the last reply under a key of its own, even as text.
  refuseSignsOfCalls(unread, log, true);
}

function readLoosePart(part: Fields, log: CallLog): void {
  // Only Responses items stand together for a turn. A list of other calls may have been gathered from many.
  if (!("call_id" in part || "callId" in part || part.type === "function_call" || part.type === "reasoning")) {
    log.startTurn();
  }
  log.hasReply ||= part.type !== "user_input";
  if (readPart(part, log)) return;
  if (typeof part.type === "string") return refuseSignsOfCalls(part, log, true);
  throw log.refusal("not a message, a request or a response, unlike the others here. Remove it, or check the file.");
}

/** A request, a response, a session or a state: something that holds messages. */
interface Container {
  /** The conversation so far. */
  history?: unknown[];
  /** What it holds besides, in order: the request that it wraps, then what the model said. */
  contents: unknown[];
  /** Whether `contents` may hold calls that came before. */
  mayRepeat?: boolean;
  /** Its other fields. */
  unread?: unknown;
}

const HISTORY_KEYS = [
  ...["messages", "contents", "events", "history", "transcript", "input"],
  ...["automatic_function_calling_history", "automaticFunctionCallingHistory"],
];

const CONTENT_KEYS = [
  ...["request", "inputs", "choices", "candidates", "output", "outputs"],
  ...["response", "body", "result", "values", "message"],
];

function containerOf(item: Fields): Container | undefined {
  // A part of LangGraph's version 2 stream.
  if (Array.isArray(item.ns) && isRecord(item.data)) {
    const type = keywordOf(item.type);
    return type === "updates" ? updatesIn(item.data) : type === "values" ? containerOf(item.data) : undefined;
  }
  const history = HISTORY_KEYS.map((key) => item[key]).find(isConversation);
  const holdsKnown = (key: string): boolean => recordsOf(item[key]).some(isKnown);
  // Steps hold every call, and the fields beside them only repeat some.
  if (holdsKnown("steps")) return { history, contents: membersIn(item.steps), mayRepeat: history && !item.input };
  const keys = CONTENT_KEYS.filter((key) => item[key] !== history && holdsKnown(key));
  if (history || keys.length > 0) {
    const unread = Object.entries(item).filter(([key, value]) => value !== history && !keys.includes(key));
    return { history, contents: keys.flatMap((key) => membersIn(item[key])), unread: Object.fromEntries(unread) };
  }
  if (Array.isArray(item.messages) && item.messages.length === 0) return { contents: [] };
  const nodes = Object.values(item);
  return nodes.length === 1 && isConversation(fieldsOf(nodes[0]).messages) ? updatesIn(item) : undefined;
}

/** LangGraph's updates, under the names of their nodes. A node may give none, or a list of them. */
function updatesIn(byNode: Fields): Container {
  const updates = objectsIn(Object.values(byNode));
  const contents = updates.flatMap(({ messages }) => membersIn(messages));
  return { contents, mayRepeat: true, unread: updates.map(({ messages: _, ...others }) => others) };
}

export function isKnown(item: Fields): boolean {
  return messageOf(item) !== undefined || isLoosePart(item) || containerOf(item) !== undefined;
}

function isConversation(list: unknown): list is unknown[] {
  return Array.isArray(list) && list.some((item) => isRecord(item) && (messageOf(item) || isLoosePart(item)));
}

/**
 * For a file of several requests or state snapshots, each of which repeats the conversation so far. Within one list of
 * messages nothing is a repeat: the nth copy of a call there repeats only the nth copy in earlier ones.
 */
class History {
  /** The log's first `#indexed` calls, by their id, tool and arguments. */
  readonly #alike = new Map<string, LoggedCall[]>();
  #indexed = 0;
  #lastMessage: Fields | undefined;

  constructor(readonly log: CallLog) {}

  /** Reads messages that may repeat earlier ones, and says whether they reached the last call so far. */
  merge(messages: readonly Fields[]): boolean {
    const { calls } = this.log;
    const keyOf = ({ id, tool, args, rawArgs }: LoggedCall): string => JSON.stringify([id, tool, args, rawArgs]);
    for (const call of calls.slice(this.#indexed)) this.#alike.getOrInsert(keyOf(call), []).push(call);
    this.#indexed = calls.length;
    const copies = new Map<string, Iterator<LoggedCall, undefined> | undefined>();
    let hasReached = calls.length === 0;
    this.log.repeatOf = hasReached ? undefined : (call) => {
      const unused = copies.getOrInsertComputed(keyOf(call), (key) => this.#alike.get(key)?.values());
      const earlier = unused?.next().value;
      hasReached ||= earlier === calls.at(-1);
      return earlier;
    };
    readConversation(messages, this.log, this);
    this.log.repeatOf = undefined;
    return hasReached;
  }

  /** As `merge`, for the whole conversation so far. It must carry on from what was read before. */
  extend(messages: readonly Fields[]): void {
    const { at } = this.log;
    if (!this.merge(messages) && !messages.some((message) => isLike(message, this.#lastMessage))) {
      throw this.log.refusal("another conversation starts here. Give each its own file, or its own case.", at);
    }
    this.#lastMessage = messages.at(-1);
  }
}
