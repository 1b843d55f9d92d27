import { InputError } from "../base/error.ts";
import type { Reply } from "./types.ts";

/**
 * - `transient`: an outage or a rate limit, worth trying again.
 * - `provider`: the key or the account is at fault, so no request will work.
 * - `quota`: this model's quota for the day is spent. The provider's other models may still work.
 * - `rejected`: the endpoint refuses this request or this model.
 * - `model`: the model's own failure, such as an overflowing context.
 */
export type FailureKind = "transient" | "provider" | "quota" | "rejected" | "model";

export class LlmError extends Error {
  override readonly name = "LlmError";
  /** A reply that cannot be used, but was paid for. */
  reply?: Reply;
  /** The provider's own name for the error. */
  code?: unknown;

  constructor(message: string, readonly kind: FailureKind, readonly status?: number, readonly retryAfterMs?: number) {
    super(message);
  }
}

/** A request that may not be sent, and has no recorded reply. */
export class MissingReply extends InputError {}

/** The verdict would rest on a judge that failed its controls. */
export class UntrustedJudge extends InputError {}
