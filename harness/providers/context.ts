import { count } from "../../core/base/text.ts";
import { isRecord } from "../../core/base/values.ts";
import { LlmError } from "../../core/llm/failure.ts";
import type { ChatRequest, Reply } from "../../core/llm/types.ts";

/** What tokenizers never join to its like: a few characters of an unspaced script, a word, digits, or symbols. */
const PIECE = /[\p{sc=Han}\p{sc=Hira}\p{sc=Kana}]{1,3}|[\p{L}\p{M}]{1,12}|\p{N}{1,3}|[^\s\p{L}\p{M}\p{N}]{2,}/gu;
/** Shorter prompts fit the smallest usual context. */
const SHORTEST_CUT_PROMPT = 2000;
/** Below this many tokens, a count says too little of whether the tools were read. */
const SMALLEST_TOOL_LIST = 80;
/** A count below this share of an estimate that is already low is no matter of tokenizers. */
const LEAST_SHARE = 0.7;

/** A low estimate. It leaves out the model's own turns and the tools' schemas, which chat templates may shorten. */
export function leastPromptTokens({ turns, tools = [] }: ChatRequest): number {
  const texts = [
    ...turns.map((turn) => turn.role === "assistant" ? "" : turn.text),
    ...tools.map(({ description = "" }) => description),
  ];
  return texts.reduce((sum, text) => sum + (text.match(PIECE)?.length ?? 0), 0);
}

/** The most of the prompt that a reply's body says was read. Some providers count cached tokens apart. */
export function promptTokensRead({ usage, timings, system_fingerprint }: Record<string, unknown>): number | undefined {
  if (!isRecord(usage)) return undefined;
  const counted = Number(usage.prompt_tokens ?? usage.input_tokens);
  const holders = [usage, usage.prompt_tokens_details, usage.input_tokens_details, timings].filter(isRecord);
  const cached = holders.flatMap(Object.entries)
    .filter(([name, value]) => /cache/i.test(name) && typeof value === "number")
    .reduce((sum, [, value]) => sum + value, 0);
  if (!(counted > 0)) return undefined;
  return system_fingerprint === "fp_ollama" && cached <= counted ? counted : counted + cached;
}

/** Throws for a reply that came with HTTP 200, and must not be scored as an answer. */
export function usable(reply: Reply, request: ChatRequest, tokensRead: number | undefined): Reply {
  const truncated = truncation(request, tokensRead);
  if (!truncated && !reply.filtered) return reply;
  const message = truncated ?? "the provider's filter cut the reply off (content_filter)";
  throw Object.assign(new LlmError(message, truncated ? "rejected" : "model"), { reply });
}

/** Why a reply cannot be scored, if the endpoint dropped part of the prompt and answered all the same. */
function truncation(request: ChatRequest, tokensRead: number | undefined): string | undefined {
  if (tokensRead === undefined) return undefined;
  const ofTools = leastPromptTokens({ ...request, turns: [] });
  if (ofTools >= SMALLEST_TOOL_LIST && tokensRead < ofTools / 2 && !request.noMoreCalls) {
    return `the endpoint read ${tokensRead} tokens, too few to hold the ${count(request.tools!.length, "tool")} that ` +
      "were sent, so it dropped them. Serve the model with a chat template that has tools";
  }
  const sent = leastPromptTokens(request);
  if (sent < SHORTEST_CUT_PROMPT || tokensRead >= sent * LEAST_SHARE) return undefined;
  return `the endpoint read ${tokensRead} tokens of a prompt of at least ${sent}, so it dropped part of it. ` +
    "Raise the server's context size: for Ollama, set OLLAMA_CONTEXT_LENGTH and restart it";
}

/** A prompt that would fit but for the output cap is the config's fault, and must not become a score. */
export function blameOutputCap(error: LlmError, request: ChatRequest): LlmError {
  if (error.kind !== "model") return error;
  const size = (pattern: RegExp): number => Number(pattern.exec(error.message)?.[1]);
  const context = size(/context length (?:is|of) (?:only )?(\d+)/);
  const output = size(/(\d+) (?:output tokens|(?:tokens )?(?:in|for) the (?:output|completion))/);
  const total = size(/(?:total of|requested) (?:about |at least )?(\d+) tokens/);
  // vLLM stops counting once the prompt is too long, so the size that it states can be far too low.
  const prompt = Math.max(size(/(\d+) input tokens/) || total - output || 0, leastPromptTokens(request));
  const isCap = (output > 0 && prompt < context) || /max_\w*tokens\W+ is too large/.test(error.message);
  if (!isCap) return error;
  const message = `max_tokens leaves no room for the prompt. Lower it in the model's params. ${error.message}`;
  return new LlmError(message, "rejected", error.status);
}
