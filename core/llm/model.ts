import { chatDialect } from "./chat_dialect.ts";
import type { Endpoint } from "./endpoint.ts";
import { LlmError } from "./failure.ts";
import { responsesDialect } from "./responses_dialect.ts";
import type { Api, ChatRequest, Dialect, Reply, Turn } from "./types.ts";

const DIALECTS: Record<Api, Dialect> = { chat: chatDialect, responses: responsesDialect };

/** Request fields that can be done without, and how an endpoint says that it will not take one. */
const DISPENSABLE: Record<string, RegExp> = {
  temperature: /^(?=.*temperature)(?=.*(?:unsupported|not support|deprecated|not allowed|not permitted|only))/i,
  response_format: /response_format|json_schema|response.?schema|structured.output|json mode/i,
  text: /text\.format/i,
  tool_choice: /tool_choice/i,
};

/** Sends one request. Throws `LlmError`, or the reason of the request's signal. */
export type Complete = (request: ChatRequest) => Promise<Reply>;

export interface ModelSettings {
  id: string;
  /** Default: `chat`, until the endpoint points to the other. */
  api?: Api;
  /** Further request fields, sent as they are. */
  params?: Record<string, unknown>;
}

/** A model at an endpoint. It learns what the model refuses, so that only its first requests are sent twice. */
export function chatModel(endpoint: Endpoint, { id, api = "chat", params = {} }: ModelSettings): Complete {
  const refused = new Set<string>();
  let needsValidArguments = false;
  return async (request) => {
    while (true) {
      const tried = api;
      const { path, encode, decode } = DIALECTS[tried];
      const turns = needsValidArguments ? request.turns.map(withValidArguments) : request.turns;
      const body: Record<string, unknown> = { model: id, ...encode({ ...request, turns }, params) };
      const dropped = [...refused].filter((field) => body[field] !== undefined);
      for (const field of dropped) delete body[field];
      try {
        const { value, seconds } = await endpoint.post(path, body, decode, request);
        return { ...value, seconds, dropped };
      } catch (error) {
        if (!(error instanceof LlmError)) throw error;
        // Servers that parse the history refuse a model's own broken call: llama.cpp with 500, others with 400.
        const mayBeTheHistory = (error.kind === "rejected" || error.status === 500) && turns === request.turns &&
          turns.some((turn) => invalidArguments(turn).length > 0);
        if (mayBeTheHistory) {
          needsValidArguments = true;
          continue;
        }
        if (error.kind !== "rejected") throw error;
        const field = Object.keys(DISPENSABLE).find((name) =>
          body[name] !== undefined && DISPENSABLE[name].test(error.message)
        );
        if (tried === "chat" && error.message.includes("/v1/responses")) api = "responses";
        else if (field) refused.add(field);
        else throw error;
      }
    }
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
