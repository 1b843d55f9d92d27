import { NOISE } from "../core/stats/basics.ts";
import type { Facts } from "../core/sweep/facts.ts";
import type { TaskId } from "../core/sweep/row.ts";
import { dollars } from "../core/sweep/text.ts";

type Paid = Pick<Facts, "profile" | "model" | "status" | "cost_usd" | "judge_cost_usd">;

/** Tasks of one kind cost about the same. */
function kindOf({ profile, model }: Pick<TaskId, "profile" | "model">, needsAnswer: boolean): string {
  return JSON.stringify([profile, needsAnswer && model]);
}

/** Counts what a sweep spends and, given a cap, starts only the tasks that should fit under it. */
export class Budget {
  /** Set when no further request may be sent. */
  broken: string | undefined;
  /** Set when a task was turned away. */
  exhausted: string | undefined;
  spent = 0;
  hasUnknown = false;
  /** The dearest task so far of each kind. */
  readonly #dearest = new Map<string, number>();
  readonly #running = new Set<{ reserved: number }>();
  #line: Promise<unknown> = Promise.resolve();
  #onRelease: (() => void) | undefined;

  constructor(readonly cap: number | undefined, earlier: readonly Facts[]) {
    for (const row of earlier) {
      this.spent += row.spend;
      this.hasUnknown ||= !row.spendKnown;
      this.#learn(row, true);
    }
  }

  charge(cost: number | null, model: string): void {
    this.spent += cost ?? 0;
    this.hasUnknown ||= cost === null;
    if (this.cap === undefined) return;
    if (cost === null) {
      this.broken ??= `--max-cost cannot be kept: a reply from ${model} has no known cost. ` +
        "It must report its usage, and be in the pricing file";
    } else if (this.spent >= this.cap) this.broken ??= this.#reached();
  }

  /**
   * Waits for room for a task, and gives the function to call with its row when it ends, or nothing when there will
   * be no room. The first task of a kind runs alone, as it could cost anything.
   */
  admit(task: TaskId, needsAnswer: boolean): Promise<((row: Paid | undefined) => void) | undefined> {
    const { cap } = this;
    if (cap === undefined) return Promise.resolve(() => {});
    const admitted = this.#line.then(async () => {
      while (!this.broken && !this.exhausted) {
        const estimate = this.#dearest.get(kindOf(task, needsAnswer));
        const room = cap - this.#running.values().reduce((sum, { reserved }) => sum + reserved, this.spent);
        const likely = estimate ?? Math.max(0, ...this.#dearest.values());
        const fits = room > 0 && likely <= room + NOISE && (estimate !== undefined || this.#running.size === 0);
        if (fits) return this.#reserve(estimate ?? Infinity, needsAnswer);
        if (this.#running.size === 0) this.exhausted = this.#reached();
        else await new Promise<void>((resolve) => this.#onRelease = resolve);
      }
    });
    this.#line = admitted;
    return admitted;
  }

  #reserve(reserved: number, needsAnswer: boolean): (row: Paid | undefined) => void {
    const task = { reserved };
    this.#running.add(task);
    return (row) => {
      if (row) this.#learn(row, needsAnswer);
      this.#running.delete(task);
      this.#onRelease?.();
    };
  }

  #learn(row: Paid, withAnswer: boolean): void {
    if (row.status === "infra_error") return;
    const raise = (kind: string, cost: number): void =>
      void this.#dearest.set(kind, Math.max(cost, this.#dearest.get(kind) ?? 0));
    if (row.judge_cost_usd !== null) raise(kindOf(row, false), row.judge_cost_usd);
    if (withAnswer) {
      raise(
        kindOf(row, true),
        (row.cost_usd ?? 0) + (row.judge_cost_usd ?? this.#dearest.get(kindOf(row, false)) ?? 0),
      );
    }
  }

  #reached(): string {
    return `stopped by --max-cost, with ${dollars(this.spent)} of ${dollars(this.cap!)} spent. Raise it to go on`;
  }
}
