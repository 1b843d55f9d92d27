import { asText, isRecord } from "../../base/values.ts";
import { type Fields, fieldsOf, idOf, membersIn, objectsIn, recordsOf } from "./fields.ts";
import type { CallLog, TraceFormat } from "./log.ts";
import { readConversation } from "./messages/conversation.ts";

const BROKEN =
  "an event of the stream is missing, repeated or not an object, and may hide a call. Record each as JSON.";
const CUT_SHORT = "the stream stops before the end of its response, so calls may be missing. Record all of it.";

/** The events of a streaming API, which are joined into messages. */
export const streamFormat: TraceFormat = {
  name: "streamed events",
  recognises: (events) => events.some(joinerOf),
  read(events, log) {
    const messages = joinerOf(events.find(joinerOf)!)!(events, log);
    if (messages.length === 0) throw log.refusal(CUT_SHORT);
    log.messages = messages;
    readConversation(messages, log);
  },
};

function joinerOf(event: Fields): typeof joinChat | undefined {
  if (recordsOf(event.choices).some(({ delta }) => delta)) return joinChat;
  if (isResponsesEvent(event)) return joinResponses;
  if (/^(?:message|content_block)_(?:start|delta)$/.test(idOf(event.type))) return joinAnthropic;
  if (event.contentBlockDelta || event.contentBlockStart || event.type === "tool-input-available") {
    return (_, log) => {
      throw log.refusal("a Bedrock stream or a Vercel UI stream is not read. Save the finished messages instead.");
    };
  }
}

function joinChat(chunks: readonly Fields[], log: CallLog): Fields[] {
  const wholeList = (written: unknown): Fields[] => {
    const members = membersIn(written);
    if (members.every(isRecord)) return members;
    throw log.refusal(BROKEN);
  };
  const messages: Fields[] = [];
  let content = "";
  let calls: { index: unknown; id: unknown; name: string; arguments: string }[] = [];
  for (const chunk of chunks) {
    log.at = chunk;
    if (!Array.isArray(chunk.choices)) throw log.refusal(BROKEN);
    for (const choice of wholeList(chunk.choices)) {
      if (choice.index) throw log.refusal("the stream has several alternatives. Keep the one that the agent used.");
      const [delta = {}] = wholeList(choice.delta);
      content += idOf(delta.content);
      const fragments = delta.tool_calls ?? (delta.function_call ? { function: delta.function_call } : []);
      for (const { index, id, function: written } of wholeList(fragments)) {
        const { name, arguments: text } = fieldsOf(written);
        let call = calls.findLast((call) => call.index === index);
        // Some servers give every call the same index, and only a new id tells them apart.
        if (!call || id && call.id && id !== call.id && name) {
          call = { index, id, name: "", arguments: "" };
          calls.push(call);
        }
        if (name !== call.name) call.name += idOf(name);
        call.arguments += asText(text) ?? "";
      }
      if (!choice.finish_reason) continue;
      messages.push({ role: "assistant", content, tool_calls: calls.map((call) => ({ id: call.id, function: call })) });
      content = "";
      calls = [];
    }
  }
  if (content || calls.length > 0) throw log.refusal(CUT_SHORT);
  return messages;
}

function joinAnthropic(events: readonly Fields[], log: CallLog): Fields[] {
  const messages: Fields[] = [];
  let blocks: Map<unknown, Fields> | undefined;
  for (const event of events.filter(({ type }) => type !== "ping")) {
    log.at = event;
    const { partial_json: fragment, text } = fieldsOf(event.delta);
    const block = blocks?.get(event.index);
    if (event.type === "message_start") {
      if (blocks) throw log.refusal(CUT_SHORT);
      blocks = new Map(recordsOf(fieldsOf(event.message).content).map((block) => [block, block]));
    } else if (!blocks || fragment && !block) {
      throw log.refusal(BROKEN);
    } else if (event.type === "content_block_start") {
      const started = fieldsOf(event.content_block);
      if (!started.type || block?.name) throw log.refusal(BROKEN);
      blocks.set(event.index, { ...started });
    } else if (event.type === "message_stop") {
      messages.push({ role: "assistant", content: [...blocks.values()] });
      blocks = undefined;
    } else if (block) {
      if (fragment) block.input = (typeof block.input === "string" ? block.input : "") + idOf(fragment);
      if (text) block.text = idOf(block.text) + idOf(text);
    }
  }
  if (blocks) throw log.refusal(CUT_SHORT);
  return messages;
}

function joinResponses(events: readonly Fields[], log: CallLog): Fields[] {
  log.at = events.findLast(isResponsesEvent)!;
  if (log.at.type !== "response.completed") throw log.refusal(CUT_SHORT);
  const responses: Fields[] = [];
  let items: Fields[] = [];
  for (const { type, item, response } of events) {
    if (type === "response.output_item.done") items.push(fieldsOf(item));
    if (type !== "response.completed") continue;
    // Some servers leave the last event's output empty, and a logger may keep that event alone.
    const { output } = fieldsOf(response);
    responses.push({ output: items.length === 0 || callCount(output) > callCount(items) ? output : items });
    items = [];
  }
  return responses;
}

function callCount(items: unknown): number {
  return objectsIn(items).filter(({ type }) => idOf(type).endsWith("_call")).length;
}

function isResponsesEvent({ type }: Fields): boolean {
  return idOf(type).startsWith("response.");
}

/** Server-sent events as JSON lines with the same line numbers, or `undefined` for any other text. */
export function eventsAsLines(text: string): string | undefined {
  const start = /^(?:\s|(?:id|retry)?:.*[\r\n])*(?:data|event): ?(?:\{|[\w.]+\s+(?:data|id):)/;
  if (!start.test(text.slice(0, 2000))) return undefined;
  return text.replace(/^(?:data: ?(?:\[DONE\])?|(?:event|id|retry)?:.*)/gm, "");
}
