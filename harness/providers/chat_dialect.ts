import { isRecord } from "../../core/base/values.ts";
import { contentText, records, textOrNull, toolCall, usageOf } from "./decode.ts";
import type { Dialect, ToolCall, Turn } from "../../core/llm/types.ts";

export const chatDialect: Dialect = {
  path: "/chat/completions",

  encode: ({ turns, tools, noMoreCalls, temperature, jsonSchema }, params) => ({
    messages: turns.flatMap(messagesOf),
    tools: tools?.length ? tools.map((tool) => ({ type: "function", function: tool })) : undefined,
    temperature,
    response_format: jsonSchema &&
      { type: "json_schema", json_schema: { name: "reply", strict: true, schema: jsonSchema } },
    ...params,
    ...noMoreCalls && tools?.length ? { tool_choice: "none" } : {},
  }),

  decode(body) {
    const choice = records(body.choices)[0];
    // Gemini adds its reason, as in "content_filter: RECITATION", and may then send no message.
    const isFiltered = String(choice?.finish_reason).startsWith("content_filter");
    const message = choice?.message ?? (isFiltered ? { role: "assistant", content: "" } : undefined);
    if (!isRecord(message)) return undefined;
    // Calls count whatever `finish_reason` says.
    const calls: ToolCall[] = [];
    for (const given of records(message.tool_calls)) {
      const { name, arguments: args } = isRecord(given.function) ? given.function : given;
      calls.push(toolCall(given.id, name, args, calls));
      given.id = calls.at(-1)!.id;
    }
    const text = contentText(message.content) || contentText(message.refusal);
    // A model that chooses to say nothing still finishes. A gateway whose upstream fell silent gives no reason.
    if (!text.trim() && calls.length === 0 && !choice.finish_reason) return undefined;
    return {
      text,
      calls,
      cutShort: choice.finish_reason === "length" || choice.finish_reason === "model_length",
      ...isFiltered && { filtered: true },
      servedModel: textOrNull(body.model),
      usage: usageOf(body.usage),
      received: { api: "chat", items: [message] },
    };
  },
};

function messagesOf(turn: Turn): unknown[] {
  if (turn.role === "assistant") return turn.reply.received.items;
  return [{ role: turn.role, ...turn.role === "tool" && { tool_call_id: turn.callId }, content: turn.text }];
}
