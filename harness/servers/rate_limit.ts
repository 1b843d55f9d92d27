import { setTimeout as sleep } from "node:timers/promises";
import { retryAfterMs } from "../providers/failure.ts";
import { networkFetch } from "../providers/network.ts";
import { Outage } from "../run/outage.ts";
import type { ServerContext } from "./address.ts";

const LONGEST_WAIT_MINUTES = 10;
const SHORTEST_PAUSE_MS = 100;
const FIRST_GUESS_MS = 1000;
const LONGEST_GUESS_MS = 30_000;

class TooManyRequests extends Error {
  constructor(readonly waitMs: number | undefined) {
    super("HTTP 429");
  }
}

/** The SDK's own error for a 429 has lost the headers that say how long to wait. */
export async function fetchNoticingLimits(url: string | URL, init?: RequestInit): Promise<Response> {
  const response = await networkFetch(url, init);
  if (response.status !== 429 || init?.method !== "POST") return response;
  await response.body?.cancel();
  throw new TooManyRequests(retryAfterMs(response.headers));
}

/** Holds back all of a session's requests for as long as its server asks. */
export class RateLimit {
  #heldUntil = 0;

  constructor(readonly server: string, readonly context: ServerContext) {}

  /** A request that got a 429 was not carried out, so it is safe to send again whatever it does. */
  async send<Result>(request: () => Promise<Result>): Promise<Result> {
    const { stop } = this.context;
    const deadline = performance.now() + LONGEST_WAIT_MINUTES * 60_000;
    for (let attempt = 0;; attempt++) {
      while (!stop.reason && performance.now() < this.#heldUntil) await sleep(SHORTEST_PAUSE_MS);
      if (stop.reason) throw new Outage(stop.reason);
      try {
        return await request();
      } catch (error) {
        if (!(error instanceof TooManyRequests)) throw error;
        const waitMs = error.waitMs ?? Math.min(FIRST_GUESS_MS * 2 ** attempt, LONGEST_GUESS_MS);
        const until = performance.now() + Math.max(waitMs, SHORTEST_PAUSE_MS);
        if (until > deadline) {
          stop.request(`${this.server} answered 429, and needs a wait of over ${LONGEST_WAIT_MINUTES} minutes`);
        }
        this.#heldUntil = Math.max(this.#heldUntil, until);
      }
    }
  }
}
