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
