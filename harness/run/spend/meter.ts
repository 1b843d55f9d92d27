import { LlmError } from "../../../core/llm/failure.ts";
import type { Caller } from "../../../core/llm/settings.ts";
import type { Complete, Reply } from "../../../core/llm/types.ts";
import { Outage } from "../outage.ts";
import { Stop } from "../stop.ts";
import { CostCap } from "./cost_cap.ts";
import { CostCeilings } from "./cost_ceiling.ts";
import { costOf, type Prices } from "./prices.ts";
import type { Draw, Recording } from "./recording.ts";

export interface MeterServices {
  clients: Map<Caller, Complete>;
  prices: Prices;
  costCap: CostCap;
  stop: Stop;
  /** A reply that it has is free, and needs no room under the cap. */
  recording?: Recording;
}

/** A caller's client for one task, and what it has been given so far. */
export interface MeteredClient {
  complete: Complete;
  /** Those that could not be used are here too. */
  replies: Reply[];
  /** One for each reply. */
  costs: (number | null)[];
  /** False once a request may have been billed without our learning how much, as when it timed out. */
  isSpendKnown(): boolean;
}

/** Stands between a run and its model clients, so that every reply is paid for under the cost cap. */
export class Meter {
  readonly #services: MeterServices;
  readonly #ceilings: CostCeilings;

  constructor(services: MeterServices) {
    this.#services = services;
    this.#ceilings = new CostCeilings(services.prices);
  }

  /** The client charges each reply to the budget, and sends nothing once the run stops. */
  clientFor(caller: Caller, draw?: Draw): MeteredClient {
    const replies: Reply[] = [];
    const costs: (number | null)[] = [];
    let hasAbandoned = false;
    const live = this.#charging(caller, () => hasAbandoned = true);
    const client = this.#services.recording?.wrap(caller, live, draw) ?? live;
    const complete = onEachReply(client, (reply) => {
      replies.push(reply);
      costs.push(costOf(reply, caller.id, this.#services.prices));
    });
    return { complete, replies, costs, isSpendKnown: () => !hasAbandoned && !costs.includes(null) };
  }

  #charging(caller: Caller, onUnknownCost: () => void): Complete {
    const { clients, costCap, prices, stop } = this.#services;
    const price = prices.get(caller.id);
    const isFree = price?.input === 0 && price.output === 0;
    const beforeSend = (): void => {
      const reason = stop.reason ?? costCap.broken;
      if (reason) throw new Outage(reason);
    };
    const complete = onEachReply((request) => clients.get(caller)!(request), (reply) => {
      costCap.charge(costOf(reply, caller.id, prices), reply.servedModel ?? caller.id);
      this.#ceilings.learn(caller, reply.usage);
    });
    return async (request) => {
      const ceiling = costCap.cap === undefined ? 0 : this.#ceilings.of(caller, request);
      const release = ceiling > 0 ? await costCap.reserve(ceiling) : undefined;
      const onAbandoned = (): void => {
        if (isFree) return;
        costCap.presume(ceiling);
        onUnknownCost();
      };
      try {
        return await complete({ ...request, signal: stop.signal, beforeSend, onAbandoned });
      } finally {
        release?.();
      }
    };
  }
}

/** Shows `listener` each reply, even one that could not be used. */
function onEachReply(complete: Complete, listener: (reply: Reply) => void): Complete {
  return async (request) => {
    const reply = await complete(request).catch((error) => {
      if (error instanceof LlmError && error.reply) listener(error.reply);
      throw error;
    });
    listener(reply);
    return reply;
  };
}
