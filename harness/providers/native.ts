// Anthropic's and Bedrock's own APIs. Their libraries write and read the messages, and our endpoint sends them.
import type { createAnthropic } from "@ai-sdk/anthropic";
import { clip } from "../../core/base/text.ts";
import { isFilled, parsedOrNothing } from "../../core/base/values.ts";
import { LlmError } from "../../core/llm/failure.ts";
import { type Api, type Completion, LONGEST_REPLY_TOKENS } from "../../core/llm/types.ts";
import { type Fields, fieldsOf, recordsOf } from "../../core/trials/traces/fields.ts";
import type { Dialect } from "./endpoint.ts";
import { FILTERED, toolCall } from "./openai.ts";

type LanguageModel = ReturnType<ReturnType<typeof createAnthropic>>;
type Call = Parameters<LanguageModel["doGenerate"]>[0];
type Asked = Parameters<Dialect>[0];

/** Placeholders, so that the libraries do not read the environment. Our endpoint adds the real URL and key. */
const STAND_INS = { baseURL: "http://endpoint.invalid", apiKey: "none" };

const FAULTS: Record<string, string> = {
  pause_turn: "the provider paused the model's turn before it had answered",
  model_context_window_exceeded: "the conversation overflowed the model's context",
  malformed_model_output: "the provider could not read the model's reply",
  malformed_tool_use: "the provider could not read the model's call",
};

export const askAnthropic: Dialect = async (asked, post) => {
  const { createAnthropic } = await import("@ai-sdk/anthropic");
  const { params, noMoreCalls, tools } = asked;
  return generate("anthropic", createAnthropic, asked, post, (body) => ({
    // The API needs a limit, and the library's is the model's highest, for which the cost cap has no room.
    max_tokens: Math.min(body.max_tokens as number, LONGEST_REPLY_TOKENS),
    ...params,
    output_config: params.output_config
      ? { ...fieldsOf(body.output_config), ...params.output_config }
      : body.output_config,
    // The library forbids calls by leaving the tools out, which a history with calls does not allow.
    ...noMoreCalls && tools?.length && { tool_choice: { type: "none" } },
  }));
};

export const askBedrock: Dialect = async (asked, post) => {
  const { createAmazonBedrock } = await import("@ai-sdk/amazon-bedrock");
  const { max_tokens: _limit, temperature: _temperature, ...rest } = asked.params;
  return generate("bedrock", createAmazonBedrock, asked, post, (body) => ({
    ...isFilled(rest) && { additionalModelRequestFields: { ...fieldsOf(body.additionalModelRequestFields), ...rest } },
  }));
};

/** `changes` gives the fields to put in the body that the library wrote. */
async function generate(
  api: Api,
  create: (settings: typeof STAND_INS & { fetch: typeof fetch }) => (id: string) => LanguageModel,
  asked: Asked,
  post: Parameters<Dialect>[1],
  changes: (body: Fields) => Fields,
): Promise<Completion> {
  const call = callOf(asked, api);
  let failure: unknown;
  let place = "";
  const send: typeof fetch = async (url, init) => {
    const body = JSON.parse(init!.body as string);
    // The libraries clamp a temperature, which would make two settings the same one. The API refuses it instead.
    const settings = body.inferenceConfig ?? body;
    settings.temperature &&= call.temperature;
    const headers = Object.entries(init!.headers!).filter(([name]) => name.startsWith("anthropic-"));
    const sending = post({
      path: String(url).slice(STAND_INS.baseURL.length),
      body: { ...body, ...changes(body) },
      headers: Object.fromEntries(headers),
      // A model that chooses to say nothing still gives a reason to stop.
      decode(reply, publicUrl): Fields | undefined {
        place = ` (at ${publicUrl})`;
        return reply.output || isFilled(reply.content) || reply.stop_reason ? reply : undefined;
      },
    });
    sending.catch((error) => failure = error);
    return Response.json(await sending);
  };
  try {
    const model = create({ ...STAND_INS, fetch: send })(asked.id);
    return completionOf(await model.doGenerate(call), api);
  } catch (error) {
    throw failure ?? new LlmError(`the reply cannot be read: ${faultIn(error)}${place}`, "rejected");
  }
}

/** The libraries say only "Invalid JSON response" of a reply that lacks a field, and name it in the error's causes. */
function faultIn(error: unknown): string {
  const { cause, issues } = fieldsOf(error);
  const [issue] = recordsOf(issues);
  if (issue) return `its ${[issue.path].flat().join(".")} is missing or malformed`;
  return cause ? faultIn(cause) : clip(String(error), 300);
}

function callOf({ turns, tools, temperature, jsonSchema, params }: Asked, api: Api): Call {
  return {
    prompt: turns.map((turn): Call["prompt"][number] => {
      if (turn.role === "assistant") return { role: "assistant", content: partsOf(turn.reply, api) };
      if (turn.role === "system") return { role: "system", content: turn.text };
      if (turn.role !== "tool") return { role: "user", content: [{ type: "text", text: turn.text }] };
      const output = { type: "text", value: turn.text } as const;
      // Both APIs match a result to its call by the id alone.
      return { role: "tool", content: [{ type: "tool-result", toolCallId: turn.callId, toolName: "", output }] };
    }),
    tools: tools?.map(({ parameters, ...tool }) => ({ type: "function", ...tool, inputSchema: parameters })),
    temperature: params.temperature as number ?? temperature,
    maxOutputTokens: params.max_tokens as number | undefined,
    responseFormat: jsonSchema && { type: "json", schema: jsonSchema },
  };
}

/** Thinking goes back with its signature, which the library keeps in each part's metadata. */
function partsOf({ received, text }: Completion, api: Api): never[] {
  if (received.api !== api) return [{ type: "text", text }] as never[];
  return recordsOf(received.items).map(({ providerMetadata, input, ...part }) => ({
    ...part,
    input: typeof input === "string" ? parsedOrNothing(input) ?? {} : undefined,
    providerOptions: providerMetadata,
  })) as never[];
}

function completionOf(generated: Awaited<ReturnType<LanguageModel["doGenerate"]>>, api: Api): Completion {
  const { content, finishReason: { unified, raw = "" }, usage, response } = generated;
  const { total, cacheRead, cacheWrite } = usage.inputTokens;
  return {
    text: content.map((part) => part.type === "text" ? part.text : "").join(""),
    calls: content.filter((part) => part.type === "tool-call")
      .map(({ toolCallId, toolName, input }) => toolCall(toolCallId, toolName, input)),
    cutShort: unified === "length",
    fault: unified === "content-filter" ? FILTERED : FAULTS[raw],
    servedModel: response?.modelId ?? null,
    usage: {
      inTokens: total || null,
      outTokens: usage.outputTokens.total ?? null,
      costUsd: null,
      cacheRead,
      cacheWrite,
    },
    received: { api, items: content },
  };
}
