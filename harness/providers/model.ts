import { isRecord } from "../../core/base/values.ts";
import { LlmError } from "../../core/llm/failure.ts";
import type { Api, ChatRequest, Complete, Completion, Reply, Turn } from "../../core/llm/types.ts";
import type { Fields } from "../../core/trials/traces/fields.ts";
import type { ApiRequest, Dialect, Endpoint } from "./endpoint.ts";
import { blameOutputCap } from "./failure.ts";
import { askChat, askResponses } from "./openai.ts";
import { truncation } from "./truncation.ts";

const DIALECTS: Record<Api, Dialect> = {
  chat: askChat,
  responses: askResponses,
  anthropic: async (...given) => (await import("./native.ts")).askAnthropic(...given),
  bedrock: async (...given) => (await import("./native.ts")).askBedrock(...given),
};

/** Request fields that can be done without, and how an endpoint says that it will not take one. */
const DISPENSABLE: Record<string, RegExp> = {
  temperature: /^(?=.*temperature)(?=.*(?:unsupported|n[o']t support|deprecated|not allowed|not permitted|only))/i,
  response_format: /response_format|json_schema|response.?schema|structured.output|json mode/i,
  text: /text\.format/i,
  tool_choice: /tool_choice/i,
  include: /encrypted.content/i,
};
const NEEDS_RESPONSES = /v1\/responses|not a chat model|OperationNotSupported|chatCompletion operation does not work/;

/** A model at an endpoint. It learns what the model refuses, so that only its first requests are sent twice. */
export function chatModel(
  endpoint: Endpoint,
  { id, api = "chat", params = {} }: { id: string; api?: Api; params?: Fields },
): Complete {
  const refused = new Set<string>();
  let needsValidArguments = false;
  let spentQuota: LlmError | undefined;

  return async function complete(request: ChatRequest): Promise<Reply> {
    const tried = api;
    const turns = needsValidArguments ? request.turns.map(withValidArguments) : request.turns;
    const sent = { fields: {} as Fields, dropped: [] as string[], seconds: 0, reply: {} as Fields };
    const beforeSend = (): void => {
      request.beforeSend?.();
      if (spentQuota) throw spentQuota;
    };

    async function post<Value>(asked: ApiRequest<Value>): Promise<Value> {
      // Bedrock has its temperature one level down.
      const fields = isRecord(asked.body.inferenceConfig) ? asked.body.inferenceConfig : asked.body;
      sent.fields = fields;
      sent.dropped = [...refused].filter((name) => fields[name] !== undefined);
      // A library leaves it out for a model that is known to refuse it.
      if (request.temperature !== undefined && !("temperature" in fields)) sent.dropped.push("temperature");
      for (const name of sent.dropped) delete fields[name];
      const decode = (reply: Fields, publicUrl: string): Value | undefined => {
        sent.reply = reply;
        return asked.decode(reply, publicUrl);
      };
      const { value, seconds } = await endpoint.post(id, { ...asked, decode }, { ...request, beforeSend });
      sent.seconds = seconds;
      return value;
    }

    let completion: Completion;
    try {
      completion = await DIALECTS[tried]({ ...request, turns, id, params }, post);
    } catch (error) {
      if (!(error instanceof LlmError)) throw error;
      const { kind, status, code, message } = error;
      const { fields } = sent;
      const field = Object.keys(DISPENSABLE)
        .find((name) => fields[name] !== undefined && DISPENSABLE[name].test(message));
      // Servers that parse the history refuse a model's own broken call: llama.cpp with 500, others with 400.
      const mayBeTheHistory = (kind === "rejected" || (kind === "transient" && status === 500)) &&
        turns === request.turns && turns.some((turn) => invalidArguments(turn).length > 0);
      if (kind === "quota") spentQuota = error;
      if (mayBeTheHistory) needsValidArguments = true;
      else if (kind !== "rejected") throw blameOutputCap(error, request);
      else if (tried === "chat" && NEEDS_RESPONSES.test(`${code} ${message}`)) api = "responses";
      else if (tried === "chat" && fields.max_tokens !== undefined && message.includes("max_completion_tokens")) {
        params = { max_completion_tokens: fields.max_tokens, ...params, max_tokens: undefined };
      } else if (field) refused.add(field);
      else throw error;
      return await complete(request);
    }

    const { fault, ...said } = completion;
    const reply = { ...said, seconds: sent.seconds, dropped: sent.dropped };
    const truncated = truncation(request, sent.reply);
    if (truncated) throw Object.assign(new LlmError(truncated, "rejected"), { reply });
    if (fault) throw Object.assign(new LlmError(fault, "model"), { reply });
    return reply;
  };
}

function invalidArguments(turn: Turn): string[] {
  const calls = turn.role === "assistant" ? turn.reply.calls : [];
  return calls.filter(({ args, argsText }) => !args || argsText.trim() === "").map(({ argsText }) => argsText);
}

function withValidArguments(turn: Turn): Turn {
  const invalid = invalidArguments(turn);
  if (turn.role !== "assistant" || invalid.length === 0) return turn;
  const mended = (key: string, value: string): string => key === "arguments" && invalid.includes(value) ? "{}" : value;
  return { ...turn, reply: { ...turn.reply, received: JSON.parse(JSON.stringify(turn.reply.received), mended) } };
}
