import { setImmediate, setTimeout as sleep } from "node:timers/promises";
import PQueue from "p-queue";
import { LlmError } from "../../core/llm/failure.ts";
import type { Redact } from "../../core/llm/secrets.ts";
import type { Control } from "../../core/llm/types.ts";
import { networkFetch, networkReason, publicUrl, wasUnreachable } from "./network.ts";

export interface SenderSettings {
  /** Requests in flight at once. */
  concurrency?: number;
  /** For one attempt, its body included. */
  request_timeout_s?: number;
  retries?: number;
  /** Sends a request again only when it cannot have run, as a second run would hide what the first one did. */
  onlyIfUnsent?: boolean;
  signer?: Promise<Sign>;
  /** Times the waits, in milliseconds. */
  clock?: typeof REAL_CLOCK;
}

/** Gives the headers of one attempt. A signature expires, so a retry needs a new one. */
export type Sign = (request: HttpRequest) => HttpRequest["headers"];

interface HttpRequest {
  url: URL;
  method: string;
  headers: Record<string, string>;
  body?: string;
  /** Requests that share a rate limit, such as those to one model. Default: all of them. */
  group?: string;
  /** Reads an attempt's body, in place of `Response.text`. */
  readBody?(response: Response, startedAt: number): Promise<string>;
}

/** Makes a value of a response, or throws the `LlmError` that says whether to try again. `text` is redacted. */
type Read<Value> = (response: Response, text: string) => Value;

export interface Timed<Value> {
  value: Value;
  /** The time of the attempt that succeeded. */
  seconds: number;
}

const REAL_CLOCK = { now: (): number => performance.now(), sleep: (ms: number): Promise<void> => sleep(ms) };
const FIRST_BACKOFF_MS = 250;
const LONGEST_BACKOFF_MS = 30_000;
/** For a 429 that names no wait. Together they outlast a per-minute limit. */
const RATE_LIMIT_WAITS_MS = [1000, 2000, 4000, 8000, 16_000, 32_000];
/** How soon a waiting request notices that its caller has stopped. */
const WAKE_MS = 100;

/** Sends HTTP requests to one service, within its concurrency and its rate limit, and retries its outages. */
export class Sender {
  readonly #clock: typeof REAL_CLOCK;
  readonly #queue: PQueue | undefined;
  /** How many requests of each group have succeeded. */
  readonly #successes = new Map<string | undefined, number>();
  /** Set once the key or the account has failed. Later requests fail with it, unsent. */
  #stopped: LlmError | undefined;
  #pausedUntil = 0;
  #lastReply: Promise<unknown> = Promise.resolve();

  constructor(private readonly settings: SenderSettings, private readonly redact: Redact = (text) => text) {
    const { concurrency, clock = REAL_CLOCK } = settings;
    this.#clock = clock;
    this.#queue = concurrency === undefined ? undefined : new PQueue({ concurrency });
  }

  /** Sends until `read` returns. Throws `LlmError`, or what stopped it in `control`. */
  async send<Value>(request: HttpRequest, read: Read<Value>, control: Control = {}): Promise<Timed<Value>> {
    const { retries = 2, onlyIfUnsent } = this.settings;
    const attempt = (): Promise<Timed<Value>> => this.#attempt(request, read, control);
    let retried = 0;
    let unhintedWaits = 0;
    let successesSeen = this.#successes.get(request.group);
    while (true) {
      try {
        const reply = await (this.#queue?.add(attempt) ?? attempt());
        // Hand over one reply per turn of the event loop. Requests go out only between turns, so each task's next one
        // would otherwise wait until all replies that came together are processed.
        this.#lastReply = this.#lastReply.then(() => setImmediate());
        await this.#lastReply;
        return reply;
      } catch (error) {
        const isOutage = error instanceof LlmError && error.kind === "transient";
        if (!isOutage || retried === retries || (onlyIfUnsent && !wasTurnedAway(error))) throw error;
        // A rate limit that lets other requests through is a queue, not an outage, and uses up no retry.
        const isMoving = error.status === 429 && this.#successes.get(request.group) !== successesSeen;
        successesSeen = this.#successes.get(request.group);
        if (error.status === 429 && error.retryAfterMs === undefined) {
          const waitMs = RATE_LIMIT_WAITS_MS[unhintedWaits] ?? (isMoving && RATE_LIMIT_WAITS_MS.at(-1));
          unhintedWaits++;
          if (!waitMs) throw error;
          await this.#wait(waitMs * (1 + Math.random() / 10), control);
        } else if (!isMoving) {
          // The jitter keeps tasks that failed together from coming back together.
          const waitMs = FIRST_BACKOFF_MS * 2 ** retried * (1 + Math.random());
          retried++;
          await this.#wait(Math.min(waitMs, LONGEST_BACKOFF_MS), control);
        }
      }
    }
  }

  async #attempt<Value>(request: HttpRequest, read: Read<Value>, control: Control): Promise<Timed<Value>> {
    const sign = await this.settings.signer;
    await this.#wait(0, control);
    const headers = sign?.(request) ?? request.headers;
    const { response, text, seconds } = await this.#fetch({ ...request, headers }, control);
    try {
      const value = read(response, this.redact(text));
      this.#successes.set(request.group, (this.#successes.get(request.group) ?? 0) + 1);
      return { value, seconds };
    } catch (error) {
      if (!(error instanceof LlmError)) throw error;
      if (error.kind === "provider") this.#stopped ??= error;
      if (error.kind === "transient") {
        this.#pausedUntil = Math.max(this.#pausedUntil, this.#clock.now() + (error.retryAfterMs ?? 0));
      }
      throw error;
    }
  }

  /** Also waits out the service's pause. Throws as soon as the request may no longer be sent. */
  async #wait(ms: number, { signal, beforeSend }: Control): Promise<void> {
    const until = this.#clock.now() + ms;
    while (true) {
      signal?.throwIfAborted();
      beforeSend?.();
      if (this.#stopped) throw this.#stopped;
      const left = Math.max(until, this.#pausedUntil) - this.#clock.now();
      if (left <= 0) return;
      await this.#clock.sleep(Math.min(left, WAKE_MS));
    }
  }

  async #fetch(
    request: HttpRequest,
    { signal, onAbandoned }: Control,
  ): Promise<{ response: Response; text: string; seconds: number }> {
    const { url, method, headers, body, readBody } = request;
    const { request_timeout_s: timeoutSeconds = 120 } = this.settings;
    const started = performance.now();
    const cancel = new AbortController();
    const abort = (): void => cancel.abort();
    const timer = setTimeout(abort, timeoutSeconds * 1000);
    signal?.addEventListener("abort", abort);
    let response: Response | undefined;
    try {
      // Following a redirect would hand a custom key header to another host.
      response = await networkFetch(url, { method, headers, body, signal: cancel.signal, redirect: "manual" });
      const text = await (readBody?.(response, started) ?? response.text());
      return { response, text, seconds: (performance.now() - started) / 1000 };
    } catch (error) {
      if (cancel.signal.aborted || response?.ok) onAbandoned?.();
      signal?.throwIfAborted();
      const reason = cancel.signal.aborted ? `no whole reply within ${timeoutSeconds} s` : networkReason(error);
      throw new LlmError(this.redact(`${publicUrl(url.href)}: ${reason}`), "transient");
    } finally {
      clearTimeout(timer);
      signal?.removeEventListener("abort", abort);
    }
  }
}

/** Nobody was listening, or the service said that it had not taken the request. */
function wasTurnedAway({ status, retryAfterMs, message }: LlmError): boolean {
  if (status === undefined) return wasUnreachable(message);
  return status === 429 || (status === 503 && retryAfterMs !== undefined);
}
