import { setTimeout as sleep } from "node:timers/promises";
import PQueue from "p-queue";
import pRetry from "p-retry";
import { isRecord } from "../base/values.ts";
import { VERSION } from "../base/version.ts";
import { errorIn, failureOf, LlmError } from "./failure.ts";
import { networkFetch, networkReason, publicUrl } from "./network.ts";
import { type Redact, redactor } from "./secrets.ts";
import type { Control } from "./types.ts";

export interface EndpointSettings {
  /** A valid http or https URL. */
  baseUrl: string;
  apiKey?: string;
  /** Default: `Authorization`. */
  authHeader?: string;
  /** Default: `Bearer` in an `Authorization` header, and none in any other. */
  authScheme?: string;
  headers?: Record<string, string>;
  query?: Record<string, string>;
  /** Further values that must never appear in a message. */
  secrets?: readonly string[];
  /** Requests in flight at once. Default: no limit. */
  concurrency?: number;
  /** For one attempt, its body included. Default: 120. */
  timeoutSeconds?: number;
  /** Default: 2. */
  retries?: number;
}

const FIRST_BACKOFF_MS = 250;
const LONGEST_BACKOFF_MS = 30_000;

/** One provider. Its models share its concurrency, its rate limit and its account. */
export class Endpoint {
  /** Set once the key or the account has failed. Later requests fail with it, unsent. */
  stopped: LlmError | undefined;
  readonly #settings: EndpointSettings;
  readonly #headers: Record<string, string>;
  readonly #redact: Redact;
  readonly #queue: PQueue | undefined;
  #pausedUntil = 0;

  constructor(settings: EndpointSettings) {
    const { apiKey, authHeader = "authorization", headers = {}, secrets = [], concurrency } = settings;
    const scheme = settings.authScheme ?? (authHeader.toLowerCase() === "authorization" ? "Bearer" : "");
    this.#settings = settings;
    this.#headers = Object.fromEntries([
      ["content-type", "application/json"],
      ["user-agent", `evalsmith/${VERSION}`],
      ...Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value]),
      ...apiKey ? [[authHeader.toLowerCase(), `${scheme} ${apiKey.trim()}`.trim()]] : [],
    ]);
    this.#redact = redactor([apiKey?.trim(), ...secrets]);
    this.#queue = concurrency === undefined ? undefined : new PQueue({ concurrency });
  }

  /** Posts JSON until `decode` makes something of the reply. Throws `LlmError`, or what stopped it in `control`. */
  async post<Value>(
    path: string,
    body: unknown,
    decode: (body: Record<string, unknown>) => Value | undefined,
    control: Control,
  ): Promise<{ value: Value; seconds: number }> {
    const { signal, beforeSend } = control;
    const payload = wellFormedJson(body);
    const attempt = async (): Promise<{ value: Value; seconds: number }> => {
      beforeSend?.();
      while (!this.stopped && this.#pausedUntil > performance.now()) {
        await sleep(this.#pausedUntil - performance.now(), undefined, { signal });
        beforeSend?.();
      }
      signal?.throwIfAborted();
      if (this.stopped) throw this.stopped;
      const started = performance.now();
      const { response, text } = await this.#send(path, payload, control);
      const seconds = (performance.now() - started) / 1000;
      const reply = parsedOrNothing(text);
      const value = response.ok && isRecord(reply) && !errorIn(reply) ? decode(reply) : undefined;
      if (value !== undefined) return { value, seconds };
      const failure = failureOf(response, text, reply);
      // Nothing judges a message, so here even a key that is an ordinary word can go.
      failure.message = redactor([this.#settings.apiKey], /^.{1,3}$/)(failure.message);
      if (failure.kind === "provider") this.stopped ??= failure;
      else if (failure.kind === "transient" && failure.retryAfterMs !== undefined) {
        this.#pausedUntil = Math.max(this.#pausedUntil, performance.now() + failure.retryAfterMs);
      }
      throw failure;
    };
    return await pRetry(() => this.#queue ? this.#queue.add(attempt) : attempt(), {
      retries: this.#settings.retries ?? 2,
      shouldRetry: ({ error }) => error instanceof LlmError && error.kind === "transient",
      minTimeout: FIRST_BACKOFF_MS,
      maxTimeout: LONGEST_BACKOFF_MS,
      // The jitter keeps tasks that failed together from coming back together.
      randomize: true,
      signal,
    });
  }

  async #send(path: string, body: string, control: Control): Promise<{ response: Response; text: string }> {
    const { signal, onTimeout } = control;
    const { baseUrl, query = {}, timeoutSeconds = 120 } = this.#settings;
    const url = new URL(baseUrl);
    url.pathname = url.pathname.replace(/\/*$/, path);
    for (const [name, value] of Object.entries(query)) url.searchParams.set(name, value);
    const cancel = new AbortController();
    const abort = (): void => cancel.abort();
    const timer = setTimeout(abort, timeoutSeconds * 1000);
    signal?.addEventListener("abort", abort);
    try {
      // Following a redirect would hand a custom key header to another host.
      const init = { method: "POST", headers: this.#headers, body, signal: cancel.signal, redirect: "manual" } as const;
      const response = await networkFetch(url, init);
      return { response, text: this.#redact(await response.text()) };
    } catch (error) {
      signal?.throwIfAborted();
      if (cancel.signal.aborted) onTimeout?.();
      const reason = cancel.signal.aborted ? `no whole reply within ${timeoutSeconds} s` : networkReason(error);
      throw new LlmError(this.#redact(`${publicUrl(baseUrl)}: ${reason}`), "transient");
    } finally {
      clearTimeout(timer);
      signal?.removeEventListener("abort", abort);
    }
  }
}

/** Endpoints reject half a surrogate pair, which `JSON.stringify` writes as an escape. */
function wellFormedJson(body: unknown): string {
  const json = JSON.stringify(body);
  if (!json.includes("\\ud")) return json;
  return JSON.stringify(body, (_key, value) => typeof value === "string" ? value.toWellFormed() : value);
}

function parsedOrNothing(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
