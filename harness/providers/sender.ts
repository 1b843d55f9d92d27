import { setTimeout as sleep } from "node:timers/promises";
import PQueue from "p-queue";
import pRetry from "p-retry";
import { LlmError } from "../../core/llm/failure.ts";
import { networkFetch, networkReason, publicUrl } from "./network.ts";
import type { Redact } from "../../core/llm/secrets.ts";
import type { Control } from "../../core/llm/types.ts";

export interface Clock {
  /** In milliseconds. */
  now(): number;
  sleep(ms: number): Promise<void>;
}

export interface SenderSettings {
  /** Requests in flight at once. Default: no limit. */
  concurrency?: number;
  /** For one attempt, its body included. Default: 120. */
  timeoutSeconds?: number;
  /** Default: 2. */
  retries?: number;
  /** Sends a request again only when it cannot have run, as a second run would hide what the first one did. */
  onlyIfUnsent?: boolean;
  /** Times the waits for a rate limit. Default: the real one. */
  clock?: Clock;
}

export interface HttpRequest {
  url: URL;
  method: string;
  headers: Record<string, string>;
  body?: string;
  /** Requests that share a rate limit, such as those to one model. Default: all of them. */
  group?: string;
  /** The reply is read by its charset, and the time of each chunk is kept. */
  isTimed?: boolean;
}

export interface Chunk {
  text: string;
  seconds: number;
}

/** Makes a value of a response, or throws the `LlmError` that says whether to try again. `text` is redacted. */
export type ReadResponse<Value> = (response: Response, text: string, chunks: Chunk[]) => Value;

export interface Timed<Value> {
  value: Value;
  /** The time of the attempt that succeeded. */
  seconds: number;
}

const FIRST_BACKOFF_MS = 250;
const LONGEST_BACKOFF_MS = 30_000;
/** For a 429 that names no wait. Together they outlast a per-minute limit. */
const RATE_LIMIT_WAITS_MS = [1000, 2000, 4000, 8000, 16_000, 32_000];
/** How soon a waiting request notices that its caller has stopped. */
const WAKE_MS = 100;

/** Sends HTTP requests to one service, within its concurrency and its rate limit, and retries its outages. */
export class Sender {
  readonly #settings: SenderSettings;
  readonly #redact: Redact;
  readonly #clock: Clock;
  readonly #queue: PQueue | undefined;
  /** How many requests of each group have succeeded. */
  readonly #successes = new Map<string | undefined, number>();
  /** Set once the key or the account has failed. Later requests fail with it, unsent. */
  #stopped: LlmError | undefined;
  #pausedUntil = 0;

  constructor(settings: SenderSettings, redact: Redact) {
    const { concurrency, clock = { now: () => performance.now(), sleep } } = settings;
    this.#settings = settings;
    this.#redact = redact;
    this.#clock = clock;
    this.#queue = concurrency === undefined ? undefined : new PQueue({ concurrency });
  }

  /** Sends until `read` returns. Throws `LlmError`, or what stopped it in `control`. */
  async send<Value>(request: HttpRequest, read: ReadResponse<Value>, control: Control = {}): Promise<Timed<Value>> {
    let result: Timed<Value> | undefined;
    let notBefore = 0;
    let unhintedWaits = 0;
    let successesSeen = this.#successes.get(request.group);

    const attempt = async (): Promise<Timed<Value>> => {
      await this.#waitUntil(() => notBefore, control);
      const run = (): Promise<Timed<Value>> => this.#attempt(request, read, control);
      result = await (this.#queue ? this.#queue.add(run) : run());
      return result;
    };
    // A rate limit that lets other requests through is a queue, not an outage, and uses up no retry.
    const shouldConsumeRetry = ({ error }: { error: Error }): boolean => {
      if (!isTransient(error) || error.status !== 429) return true;
      const isMoving = this.#successes.get(request.group) !== successesSeen;
      successesSeen = this.#successes.get(request.group);
      if (error.retryAfterMs !== undefined) return !isMoving;
      if (isMoving) unhintedWaits = Math.min(unhintedWaits, RATE_LIMIT_WAITS_MS.length - 1);
      notBefore = this.#clock.now() + (RATE_LIMIT_WAITS_MS[unhintedWaits++] ?? 0) * (1 + Math.random() / 10);
      return false;
    };
    try {
      return await pRetry(attempt, {
        retries: this.#settings.retries ?? 2,
        shouldConsumeRetry,
        shouldRetry: ({ error }) =>
          isTransient(error) && (!this.#settings.onlyIfUnsent || wasTurnedAway(error)) &&
          unhintedWaits <= RATE_LIMIT_WAITS_MS.length,
        minTimeout: FIRST_BACKOFF_MS,
        maxTimeout: LONGEST_BACKOFF_MS,
        // The jitter keeps tasks that failed together from coming back together.
        randomize: true,
        signal: control.signal,
      });
    } catch (error) {
      // p-retry drops a result that arrives as the signal fires, but it is paid for.
      if (result) return result;
      throw error;
    }
  }

  async #attempt<Value>(request: HttpRequest, read: ReadResponse<Value>, control: Control): Promise<Timed<Value>> {
    await this.#waitUntil(() => this.#pausedUntil, control);
    const started = performance.now();
    const { response, text, chunks } = await this.#fetch(request, control);
    const seconds = (performance.now() - started) / 1000;
    try {
      const value = read(response, text, chunks);
      this.#successes.set(request.group, (this.#successes.get(request.group) ?? 0) + 1);
      return { value, seconds };
    } catch (error) {
      if (error instanceof LlmError && error.kind === "provider") this.#stopped ??= error;
      if (isTransient(error) && error.retryAfterMs !== undefined) {
        this.#pausedUntil = Math.max(this.#pausedUntil, this.#clock.now() + error.retryAfterMs);
      }
      throw error;
    }
  }

  /** Throws as soon as the request may no longer be sent. */
  async #waitUntil(time: () => number, { signal, beforeSend }: Control): Promise<void> {
    while (true) {
      signal?.throwIfAborted();
      beforeSend?.();
      if (this.#stopped) throw this.#stopped;
      const left = time() - this.#clock.now();
      if (left <= 0) return;
      await this.#clock.sleep(Math.min(left, WAKE_MS));
    }
  }

  async #fetch(
    request: HttpRequest,
    { signal, onAbandoned }: Control,
  ): Promise<{ response: Response; text: string; chunks: Chunk[] }> {
    const started = performance.now();
    const { url, method, headers, body } = request;
    const { timeoutSeconds = 120 } = this.#settings;
    signal?.throwIfAborted();
    const cancel = new AbortController();
    const abort = (): void => cancel.abort();
    const timer = setTimeout(abort, timeoutSeconds * 1000);
    signal?.addEventListener("abort", abort);
    let response: Response | undefined;
    try {
      // Following a redirect would hand a custom key header to another host.
      response = await networkFetch(url, { method, headers, body, signal: cancel.signal, redirect: "manual" });
      const chunks = request.isTimed ? await chunksOf(response, started) : [];
      const text = request.isTimed ? chunks.map((chunk) => chunk.text).join("") : await response.text();
      return { response, text: this.#redact(text), chunks };
    } catch (error) {
      if (cancel.signal.aborted || response?.ok) onAbandoned?.();
      signal?.throwIfAborted();
      const reason = cancel.signal.aborted ? `no whole reply within ${timeoutSeconds} s` : networkReason(error);
      throw new LlmError(this.#redact(`${publicUrl(url.href)}: ${reason}`), "transient");
    } finally {
      clearTimeout(timer);
      signal?.removeEventListener("abort", abort);
    }
  }
}

async function chunksOf({ body, headers }: Response, started: number): Promise<Chunk[]> {
  const chunks: Chunk[] = [];
  for await (const text of body?.pipeThrough(decoderFor(headers.get("content-type") ?? "")) ?? []) {
    chunks.push({ text, seconds: (performance.now() - started) / 1000 });
  }
  return chunks;
}

/** A label that is no encoding's, such as "binary", is read as UTF-8. */
function decoderFor(type: string): TextDecoderStream {
  try {
    return new TextDecoderStream(/charset="?([^";,\s]+)/i.exec(type)?.[1]);
  } catch {
    return new TextDecoderStream();
  }
}

function isTransient(error: unknown): error is LlmError {
  return error instanceof LlmError && error.kind === "transient";
}

/** Nobody was listening, or the service said that it had not taken the request. */
function wasTurnedAway({ status, retryAfterMs, message }: LlmError): boolean {
  if (status === undefined) return /connection refused|actively refused|dns error/i.test(message);
  return status === 429 || (status === 503 && retryAfterMs !== undefined);
}
