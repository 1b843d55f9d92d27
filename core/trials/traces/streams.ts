import { isRecord } from "../../base/values.ts";
import { type Fields, fieldsOf, idOf, membersIn, recordsOf } from "./fields.ts";
import type { CallLog, TraceFormat } from "./log.ts";
import { conversationFormat } from "./messages/conversation.ts";

/** A streaming API: how to know its events, and how to join them into the messages that they spell. */
function streamFormat(
  name: string,
  isEvent: (item: Fields) => boolean,
  join: (events: readonly Fields[], log: CallLog) => Fields[],
): TraceFormat {
  return {
    names: [name],
    recognises: (items) => items.some(isEvent),
    read(items, log) {
      const messages = join(items, log);
      if (messages.length === 0) throw cutShort(log);
      conversationFormat.read(messages, log);
      log.formats.clear();
    },
  };
}

function unreadStream(name: string, isEvent: (item: Fields) => boolean): TraceFormat {
  const refuse = (_events: unknown, log: CallLog): never => {
    throw log.refusal(`these are fragments of a ${name}, which are not read. Save the finished messages instead.`);
  };
  return { ...streamFormat(name, isEvent, refuse), names: [] };
}

function cutShort(log: CallLog): Error {
  return log.refusal("the stream stops before the end of its response, so calls may be missing. Record all of it.");
}

function objectsIn(written: unknown, log: CallLog): Fields[] {
  const members = membersIn(written);
  if (members.every(isRecord)) return members;
  throw log.refusal("part of this chunk is not an object, and may hide a call. Save each chunk as JSON.");
}

function joinChat(chunks: readonly Fields[], log: CallLog): Fields[] {
  const messages: Fields[] = [];
  let open: { id: unknown; function: { name: string; arguments: string } }[] | undefined;
  let said = "";
  const byIndex = new Map<unknown, NonNullable<typeof open>[number]>();
  for (const chunk of chunks) {
    log.at = chunk;
    if (!Array.isArray(chunk.choices)) throw log.refusal("not a chunk of the stream. Save the chunks alone.");
    for (const { index, delta, finish_reason } of objectsIn(chunk.choices, log)) {
      if (index) throw log.refusal("the stream has several alternatives. Keep the one that the agent used.");
      const { tool_calls, function_call, role, content } = objectsIn(delta, log)[0] ?? {};
      said += idOf(content);
      const fragments = objectsIn(tool_calls ?? (function_call ? { function: function_call } : []), log);
      if (fragments.length > 0 || content || role && !messages.length) open ??= [];
      for (const { index, id, function: written } of fragments) {
        const { name, arguments: text } = fieldsOf(written);
        let call = byIndex.get(index);
        // Some servers give every call the same index, and only a new id tells them apart.
        if (!call || id && call.id && id !== call.id && name) {
          byIndex.set(index, call = { id, function: { name: "", arguments: "" } });
          open!.push(call);
        }
        if (name !== call.function.name) call.function.name += idOf(name);
        call.function.arguments += typeof text === "object" && text ? JSON.stringify(text) : idOf(text);
      }
      if (!finish_reason) continue;
      messages.push({ role: "assistant", content: said, tool_calls: open });
      said = "";
      open = undefined;
      byIndex.clear();
    }
  }
  if (open) throw cutShort(log);
  return messages;
}

function joinAnthropic(events: readonly Fields[], log: CallLog): Fields[] {
  const messages: Fields[] = [];
  let blocks: Map<unknown, Fields> | undefined;
  for (const event of events) {
    log.at = event;
    const { type, index } = event;
    const fragment = fieldsOf(event.delta).partial_json;
    if (type === "message_start") {
      if (blocks) throw cutShort(log);
      blocks = new Map(recordsOf(fieldsOf(event.message).content).map((block) => [block, block]));
    } else if (!blocks && type !== "ping") {
      throw log.refusal("not part of a streamed message. Record the stream from message_start, and nothing else.");
    } else if (type === "content_block_start") {
      const block = fieldsOf(event.content_block);
      if (!block.type) throw log.refusal("a block starts without its type. Record each event whole.");
      if (blocks!.get(index)?.name) throw log.refusal("a block has the index of a call. Record each event once.");
      blocks!.set(index, { ...block });
    } else if (fragment) {
      const block = blocks!.get(index);
      if (!block) throw log.refusal("a fragment of a block that never started. Record the whole stream.");
      block.input = (typeof block.input === "string" ? block.input : "") + idOf(fragment);
    } else if (fieldsOf(event.delta).type === "text_delta" && blocks!.has(index)) {
      const block = blocks!.get(index)!;
      block.text = idOf(block.text) + idOf(fieldsOf(event.delta).text);
    } else if (type === "message_stop") {
      messages.push({ role: "assistant", content: [...blocks!.values()] });
      blocks = undefined;
    }
  }
  if (blocks) throw cutShort(log);
  return messages;
}

function joinResponses(events: readonly Fields[], log: CallLog): Fields[] {
  const responses: Fields[] = [];
  let items: Fields[] = [];
  for (const { type, item, response } of events) {
    if (type === "response.output_item.done") items.push(fieldsOf(item));
    if (type !== "response.completed") continue;
    // Some servers leave the last event's output empty, and a logger may keep that event alone.
    const { output } = fieldsOf(response);
    const isOutputFuller = items.length === 0 || callCount(output) > callCount(items);
    responses.push({ output: isOutputFuller ? output : items });
    items = [];
  }
  log.at = events.at(-1);
  if (events.findLast(isResponsesEvent)!.type !== "response.completed") throw cutShort(log);
  return responses;
}

function callCount(items: unknown): number {
  return recordsOf(membersIn(items)).filter(({ type }) => idOf(type).endsWith("_call")).length;
}

function isResponsesEvent({ type }: Fields): boolean {
  return idOf(type).startsWith("response.");
}

export const STREAM_FORMATS: readonly TraceFormat[] = [
  streamFormat("OpenAI Chat stream", ({ choices }) => recordsOf(choices).some((choice) => choice.delta), joinChat),
  streamFormat("OpenAI Responses stream", isResponsesEvent, joinResponses),
  streamFormat(
    "Anthropic stream",
    ({ type }) => /^(?:message|content_block)_(?:start|delta)$/.test(idOf(type)),
    joinAnthropic,
  ),
  unreadStream("Bedrock stream", (item) => "contentBlockDelta" in item || "contentBlockStart" in item),
  unreadStream("Vercel UI message stream", ({ type }) => type === "tool-input-available"),
];

/** Server-sent events as JSON lines with the same line numbers, or `undefined` for any other text. */
export function eventsAsLines(text: string): string | undefined {
  const start = /^(?:\s|(?:id|retry)?:.*[\r\n])*(?:data|event): ?(?:\{|[\w.]+\s+(?:data|id):)/;
  if (!start.test(text.slice(0, 2000))) return undefined;
  return text.replace(/^(?:data: ?(?:\[DONE\])?|(?:event|id|retry)?:.*)/gm, "");
}
