import type { Outcome, Task } from "./pieces.ts";

/** Gives a worker a task. It takes one at a time. */
type Thread = (task: Task) => Promise<Outcome>;

/** Threads that are kept from one run to the next, as a new one is slow until its code is compiled. */
export class Threads implements Disposable {
  readonly #started = new Map<Worker, Thread>();

  /** Returns `count` threads, starting more if needed. */
  async take(count: number): Promise<Thread[]> {
    while (this.#started.size < count) {
      const { WORKER_NAME, WORKER_URL } = await import("./pieces_worker.ts");
      const worker = new Worker(WORKER_URL, { type: "module", name: WORKER_NAME });
      this.#started.set(worker, threadOf(worker));
    }
    return [...this.#started.values()].slice(0, count);
  }

  [Symbol.dispose](): void {
    this.stop();
  }

  stop(): void {
    for (const worker of this.#started.keys()) worker.terminate();
    this.#started.clear();
  }
}

function threadOf(worker: Worker): Thread {
  const failure = Promise.withResolvers<Outcome>();
  worker.onerror = (event) => {
    event.preventDefault();
    failure.resolve("failed");
  };
  return (task) => {
    const reply = new Promise<Outcome>((resolve) => worker.onmessage = ({ data }) => resolve(data));
    worker.postMessage(task);
    return Promise.race([failure.promise, reply]);
  };
}
