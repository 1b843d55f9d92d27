// OpenAI's chat and Responses APIs, as the many services that copy them speak them.
import { asText, countKeys, isRecord, parsedOrNothing } from "../../core/base/values.ts";
import { parseJson } from "../../core/input/json.ts";
import { LIMITS } from "../../core/input/limits.ts";
import { unlessRefused } from "../../core/input/parsed.ts";
import type { Completion, ToolCall, Turn, Usage } from "../../core/llm/types.ts";
import { type Fields, fieldsOf, recordsOf } from "../../core/trials/traces/fields.ts";
import type { Dialect } from "./endpoint.ts";

export const FILTERED = "the provider's filter cut the reply off (content_filter)";

export const askChat: Dialect = ({ id, params, turns, tools, noMoreCalls, temperature, jsonSchema: schema }, post) =>
  post({
    path: "/chat/completions",
    body: {
      model: id,
      messages: turns.flatMap(messagesOf),
      tools: tools?.length ? tools.map((tool) => ({ type: "function", function: tool })) : undefined,
      temperature,
      response_format: schema && { type: "json_schema", json_schema: { name: "reply", strict: true, schema } },
      ...params,
      ...noMoreCalls && tools?.length && { tool_choice: "none" },
    },
    decode: chatCompletion,
  });

function messagesOf(turn: Turn): unknown[] {
  if (turn.role === "assistant") return turn.reply.received.items;
  return [{ role: turn.role, ...turn.role === "tool" && { tool_call_id: turn.callId }, content: turn.text }];
}

function chatCompletion(body: Fields): Completion | undefined {
  const { message: given, finish_reason: reason } = recordsOf(body.choices)[0] ?? {};
  // Gemini adds its reason, as in "content_filter: RECITATION", and may then send no message.
  const fault = String(reason).startsWith("content_filter") ? FILTERED : undefined;
  const message = given ?? (fault && { role: "assistant", content: "" });
  if (!isRecord(message)) return undefined;
  // Calls count whatever `finish_reason` says.
  const calls = callsIn(recordsOf(message.tool_calls), "id");
  const text = contentText(message.content) || contentText(message.refusal);
  // A model that chooses to say nothing still finishes. A gateway whose upstream fell silent gives no reason.
  if (!text.trim() && calls.length === 0 && !reason) return undefined;
  const cutShort = reason === "length" || reason === "model_length";
  return { text, calls, cutShort, fault, ...billOf(body), received: { api: "chat", items: [message] } };
}

export const askResponses: Dialect = ({ id, params, turns, tools, noMoreCalls, temperature, jsonSchema }, post) => {
  // Settings written for the chat API keep their meaning when a model turns out to need this one.
  const { reasoning_effort: effort, max_tokens, max_completion_tokens, verbosity, text, ...rest } = params;
  const format = jsonSchema && { type: "json_schema", name: "reply", strict: true, schema: jsonSchema };
  const body = {
    model: id,
    input: turns.flatMap(itemsOf),
    // Here tools are strict unless they say otherwise, and few MCP schemas are.
    tools: tools?.length ? tools.map((tool) => ({ type: "function", ...tool, strict: false })) : undefined,
    temperature,
    store: false,
    // Nothing is stored, so a second turn must carry the reasoning of the first.
    include: tools?.length ? ["reasoning.encrypted_content"] : undefined,
    max_output_tokens: max_completion_tokens ?? max_tokens,
    ...rest,
    reasoning: effort === undefined ? rest.reasoning : { effort, ...fieldsOf(rest.reasoning) },
    text: text || verbosity || format ? { format, verbosity, ...fieldsOf(text) } : undefined,
    ...noMoreCalls && tools?.length && { tool_choice: "none" },
  };
  return post({ path: "/responses", body, decode: responsesCompletion });
};

function itemsOf(turn: Turn): unknown[] {
  if (turn.role === "tool") return [{ type: "function_call_output", call_id: turn.callId, output: turn.text }];
  if (turn.role !== "assistant") return [{ role: turn.role, content: turn.text }];
  const { received, text, calls } = turn.reply;
  return received.api === "responses" ? received.items : [
    ...text ? [{ role: "assistant", content: text }] : [],
    ...calls.map(({ id, name, argsText }) => ({ type: "function_call", call_id: id, name, arguments: argsText })),
  ];
}

function responsesCompletion(body: Fields): Completion | undefined {
  const items = recordsOf(body.output);
  const cutShort = body.status === "incomplete";
  const isUnfinished = ["failed", "cancelled", "queued", "in_progress"].includes(body.status as string);
  if (isUnfinished || (items.length === 0 && !cutShort)) return undefined;
  const calls = callsIn(items.filter(({ type }) => type === "function_call"), "call_id");
  // Commentary goes with a call, and is never the answer.
  const messages = items.filter(({ type, phase }) =>
    type === "message" && (calls.length > 0 || phase !== "commentary")
  );
  return {
    text: messages.map(({ content }) => contentText(content)).join("\n\n"),
    calls,
    cutShort,
    fault: fieldsOf(body.incomplete_details).reason === "content_filter" ? FILTERED : undefined,
    ...billOf(body),
    received: { api: "responses", items },
  };
}

function textOf(value: unknown): string {
  return typeof value === "string" ? value : "";
}

/** The visible text of a message's content: a string, or parts of which some may be reasoning. */
function contentText(content: unknown): string {
  const parts = recordsOf(content).filter(({ type }) => ["text", "output_text", "refusal"].includes(type as string));
  return textOf(content) || parts.map((part) => textOf(part.text ?? part.refusal)).join("");
}

/** A call whose id is missing or taken gets a new one, also in the item that goes back to the provider. */
function callsIn(items: Fields[], idField: string): ToolCall[] {
  const taken = new Set([""]);
  return items.map((item) => {
    // Nine letters or digits: the one form that every chat template accepts.
    if (taken.has(textOf(item[idField]))) item[idField] = crypto.randomUUID().slice(-9);
    const id = item[idField] as string;
    const { name, arguments: args } = isRecord(item.function) ? item.function : item;
    taken.add(id);
    return toolCall(id, textOf(name), asText(args) ?? "{}");
  });
}

export function toolCall(id: string, name: string, argsText: string): ToolCall {
  const args = parsedOrNothing(argsText.trim() === "null" ? "{}" : argsText.trim() || "{}");
  const isValid = isRecord(args) && countKeys(args, LIMITS.nesting) !== undefined;
  // Only our own parser keeps every digit of a long integer.
  const exact = isValid && /\d{16}/.test(argsText) ? unlessRefused(() => parseJson(argsText, name)) : args;
  return { id, name, args: isValid ? exact as ToolCall["args"] : undefined, argsText };
}

function billOf({ model, usage }: Fields): Pick<Completion, "servedModel" | "usage"> {
  return { servedModel: textOf(model) || null, usage: usageOf(fieldsOf(usage)) };
}

function usageOf(given: Fields): Usage {
  const amount = (value: unknown): number | null => typeof value === "number" && value >= 0 ? value : null;
  const inTokens = amount(given.prompt_tokens ?? given.input_tokens);
  // With the user's own upstream key, OpenRouter's `cost` is only its fee.
  const upstream = amount(given.is_byok && fieldsOf(given.cost_details).upstream_inference_cost) ?? 0;
  const fee = amount(given.cost);
  const costUsd = fee === null ? null : fee + upstream;
  // No prompt is empty: 0 is from a server that does not count.
  if (inTokens === 0) return { inTokens: null, outTokens: null, costUsd };
  const stated = amount(given.completion_tokens ?? given.output_tokens);
  // Some providers leave reasoning tokens out of the completion count, and charge for them all the same.
  const rest = amount((amount(given.total_tokens) ?? NaN) - (inTokens ?? NaN));
  const details = fieldsOf(given.prompt_tokens_details ?? given.input_tokens_details);
  const cacheRead = amount(details.cached_tokens);
  const cacheWrite = amount(details.cache_write_tokens ?? given.cache_creation_input_tokens);
  const outTokens = rest === null ? stated : Math.max(rest, stated ?? 0);
  return { inTokens, outTokens, costUsd, ...cacheRead && { cacheRead }, ...cacheWrite && { cacheWrite } };
}
