import type { Outcome, Task } from "./pieces.ts";

/** A worker that reads pieces of runs. It answers its tasks in order. */
class Thread {
  readonly #worker: Worker;
  readonly #waiting: ((outcome: Outcome) => void)[] = [];
  #hasFailed = false;

  constructor(worker: Worker) {
    this.#worker = worker;
    worker.onmessage = ({ data }) => this.#waiting.shift()?.(data);
    worker.onerror = (event) => {
      event.preventDefault();
      this.#hasFailed = true;
      for (const resolve of this.#waiting.splice(0)) resolve("failed");
    };
  }

  perform(task: Task): Promise<Outcome> {
    if (this.#hasFailed) return Promise.resolve("failed");
    this.#worker.postMessage(task);
    return new Promise((resolve) => this.#waiting.push(resolve));
  }

  stop(): void {
    this.#worker.terminate();
  }
}

/** Threads that are kept from one run to the next, as a new one is slow until its code is compiled. */
export class Threads implements Disposable {
  readonly #started: Thread[] = [];

  /** Returns `count` threads, starting more if needed. */
  async take(count: number): Promise<Thread[]> {
    const { WORKER_NAME, WORKER_URL } = await import("./pieces_worker.ts");
    while (this.#started.length < count) {
      this.#started.push(new Thread(new Worker(WORKER_URL, { type: "module", name: WORKER_NAME })));
    }
    return this.#started.slice(0, count);
  }

  [Symbol.dispose](): void {
    this.stop();
  }

  stop(): void {
    for (const thread of this.#started.splice(0)) thread.stop();
  }
}
