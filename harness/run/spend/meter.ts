import { Buffer } from "node:buffer";
import { LlmError } from "../../../core/llm/failure.ts";
import type { Caller } from "../../../core/llm/settings.ts";
import { type ChatRequest, type Complete, LONGEST_REPLY_TOKENS, type Reply } from "../../../core/llm/types.ts";
import { Outage, type Stop } from "../stop.ts";
import type { CostCap } from "./cost_cap.ts";
import { costOf, type Prices } from "./prices.ts";
import type { Draw, Recording } from "./recording.ts";

/** Prose takes about four bytes for a token, and dense JSON or numbers about two. */
const BYTES_PER_TOKEN = 2;
/** Assumed of a model with no listed price: how many times dearer its output is than its input. */
const OUTPUT_PREMIUM = 10;

/** A model's client for one task, and what it has been given so far. */
export interface MeteredClient {
  complete: Complete;
  /** Includes replies that could not be used. */
  replies: (Reply & { cost: number | null })[];
  /** Set once a request may have been billed without our learning how much, as when it timed out. */
  hasUnknownSpend?: true;
}

/** Stands between a run and one model, so that every reply is paid for under the cost cap. */
export class Meter {
  /** The highest price of a million tokens that the replies have shown. */
  #seenPrice: number | undefined;

  /** A run that only replays has no `model`. */
  constructor(
    private readonly caller: Caller,
    private readonly model: Complete | undefined,
    private readonly prices: Prices,
    private readonly run: { costCap: CostCap; stop: Stop; recording?: Recording },
  ) {}

  /** The client sends nothing once the run stops. A recorded reply is free, and needs no room under the cap. */
  clientFor(draw?: Draw): MeteredClient {
    const { caller, prices, run: { costCap, stop, recording } } = this;
    const beforeSend = (): void => {
      const reason = stop.reason ?? costCap.broken;
      if (reason) throw new Outage(reason);
    };
    const live: Complete = async (request) => {
      const ceiling = costCap.cap === undefined ? 0 : this.ceilingOf(request);
      const release = ceiling > 0 ? await costCap.reserve(ceiling) : undefined;
      const onAbandoned = (): void => {
        const price = prices.get(caller.id);
        if (price?.in_per_M === 0 && price.out_per_M === 0) return;
        costCap.presume(ceiling);
        client.hasUnknownSpend = true;
      };
      const asking = this.model!({ ...request, signal: stop.signal, beforeSend, onAbandoned });
      return await onReply(asking, (reply) => this.charge(reply)).finally(release);
    };
    const recorded = recording?.wrap(caller, live, draw) ?? live;
    const keep = (reply: Reply): void => {
      const cost = costOf(reply, caller.id, prices);
      client.replies.push({ ...reply, cost });
      if (cost === null) client.hasUnknownSpend = true;
    };
    const client: MeteredClient = { complete: (request) => onReply(recorded(request), keep), replies: [] };
    return client;
  }

  /** The most that a request should cost. Infinite until the model has a price or a reply. */
  ceilingOf({ turns, tools, jsonSchema }: ChatRequest): number {
    const seen = this.#seenPrice ?? Infinity;
    const price = this.prices.get(this.caller.id);
    const inPrice = Math.max(price?.in_per_M ?? seen, price?.cache_write_per_M ?? 0);
    const outPrice = price?.out_per_M ?? seen * OUTPUT_PREMIUM;
    const said = turns.map((turn) => turn.role === "assistant" ? turn.reply.received.items : turn.text);
    const inTokens = Buffer.byteLength(JSON.stringify([said, tools, jsonSchema])) / BYTES_PER_TOKEN;
    return (inTokens * inPrice + (outputLimitOf(this.caller) ?? LONGEST_REPLY_TOKENS) * outPrice) / 1e6;
  }

  charge(reply: Reply): void {
    const { id } = this.caller;
    const { inTokens, outTokens, costUsd } = reply.usage;
    this.run.costCap.charge(costOf(reply, id, this.prices), reply.servedModel ?? id);
    if (costUsd === null || inTokens === null) return;
    this.#seenPrice = Math.max(costUsd * 1e6 / (inTokens + (outTokens ?? 0)), this.#seenPrice ?? 0);
  }
}

export function outputLimitOf({ params }: Caller): number | undefined {
  return Number(params.max_completion_tokens ?? params.max_output_tokens ?? params.max_tokens) || undefined;
}

/** Shows `listener` the reply, even one that could not be used. */
async function onReply(asking: Promise<Reply>, listener: (reply: Reply) => void): Promise<Reply> {
  const reply = await asking.catch((error) => {
    if (error instanceof LlmError && error.reply) listener(error.reply);
    throw error;
  });
  listener(reply);
  return reply;
}
