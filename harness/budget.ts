import { dollars } from "../core/sweep/text.ts";

/** Counts what a sweep spends and, given a cap, starts only the tasks that should fit under it. */
export class Budget {
  /** Set when no further request may be sent. */
  broken: string | undefined;
  /** Set when a task was turned away. */
  exhausted: string | undefined;
  hasUnknown = false;
  /** The dearest task so far of each kind. */
  readonly #dearest = new Map<string, number>();
  readonly #running = new Set<{ reserved: number }>();
  #line: Promise<unknown> = Promise.resolve();
  #onRelease: (() => void) | undefined;

  constructor(readonly cap: number | undefined, public spent: number) {}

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
   * Waits for room for a task, and gives the function to call with its cost (`undefined` if it did not finish), or
   * nothing when there will be no room. The first task of a kind runs alone, as it could cost anything.
   */
  admit(kind: string): Promise<((cost: number | undefined) => void) | undefined> {
    const { cap } = this;
    if (cap === undefined) return Promise.resolve(() => {});
    const admitted = this.#line.then(async () => {
      while (!this.broken && !this.exhausted) {
        const estimate = this.#dearest.get(kind);
        const room = cap - this.#running.values().reduce((sum, { reserved }) => sum + reserved, this.spent);
        const fits = estimate === undefined ? this.#running.size === 0 && room > 0 : estimate <= room + 1e-12;
        if (fits) return this.#reserve(kind, estimate ?? Infinity);
        if (this.#running.size === 0) this.exhausted = this.#reached();
        else await new Promise<void>((resolve) => this.#onRelease = resolve);
      }
    });
    this.#line = admitted;
    return admitted;
  }

  #reserve(kind: string, reserved: number): (cost: number | undefined) => void {
    const task = { reserved };
    this.#running.add(task);
    return (cost) => {
      if (cost !== undefined) this.#dearest.set(kind, Math.max(cost, this.#dearest.get(kind) ?? 0));
      this.#running.delete(task);
      this.#onRelease?.();
    };
  }

  #reached(): string {
    return `stopped by --max-cost, with ${dollars(this.spent)} of ${dollars(this.cap!)} spent. Raise it to go on`;
  }
}
