export type Release = () => void;

/** Money set aside for work that is under way. Those who want some are served in order. */
export class Reservations {
  readonly #held = new Set<{ amount: number }>();
  #line: Promise<Release | undefined> = Promise.resolve(undefined);
  #onRelease: (() => void) | undefined;

  /** Asks `decide` again after each release, until it gives an amount to hold, or gives up. */
  hold(decide: (held: number, isAlone: boolean) => number | "wait" | "give up"): Promise<Release | undefined> {
    return this.#line = this.#line.then(async () => {
      while (true) {
        const amount = decide(this.#held.values().reduce((sum, { amount }) => sum + amount, 0), this.#held.size === 0);
        if (amount === "give up") return undefined;
        if (amount !== "wait") return this.#add({ amount });
        await new Promise<void>((resolve) => this.#onRelease = resolve);
      }
    });
  }

  #add(reservation: { amount: number }): Release {
    this.#held.add(reservation);
    return () => {
      this.#held.delete(reservation);
      this.#onRelease?.();
    };
  }
}
