// Anthropic's and Bedrock's own APIs. Their libraries write and read the messages, and our endpoint sends them.
import type { createAnthropic } from "@ai-sdk/anthropic";
import { clip } from "../../core/base/text.ts";
import { isFilled, mapTexts, parsedOrNothing } from "../../core/base/values.ts";
import { LlmError } from "../../core/llm/failure.ts";
import type { Caller } from "../../core/llm/settings.ts";
import type { Api, ChatRequest, Complete, Completion, Reply, ToolCall } from "../../core/llm/types.ts";
import { fieldsOf } from "../../core/trials/traces/fields.ts";
import { usable } from "./context.ts";
import { cachedTokens, records, toolCall } from "./decode.ts";
import { Endpoint } from "./endpoint.ts";

type LanguageModel = ReturnType<ReturnType<typeof createAnthropic>>;
type Call = Parameters<LanguageModel["doGenerate"]>[0];
type Generated = Awaited<ReturnType<LanguageModel["doGenerate"]>>;
type Send = (url: string, headers: HeadersInit | undefined, body: string) => Promise<Response>;

export interface NativeSettings extends Pick<Caller, "id" | "params"> {
  api: "anthropic" | "bedrock";
  baseUrl: string;
  apiKey?: string;
  aws?: { region: string; accessKeyId?: string; secretAccessKey?: string; sessionToken?: string };
}

/** Each setting is given, even when empty, as the libraries would otherwise take it from the environment. */
async function modelOf(
  settings: NativeSettings,
  { noMoreCalls, tools }: ChatRequest,
  send: Send,
): Promise<LanguageModel> {
  const { api, id, params, baseUrl: baseURL, apiKey = "", aws } = settings;
  if (api === "bedrock") {
    const { createAmazonBedrock } = await import("@ai-sdk/amazon-bedrock");
    const fetch: typeof globalThis.fetch = (url, init) => send(String(url), init!.headers, init!.body as string);
    return createAmazonBedrock({ baseURL, apiKey, ...aws, fetch })(id);
  }
  const { createAnthropic } = await import("@ai-sdk/anthropic");
  // The library forbids calls by leaving the tools out, which a history with calls does not allow.
  const fields = { ...params, ...noMoreCalls && tools?.length && { tool_choice: { type: "none" } } };
  const fetch: typeof globalThis.fetch = (url, init) => {
    const body = JSON.parse(init!.body as string);
    const output_config = { ...body.output_config, ...fieldsOf(params.output_config) };
    const merged = { ...body, ...fields, ...isFilled(output_config) && { output_config } };
    return send(String(url), init!.headers, JSON.stringify(merged));
  };
  return createAnthropic({ baseURL, apiKey, fetch })(id);
}

export function nativeModel(endpoint: Endpoint, settings: NativeSettings): Complete {
  let refusesTemperature = false;
  return async function complete(request: ChatRequest): Promise<Reply> {
    let seconds = 0;
    let failure: unknown;
    const send: Send = async (url, headers, body) => {
      const sent = await endpoint.forward(url, headers, body, request).catch((error) =>
        Promise.reject(failure = error)
      );
      seconds = sent.seconds;
      return new Response(sent.value, { headers: { "content-type": "application/json" } });
    };
    const call = callOf(refusesTemperature ? { ...request, temperature: undefined } : request, settings);
    // Endpoints reject half a surrogate pair.
    call.prompt = mapTexts(call.prompt, (text) => text.toWellFormed());
    let generated: Generated;
    try {
      generated = await (await modelOf(settings, request, send)).doGenerate(call);
    } catch (error) {
      if (failure === undefined) {
        throw new LlmError(`the reply cannot be read: ${clip(String(error), 300)}`, "rejected");
      }
      const isTemperature = failure instanceof LlmError && failure.kind === "rejected" &&
        /temperature/i.test(failure.message);
      if (!isTemperature || call.temperature === undefined) throw failure;
      refusesTemperature = true;
      return await complete(request);
    }
    const wasDropped = refusesTemperature ||
      generated.warnings.some((one) => "feature" in one && one.feature === "temperature");
    const dropped = wasDropped && request.temperature !== undefined ? ["temperature"] : [];
    const reply = { ...completionOf(generated, settings.api), seconds, dropped };
    const stop = generated.finishReason.raw;
    if (stop?.startsWith("malformed_")) {
      throw Object.assign(new LlmError(`the provider could not read the model's reply (${stop})`, "model"), { reply });
    }
    return usable(reply, request, reply.usage.inTokens ?? undefined);
  };
}

function callOf({ turns, tools, temperature, jsonSchema }: ChatRequest, { api, params }: NativeSettings): Call {
  const calls = turns.flatMap((turn) => turn.role === "assistant" ? turn.reply.calls : []);
  const nameOf = (callId: string): string => calls.findLast(({ id }) => id === callId)!.name;
  const { max_tokens, temperature: own = temperature, ...rest } = params;
  return {
    prompt: turns.map((turn): Call["prompt"][number] => {
      if (turn.role === "assistant") return { role: "assistant", content: partsOf(turn.reply, api) };
      if (turn.role !== "tool") {
        return turn.role === "user"
          ? { role: "user", content: [{ type: "text", text: turn.text }] }
          : { role: "system", content: turn.text };
      }
      const output = { type: "text", value: turn.text } as const;
      return {
        role: "tool",
        content: [{ type: "tool-result", toolCallId: turn.callId, toolName: nameOf(turn.callId), output }],
      };
    }),
    tools: tools?.map(({ name, description, parameters }) => ({
      type: "function",
      name,
      description,
      inputSchema: parameters,
    })),
    temperature: own as number | undefined,
    maxOutputTokens: max_tokens as number | undefined,
    responseFormat: jsonSchema && { type: "json", schema: jsonSchema },
    // A signed request cannot be added to afterwards.
    providerOptions: api === "bedrock" && isFilled(rest)
      ? { bedrock: { additionalModelRequestFields: rest as never } }
      : undefined,
  };
}

/** Thinking goes back with its signature, which the library keeps in each part's metadata. */
function partsOf({ received, text }: Completion, api: Api): never[] {
  if (received.api !== api) return [{ type: "text", text }] as never[];
  return records(received.items).map(({ providerMetadata, input, ...part }) => ({
    ...part,
    input: typeof input === "string" ? parsedOrNothing(input) ?? {} : undefined,
    providerOptions: providerMetadata,
  })) as never[];
}

function completionOf({ content, finishReason, usage, response }: Generated, api: Api): Completion {
  const calls: ToolCall[] = [];
  for (const part of content) {
    if (part.type === "tool-call") calls.push(toolCall(part.toolCallId, part.toolName, part.input, calls));
  }
  const { total, cacheRead, cacheWrite } = usage.inputTokens;
  return {
    text: content.map((part) => part.type === "text" ? part.text : "").join(""),
    calls,
    cutShort: finishReason.unified === "length" || finishReason.raw === "model_context_window_exceeded",
    ...finishReason.unified === "content-filter" && { filtered: true },
    servedModel: response?.modelId ?? null,
    usage: {
      inTokens: total || null,
      outTokens: usage.outputTokens.total ?? null,
      costUsd: null,
      ...cachedTokens(cacheRead, cacheWrite),
    },
    received: { api, items: content },
  };
}
