/** A queue of tasks that must run one at a time. */
export class Turns {
  #last: Promise<void> = Promise.resolve();

  /** Waits for the tasks before this one, and gives the function that ends its turn. */
  async take(): Promise<() => void> {
    const previous = this.#last;
    const { promise, resolve } = Promise.withResolvers<void>();
    this.#last = promise;
    await previous;
    return resolve;
  }
}
