import { isRecord } from "../../core/base/values.ts";
import { contentText, records, textOrNull, toolCall, usageOf } from "./decode.ts";
import type { Dialect, ToolCall, Turn } from "../../core/llm/types.ts";

const UNFINISHED = ["failed", "cancelled", "queued", "in_progress"];

export const responsesDialect: Dialect = {
  path: "/responses",

  encode: ({ turns, tools, noMoreCalls, temperature, jsonSchema }, params) => ({
    input: turns.flatMap(itemsOf),
    // Here tools are strict unless they say otherwise, and few MCP schemas are.
    tools: tools?.length ? tools.map((tool) => ({ type: "function", ...tool, strict: false })) : undefined,
    temperature,
    store: false,
    // Nothing is stored, so a second turn must carry the reasoning of the first.
    include: tools?.length ? ["reasoning.encrypted_content"] : undefined,
    ...renamed(params),
    text: textSettings(params, jsonSchema),
    ...noMoreCalls && tools?.length ? { tool_choice: "none" } : {},
  }),

  decode(body) {
    const output = records(body.output);
    const details = body.incomplete_details;
    const cutShort = body.status === "incomplete";
    if (UNFINISHED.includes(body.status as string) || (output.length === 0 && !cutShort)) return undefined;
    const calls: ToolCall[] = [];
    for (const item of output.filter(({ type }) => type === "function_call")) {
      calls.push(toolCall(item.call_id, item.name, item.arguments, calls));
      item.call_id = calls.at(-1)!.id;
    }
    const messages = output.filter(({ type }) => type === "message");
    const final = messages.filter(({ phase }) => phase === "final_answer");
    return {
      text: (final.length > 0 ? final : messages).map(({ content }) => contentText(content)).join("\n\n"),
      calls,
      cutShort,
      ...isRecord(details) && details.reason === "content_filter" && { filtered: true },
      servedModel: textOrNull(body.model),
      usage: usageOf(body.usage),
      received: { api: "responses", items: output },
    };
  },
};

function textSettings({ text, verbosity }: Record<string, unknown>, schema: object | undefined): object | undefined {
  if (!text && !verbosity && !schema) return undefined;
  const format = schema && { type: "json_schema", name: "reply", strict: true, schema };
  return { format, verbosity, ...isRecord(text) && text };
}

function itemsOf(turn: Turn): unknown[] {
  if (turn.role === "tool") return [{ type: "function_call_output", call_id: turn.callId, output: turn.text }];
  if (turn.role !== "assistant") return [{ role: turn.role, content: turn.text }];
  const { received, text, calls } = turn.reply;
  return received.api === "responses" ? received.items : [
    ...text ? [{ role: "assistant", content: text }] : [],
    ...calls.map(({ id, name, argsText }) => ({ type: "function_call", call_id: id, name, arguments: argsText })),
  ];
}

/** Settings written for the chat API keep their meaning when a model turns out to need this one. */
function renamed(params: Record<string, unknown>): Record<string, unknown> {
  const { reasoning_effort: effort, max_tokens, max_completion_tokens, verbosity: _inText, ...rest } = params;
  return {
    max_output_tokens: max_completion_tokens ?? max_tokens,
    ...rest,
    ...effort !== undefined && { reasoning: { effort, ...isRecord(rest.reasoning) && rest.reasoning } },
  };
}
