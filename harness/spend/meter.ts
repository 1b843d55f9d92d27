import type { Complete } from "../../core/llm/model.ts";
import type { Caller } from "../../core/llm/settings.ts";
import type { Reply } from "../../core/llm/types.ts";
import { Outage } from "../control/outage.ts";
import { Stop } from "../control/stop.ts";
import { CostCap } from "./cost_cap.ts";
import { CostCeilings } from "./cost_ceiling.ts";
import { costOf, type Prices } from "./prices.ts";

export interface MeterServices {
  clients: Map<Caller, Complete>;
  prices: Prices;
  costCap: CostCap;
  stop: Stop;
}

/** Stands between a run and its model clients, so that every reply is paid for under the cost cap. */
export class Meter {
  readonly #services: MeterServices;
  readonly #ceilings: CostCeilings;

  constructor(services: MeterServices) {
    this.#services = services;
    this.#ceilings = new CostCeilings(services.prices);
  }

  /** A caller's client for one task. It charges each reply to the budget, and sends nothing once the run stops. */
  clientFor(caller: Caller): { complete: Complete; replies: Reply[]; costs: (number | null)[] } {
    const { clients, costCap, prices, stop } = this.#services;
    const replies: Reply[] = [], costs: (number | null)[] = [];
    const beforeSend = (): void => {
      const reason = stop.reason ?? costCap.broken;
      if (reason) throw new Outage(reason);
    };
    const complete: Complete = async (request) => {
      const ceiling = costCap.cap === undefined ? 0 : this.#ceilings.of(caller, request);
      const release = ceiling > 0 ? await costCap.reserve(ceiling) : undefined;
      try {
        const onTimeout = (): void => costCap.presume(ceiling);
        const reply = await clients.get(caller)!({ ...request, signal: stop.signal, beforeSend, onTimeout });
        const cost = costOf(reply, caller.id, prices);
        replies.push(reply);
        costs.push(cost);
        costCap.charge(cost, reply.servedModel ?? caller.id);
        this.#ceilings.learn(caller, reply.usage);
        return reply;
      } finally {
        release?.();
      }
    };
    return { complete, replies, costs };
  }
}
