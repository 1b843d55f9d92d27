import { clip } from "../../core/base/text.ts";
import { percentile } from "../../core/stats/basics.ts";
import type { TargetResult } from "../../core/suite/live/result.ts";
import { withoutNoise } from "../spend/prices.ts";
import type { Answer } from "./kinds/kind.ts";
import type { Session } from "./session.ts";

const REASON_LENGTH = 1200;

/** Counts what one target, or the judge, was asked. */
export class Tally {
  #calls = 0;
  #replayed = 0;
  #cost = 0;
  #isCostKnown: boolean;
  readonly #seconds: number[] = [];
  readonly #outages = new Map<string, Set<string>>();

  constructor(readonly name: string, readonly description: string, isModel: boolean) {
    this.#isCostKnown = isModel;
  }

  add(answer: Answer): void {
    this.#calls++;
    if ("error" in answer) {
      const reason = clip(answer.error, REASON_LENGTH);
      this.#outages.set(reason, (this.#outages.get(reason) ?? new Set<string>()).add(answer.id));
      return;
    }
    this.#seconds.push(answer.seconds);
    if (answer.replayed) this.#replayed++;
  }

  /** Charges this target with all that the run spends during `work`. Targets are asked one after another. */
  async paying<Value>(session: Session, work: () => Promise<Value>): Promise<Value> {
    const { costCap: { spent }, unknownCosts } = session;
    const value = await work();
    this.charge(session.costCap.spent - spent, session.unknownCosts === unknownCosts);
    return value;
  }

  charge(cost: number, isKnown: boolean): void {
    this.#cost += cost;
    this.#isCostKnown &&= isKnown;
  }

  result(): TargetResult {
    const seconds = Float64Array.from(this.#seconds).sort();
    return {
      name: this.name,
      description: this.description,
      calls: this.#calls,
      replayed: this.#replayed,
      latency: seconds.length === 0 ? undefined : { p50: percentile(seconds, 0.5), p95: percentile(seconds, 0.95) },
      costUsd: this.#isCostKnown ? withoutNoise(this.#cost) : undefined,
      outages: [...this.#outages].map(([reason, cases]) => ({ reason, cases: [...cases] })),
    };
  }
}
