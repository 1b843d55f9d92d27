import { Buffer } from "node:buffer";
import { LlmError } from "../../../core/llm/failure.ts";
import type { Caller } from "../../../core/llm/settings.ts";
import { type ChatRequest, type Complete, LONGEST_REPLY_TOKENS, type Reply } from "../../../core/llm/types.ts";
import { Outage } from "../outage.ts";
import type { Stop } from "../stop.ts";
import type { CostCap } from "./cost_cap.ts";
import { costOf, type Prices } from "./prices.ts";
import type { Draw, Recording } from "./recording.ts";

/** Prose takes about four bytes for a token, and dense JSON or numbers about two. */
const BYTES_PER_TOKEN = 2;
/** Assumed of a model with no listed price: how many times dearer its output is than its input. */
const OUTPUT_PREMIUM = 10;

/** A caller's client for one task, and what it has been given so far. */
export interface MeteredClient {
  complete: Complete;
  /** Includes replies that could not be used. */
  replies: Reply[];
  /** One for each reply. */
  costs: (number | null)[];
  /** False once a request may have been billed without our learning how much, as when it timed out. */
  isSpendKnown(): boolean;
}

interface Services {
  clients: Map<Caller, Complete>;
  prices: Prices;
  costCap: CostCap;
  stop: Stop;
  /** A reply that it has is free, and needs no room under the cap. */
  recording?: Recording;
}

/** Stands between a run and its model clients, so that every reply is paid for under the cost cap. */
export class Meter {
  /** The highest price of a million tokens that each caller's replies have shown. */
  readonly #seenPrices = new Map<Caller, number>();

  constructor(private readonly services: Services) {}

  /** The client charges each reply to the budget, and sends nothing once the run stops. */
  clientFor(caller: Caller, draw?: Draw): MeteredClient {
    const { clients, costCap, prices, stop, recording } = this.services;
    const replies: Reply[] = [];
    const costs: (number | null)[] = [];
    let hasAbandoned = false;
    const beforeSend = (): void => {
      const reason = stop.reason ?? costCap.broken;
      if (reason) throw new Outage(reason);
    };
    const live: Complete = async (request) => {
      const ceiling = costCap.cap === undefined ? 0 : this.ceilingOf(caller, request);
      const release = ceiling > 0 ? await costCap.reserve(ceiling) : undefined;
      const onAbandoned = (): void => {
        const price = prices.get(caller.id);
        if (price?.input === 0 && price.output === 0) return;
        costCap.presume(ceiling);
        hasAbandoned = true;
      };
      const asking = clients.get(caller)!({ ...request, signal: stop.signal, beforeSend, onAbandoned });
      return await onReply(asking, (reply) => this.charge(caller, reply)).finally(release);
    };
    const client = recording?.wrap(caller, live, draw) ?? live;
    const complete: Complete = (request) =>
      onReply(client(request), (reply) => {
        replies.push(reply);
        costs.push(costOf(reply, caller.id, prices));
      });
    return { complete, replies, costs, isSpendKnown: () => !hasAbandoned && !costs.includes(null) };
  }

  /** The most that a request should cost. Infinite until the caller has a price or a reply. */
  ceilingOf(caller: Caller, { turns, tools, jsonSchema }: ChatRequest): number {
    const seen = this.#seenPrices.get(caller) ?? Infinity;
    const { input, output, cacheWrite = 0 } = this.services.prices.get(caller.id) ??
      { input: seen, output: seen * OUTPUT_PREMIUM };
    const said = turns.map((turn) => turn.role === "assistant" ? turn.reply.received.items : turn.text);
    const inTokens = Buffer.byteLength(JSON.stringify([said, tools, jsonSchema])) / BYTES_PER_TOKEN;
    return (inTokens * Math.max(input, cacheWrite) + (outputLimitOf(caller) ?? LONGEST_REPLY_TOKENS) * output) / 1e6;
  }

  charge(caller: Caller, reply: Reply): void {
    const { costCap, prices } = this.services;
    const { inTokens, outTokens, costUsd } = reply.usage;
    costCap.charge(costOf(reply, caller.id, prices), reply.servedModel ?? caller.id);
    if (costUsd === null || inTokens === null) return;
    const price = costUsd * 1e6 / (inTokens + (outTokens ?? 0));
    this.#seenPrices.set(caller, Math.max(price, this.#seenPrices.get(caller) ?? 0));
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
