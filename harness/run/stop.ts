// What ends a task, the asking of one model or a whole run early.
import { LlmError } from "../../core/llm/failure.ts";

/** A task could not go on, through no fault of the model: the MCP server failed, or the sweep was stopped. */
export class Outage extends Error {
  override readonly name = "Outage";
}

export type Failure = LlmError | Outage;

/** For `catch`: anything else is a fault in this program, and is thrown on. */
export function asFailure(error: unknown): Failure {
  if (error instanceof LlmError || error instanceof Outage) return error;
  throw error;
}

export function isModelsFault(failure: Failure): boolean {
  return failure instanceof LlmError && failure.kind === "model";
}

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

const REJECTIONS = 3;
const FAILURES = 10;

/** Decides when a model has failed often enough that asking it more questions is pointless. */
export class Breaker {
  /** Why the model is no longer asked. */
  stopped: string | undefined;
  #hasWorked = false;
  #inARow = 0;

  /** Unless `isPatient`, the first outage stops the model. */
  constructor(private readonly isPatient: boolean) {}

  /** Takes how a task ended, and says whether that stopped the model. */
  record(failure: Failure | undefined): boolean {
    if (!failure || isModelsFault(failure)) {
      this.#hasWorked = true;
      this.#inARow = 0;
      return false;
    }
    const kind = failure instanceof LlmError ? failure.kind : undefined;
    const isFinal = !this.isPatient || kind === "provider" || kind === "quota";
    const allowed = isFinal ? 1 : kind === "rejected" && !this.#hasWorked ? REJECTIONS : FAILURES;
    this.#inARow++;
    if (this.#inARow < allowed || this.stopped) return false;
    this.stopped = failure.message;
    return true;
  }
}
