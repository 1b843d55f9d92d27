import { count } from "../../core/base/text.ts";
import { isRecord } from "../../core/base/values.ts";
import type { ChatRequest, Tool, Turn } from "../../core/llm/types.ts";
import { type Fields, fieldsOf } from "../../core/trials/traces/fields.ts";

/** Text that takes at least one token: a few characters of an unspaced script, a word, digits, or symbols. */
const PIECE = /[\p{sc=Han}\p{sc=Hira}\p{sc=Kana}]{1,3}|[\p{L}\p{M}]{1,12}|\p{N}{1,3}|[^\s\p{L}\p{M}\p{N}]{2,}/gu;
/** Shorter prompts fit the smallest usual context. */
const SHORTEST_CUT_PROMPT = 2000;
/** The estimate is already low, so no tokenizer explains a count below this share of it. */
const LEAST_SHARE = 0.7;

/** Cached, as each request repeats the tools and the earlier turns. */
const pieceCounts = new WeakMap<Turn | Tool, number>();

/** A low estimate. Chat templates may shorten the model's own turns, and keep only the names of a tool's parameters. */
export function leastPromptTokens({ turns, tools = [] }: ChatRequest): number {
  const piecesIn = (part: Turn | Tool): number => {
    const texts = "parameters" in part
      ? [part.name, part.description, ...Object.keys(fieldsOf(part.parameters.properties))]
      : ["text" in part ? part.text : ""];
    return texts.join(" ").match(PIECE)?.length ?? 0;
  };
  return [...turns, ...tools].reduce((sum, part) => sum + pieceCounts.getOrInsertComputed(part, piecesIn), 0);
}

/** The most of the prompt that a reply's body says was read. Some providers count cached tokens apart. */
function promptTokensRead({ usage: given, timings, system_fingerprint }: Fields): number | undefined {
  const usage = fieldsOf(given);
  const counted = Number(usage.prompt_tokens ?? usage.input_tokens ?? usage.inputTokens);
  const holders = [usage, usage.prompt_tokens_details, usage.input_tokens_details, timings].filter(isRecord);
  const cached = holders.flatMap(Object.entries)
    .filter(([name, value]) => /cache/i.test(name) && typeof value === "number")
    .reduce((sum, [, value]) => sum + value, 0);
  if (!(counted > 0)) return undefined;
  return system_fingerprint === "fp_ollama" && cached <= counted ? counted : counted + cached;
}

/** Why a reply cannot be scored, if the endpoint dropped part of the prompt and answered all the same. */
export function truncation(request: ChatRequest, reply: Fields): string | undefined {
  const tokensRead = promptTokensRead(reply);
  if (tokensRead === undefined) return undefined;
  // Tools that may not be called need not be shown.
  const tools = request.noMoreCalls ? [] : request.tools ?? [];
  const ofTools = leastPromptTokens({ turns: [], tools });
  if (tokensRead < ofTools / 2) {
    return `the endpoint read ${tokensRead} tokens, too few to hold the ${count(tools.length, "tool")} in ` +
      "the request, so it dropped the tools. Serve the model with a chat template that has tools";
  }
  // Counting is slow, and a text has no more pieces than characters.
  const atMost = request.turns.reduce((sum, turn) => sum + ("text" in turn ? turn.text.length : 0), ofTools);
  const sent = atMost < SHORTEST_CUT_PROMPT ? 0 : leastPromptTokens({ ...request, tools });
  if (sent < SHORTEST_CUT_PROMPT || tokensRead >= sent * LEAST_SHARE) return undefined;
  return `the endpoint read ${tokensRead} tokens of a prompt of at least ${sent}, so it dropped part of it. ` +
    "Raise the server's context size: for Ollama, set OLLAMA_CONTEXT_LENGTH and restart it";
}
