import { InputError } from "../base/error.ts";
import { isRecord } from "../base/values.ts";
import { clip } from "../base/text.ts";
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

  constructor(message: string, readonly kind: FailureKind, readonly status?: number, readonly retryAfterMs?: number) {
    super(message);
  }
}

/** A request that may not be sent, and has no recorded reply. */
export class MissingReply extends InputError {}

/** The verdict would rest on a judge that failed its controls. */
export class UntrustedJudge extends InputError {}

/** A longer wait is a spent quota in all but name. */
const LONGEST_WAIT_MS = 10 * 60_000;
const MESSAGE_LENGTH = 500;

const DAILY_QUOTA = /per[ _-]?day|daily/i;
const BAD_ACCOUNT =
  /invalid[ _]api[ _]key|api[ _]key[ _](?:not valid|invalid|expired)|credit balance is too low|reached your specified API usage limits/i;
const MODEL_FAULT =
  /context[ _](?:length|size|window|limit)|(?:prompt|input) is too long|current length is \d+ while limit|`inputs` tokens \+ `max_new_tokens`|input token count.*exceeds|tool_use_failed|content_filter/i;
const MODERATED = /requires moderation|flagged_input|(?:input|prompt) was flagged|content_policy_violation/i;
/** Ollama's 500 for a call that the model wrote badly. */
const UNPARSABLE_CALL = /error parsing tool call/i;
const UNKNOWN_MODEL =
  /model_not_found|(?:not a valid|invalid|unknown) model|no endpoints found for|not_found_error|model.{0,100}(?:not found|does not exist|decommissioned|retired)/i;

/** Finish reasons that mean the server gave up, however much text came first. */
const BROKEN_OFF = ["error", "abort", "network_error", "insufficient_system_resource"];

/** The status that a named code stands for, when HTTP said 200. */
const NAMED_CODES: [RegExp, number][] = [
  [/insufficient_quota|rate_limit/, 429],
  [/invalid_api_key|authentication_error/, 401],
  [/model_not_found|not_found_error/, 404],
  [/invalid_request|invalid_prompt|context_length_exceeded|content_filter/, 400],
];

/** The error inside a body, wherever the provider put it. */
export function errorIn(body: unknown): unknown {
  const first = Array.isArray(body) ? body[0] : body;
  if (!isRecord(first)) return undefined;
  const choice = Array.isArray(first.choices) && isRecord(first.choices[0]) ? first.choices[0] : {};
  const isBrokenOff = BROKEN_OFF.includes(choice.finish_reason as string);
  return first.error || choice.error || (isBrokenOff ? `the completion failed (${choice.finish_reason})` : undefined);
}

/** What a response without a completion means. `text` has no keys left in it. */
export function failureOf(
  response: Pick<Response, "ok" | "status" | "headers">,
  text: string,
  body: unknown,
  url?: URL,
): LlmError {
  const error = errorIn(body);
  const status = response.ok ? innerStatus(error) : response.status;
  const waitMs = retryAfterMs(response.headers) ?? retryDelayMs(text);
  const fallback = response.ok ? `the reply holds no completion: ${text}` : text;
  const reason = clip((messageOf(error ?? body) || fallback).replace(/\s+/g, " ").trim(), MESSAGE_LENGTH);
  const heading = response.ok && error ? `HTTP ${response.status} holding error ${status}` : `HTTP ${response.status}`;
  const wait = waitMs !== undefined && waitMs > LONGEST_WAIT_MS ? ` (retry after ${Math.ceil(waitMs / 1000)} s)` : "";
  const kind = kindOf(status, text, waitMs);
  const message = `${heading}${reason && `: ${reason}`}${wait}`;
  if (kind !== "rejected" || !url) return new LlmError(message, kind, status, waitMs);
  const lists = url.hostname === "openrouter.ai" ? ": evalsmith pricing lists the current ones on OpenRouter" : "";
  const remedy = UNKNOWN_MODEL.test(text) ? `. Check the model's id${lists}` : "";
  return new LlmError(`${message.replace(/\.$/, "")} (at ${url.origin}${url.pathname})${remedy}`, kind, status, waitMs);
}

function kindOf(status: number, text: string, waitMs: number | undefined): FailureKind {
  if (status === 401 || (status === 429 && text.includes("insufficient_quota"))) return "provider";
  if (status === 429 && DAILY_QUOTA.test(text)) return "quota";
  if (status === 402 && waitMs === undefined) return "provider";
  if (UNPARSABLE_CALL.test(text)) return "model";
  if ([402, 408, 409, 429].includes(status) || status >= 500) {
    return (waitMs ?? 0) > LONGEST_WAIT_MS ? "provider" : "transient";
  }
  // First, because the refusal quotes the prompt, which can say anything.
  if (MODERATED.test(text)) return "model";
  if (BAD_ACCOUNT.test(text)) return "provider";
  return MODEL_FAULT.test(text) ? "model" : "rejected";
}

/** Gemini's `RetryInfo`, which a gateway may pass on inside a string. */
function retryDelayMs(text: string): number | undefined {
  const seconds = /retryDelay\\*"\s*:\s*\\*"(\d+(?:\.\d+)?)s/.exec(text)?.[1];
  // It is rounded down to whole seconds, so "0s" tells nothing.
  return Number(seconds) > 0 ? Number(seconds) * 1000 : undefined;
}

function innerStatus(error: unknown): number {
  if (!isRecord(error)) return 502;
  const code = [error.code, error.status].map(Number).find((number) => number >= 400 && number <= 599);
  return code ?? NAMED_CODES.find(([name]) => name.test(`${error.code} ${error.type}`))?.[1] ?? 502;
}

function messageOf(error: unknown): string {
  if (!isRecord(error)) return typeof error === "string" ? error : "";
  // OpenRouter's own message is only "Provider returned error".
  const cause = isRecord(error.metadata) ? error.metadata.raw : undefined;
  return [error.message ?? error.detail, cause, typeof error.param === "string" ? `parameter ${error.param}` : ""]
    .filter(Boolean).map((part) => typeof part === "string" ? part : JSON.stringify(part)).join(": ");
}

export function retryAfterMs(headers: Headers, now = Date.now()): number | undefined {
  const isNumber = (text: string): boolean => /^\d+(?:\.\d+)?$/.test(text);
  const exact = headers.get("retry-after-ms") ?? "";
  const after = headers.get("retry-after") ?? "";
  if (isNumber(exact)) return Number(exact);
  const waitMs = isNumber(after) ? Number(after) * 1000 : Date.parse(after) - now;
  return Number.isNaN(waitMs) ? undefined : Math.max(0, waitMs);
}
