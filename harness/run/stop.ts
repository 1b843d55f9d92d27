import { Outage } from "./outage.ts";

/** How long requests in flight, which are already paid for, get to finish. */
const GRACE_MS = 3000;
const SIGNALS: Deno.Signal[] = Deno.build.os === "windows" ? ["SIGINT", "SIGBREAK"] : ["SIGINT", "SIGTERM", "SIGHUP"];

/** Ends a sweep or a live run early, on request or on Ctrl-C: first nothing new is sent, then what is in flight is given up. */
export class Stop {
  reason: string | undefined;
  readonly #abandon = new AbortController();
  readonly signal: AbortSignal = this.#abandon.signal;
  #timer: ReturnType<typeof setTimeout> | undefined;

  readonly #interrupt = (): void => {
    if (this.reason) return this.#abort();
    this.request(`the ${this.noun} was interrupted`);
    this.#timer = setTimeout(this.#abort, GRACE_MS);
  };

  readonly #abort = (): void => this.#abandon.abort(new Outage(this.reason));

  constructor(readonly noun = "sweep") {
    for (const signal of SIGNALS) Deno.addSignalListener(signal, this.#interrupt);
  }

  request(reason: string): void {
    this.reason ??= reason;
  }

  [Symbol.dispose](): void {
    clearTimeout(this.#timer);
    for (const signal of SIGNALS) Deno.removeSignalListener(signal, this.#interrupt);
  }
}
