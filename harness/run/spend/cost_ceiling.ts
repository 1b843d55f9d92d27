import { Buffer } from "node:buffer";
import type { Caller } from "../../../core/llm/settings.ts";
import { type ChatRequest, LONGEST_REPLY_TOKENS, type Usage } from "../../../core/llm/types.ts";
import type { Prices } from "./prices.ts";

/** Prose takes about four bytes for a token, and dense JSON or numbers about two. */
const BYTES_PER_TOKEN = 2;
export const OUTPUT_LIMITS = ["max_completion_tokens", "max_output_tokens", "max_tokens"];
/** Assumed of a model with no listed price: how many times dearer its output is than its input. */
const OUTPUT_PREMIUM = 10;

/** Tells, before a request is sent, the most that it should cost. */
export class CostCeilings {
  /** The highest price of a million tokens that each caller's replies have shown. */
  readonly #seen = new Map<Caller, number>();

  constructor(readonly prices: Prices) {}

  /** Infinite until the caller has a price or a reply. */
  of(caller: Caller, { turns, tools, jsonSchema }: ChatRequest): number {
    const seen = this.#seen.get(caller) ?? Infinity;
    const { input, output, cacheWrite = 0 } = this.prices.get(caller.id) ??
      { input: seen, output: seen * OUTPUT_PREMIUM };
    const said = turns.map((turn) => turn.role === "assistant" ? turn.reply.received.items : turn.text);
    const inTokens = Buffer.byteLength(JSON.stringify([said, tools, jsonSchema])) / BYTES_PER_TOKEN;
    const outTokens = OUTPUT_LIMITS.map((field) => Number(caller.params[field])).find((limit) => limit > 0);
    return (inTokens * Math.max(input, cacheWrite) + (outTokens ?? LONGEST_REPLY_TOKENS) * output) / 1e6;
  }

  learn(caller: Caller, { inTokens, outTokens, costUsd }: Usage): void {
    if (costUsd === null || inTokens === null) return;
    const price = costUsd * 1e6 / (inTokens + (outTokens ?? 0));
    this.#seen.set(caller, Math.max(price, this.#seen.get(caller) ?? 0));
  }
}
