import { LlmError } from "../../core/llm/failure.ts";
import type { ChatRequest, Complete, Dialect, Reply, Turn } from "../../core/llm/types.ts";
import { chatDialect } from "./chat_dialect.ts";
import { blameOutputCap, promptTokensRead, usable } from "./context.ts";
import type { Endpoint } from "./endpoint.ts";
import { responsesDialect } from "./responses_dialect.ts";

type OpenAiApi = "chat" | "responses";

const DIALECTS: Record<OpenAiApi, Dialect> = { chat: chatDialect, responses: responsesDialect };

/** Request fields that can be done without, and how an endpoint says that it will not take one. */
const DISPENSABLE: Record<string, RegExp> = {
  temperature: /^(?=.*temperature)(?=.*(?:unsupported|not support|deprecated|not allowed|not permitted|only))/i,
  response_format: /response_format|json_schema|response.?schema|structured.output|json mode/i,
  text: /text\.format/i,
  tool_choice: /tool_choice/i,
  include: /encrypted.content/i,
};

const NEEDS_RESPONSES = /v1\/responses|not a chat model|OperationNotSupported|chatCompletion operation does not work/;

export interface ModelSettings {
  id: string;
  /** Default: `chat`, until the endpoint points to the other. */
  api?: OpenAiApi;
  /** Further request fields, sent as they are. */
  params?: Record<string, unknown>;
}

/** A model at an endpoint. It learns what the model refuses, so that only its first requests are sent twice. */
export function chatModel(endpoint: Endpoint, { id, api = "chat", params = {} }: ModelSettings): Complete {
  const refused = new Set<string>();
  let needsValidArguments = false;
  let spentQuota: LlmError | undefined;

  async function ask(request: ChatRequest): Promise<{ reply: Reply; tokensRead: number | undefined }> {
    const beforeSend = (): void => {
      request.beforeSend?.();
      if (spentQuota) throw spentQuota;
    };
    while (true) {
      const tried = api;
      const { path, encode, decode } = DIALECTS[tried];
      const turns = needsValidArguments ? request.turns.map(withValidArguments) : request.turns;
      const body: Record<string, unknown> = { model: id, ...encode({ ...request, turns }, params) };
      const dropped = [...refused].filter((field) => body[field] !== undefined);
      for (const field of dropped) delete body[field];
      let tokensRead: number | undefined;
      const read: Dialect["decode"] = (received) => {
        tokensRead = promptTokensRead(received);
        return decode(received);
      };
      try {
        const { value, seconds } = await endpoint.post(path, body, read, { ...request, beforeSend });
        return { reply: { ...value, seconds, dropped }, tokensRead };
      } catch (error) {
        if (!(error instanceof LlmError)) throw error;
        if (error.kind === "quota") spentQuota = error;
        const isServerError = error.kind === "transient" && error.status === 500;
        // Servers that parse the history refuse a model's own broken call: llama.cpp with 500, others with 400.
        const mayBeTheHistory = (error.kind === "rejected" || isServerError) && turns === request.turns &&
          turns.some((turn) => invalidArguments(turn).length > 0);
        if (mayBeTheHistory) {
          needsValidArguments = true;
          continue;
        }
        if (error.kind !== "rejected") throw blameOutputCap(error, request);
        const field = Object.keys(DISPENSABLE).find((name) =>
          body[name] !== undefined && DISPENSABLE[name].test(error.message)
        );
        if (tried === "chat" && NEEDS_RESPONSES.test(error.message)) api = "responses";
        else if (body.max_tokens !== undefined && error.message.includes("max_completion_tokens")) {
          params = { max_completion_tokens: body.max_tokens, ...params, max_tokens: undefined };
        } else if (field) refused.add(field);
        else throw error;
      }
    }
  }

  return async (request) => {
    const { reply, tokensRead } = await ask(request);
    return usable(reply, request, tokensRead);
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
