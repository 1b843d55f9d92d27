// What a provider's refusal means, and so whether to retry, stop or blame the model.
import { clip, DECIMAL } from "../../core/base/text.ts";
import { asText, isRecord, parsedOrNothing } from "../../core/base/values.ts";
import { type FailureKind, LlmError } from "../../core/llm/failure.ts";
import type { Redact } from "../../core/llm/secrets.ts";
import type { ChatRequest } from "../../core/llm/types.ts";
import { singleSpaced } from "../../core/matching/text.ts";
import { fieldsOf, recordsOf } from "../../core/trials/traces/fields.ts";
import { isOpenRouter, publicUrl } from "./network.ts";
import { leastPromptTokens } from "./truncation.ts";

/** A longer wait is treated as a spent quota. */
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
  const first = fieldsOf(Array.isArray(body) ? body[0] : body);
  const [choice = {}] = recordsOf(first.choices);
  const isBrokenOff = BROKEN_OFF.includes(choice.finish_reason as string);
  return first.error || choice.error || (isBrokenOff ? `the completion failed (${choice.finish_reason})` : undefined);
}

export function failureOf(response: Response, raw: string, redact: Redact = (text) => text): LlmError {
  const text = redact(raw);
  const body = parsedOrNothing(text);
  const error = errorIn(body);
  const status = response.ok ? innerStatus(error) : response.status;
  const waitMs = retryAfterMs(response.headers) ?? retryDelayMs(text);
  const kind = kindOf(status, text, waitMs);
  const said = messageOf(error ?? body) || (response.ok ? `the reply holds no completion: ${text}` : text);
  const reason = clip(singleSpaced(said).trim(), MESSAGE_LENGTH).replace(/\.$/, "");
  const url = redact(publicUrl(response.url));
  const isUnknownModel = kind === "rejected" && UNKNOWN_MODEL.test(text);
  const parts = [
    `HTTP ${response.status}`,
    response.ok && error && ` holding error ${status}`,
    reason && `: ${reason}`,
    waitMs! > LONGEST_WAIT_MS && ` (retry after ${Math.ceil(waitMs! / 1000)} s)`,
    // A model's own failure is recorded as its answer, wherever it was served.
    kind !== "model" && ` (at ${url})`,
    isUnknownModel && ". Check the model's id",
    isUnknownModel && isOpenRouter(response.url) && ": evalsmith pricing lists the current ones on OpenRouter",
  ];
  const failure = new LlmError(parts.filter(Boolean).join(""), kind, status, waitMs);
  failure.code = fieldsOf(error).code;
  return failure;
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
  const cause = fieldsOf(error.metadata).raw;
  return [error.message ?? error.detail, cause, typeof error.param === "string" ? `parameter ${error.param}` : ""]
    .filter(Boolean).map(asText).join(": ");
}

export function retryAfterMs(headers: Headers, now = Date.now()): number | undefined {
  const after = headers.get("retry-after") ?? "";
  const waitMs = [
    parseFloat(headers.get("retry-after-ms")!),
    DECIMAL.test(after) ? Number(after) * 1000 : Date.parse(after) - now,
  ].find(Number.isFinite);
  return waitMs && Math.max(0, waitMs);
}

/** A prompt that would fit but for the output cap is the config's fault, and must not become a score. */
export function blameOutputCap(error: LlmError, request: ChatRequest): LlmError {
  if (error.kind !== "model") return error;
  const size = (pattern: RegExp): number => Number(pattern.exec(error.message)?.[1]);
  const context = size(/context length (?:is|of) (?:only )?(\d+)/);
  const output = size(/(\d+) (?:output tokens|(?:tokens )?(?:in|for) the (?:output|completion))/);
  const total = size(/(?:total of|requested) (?:about |at least )?(\d+) tokens/);
  // vLLM stops counting once the prompt is too long, so the size that it states can be far too low.
  const prompt = Math.max(size(/(\d+) input tokens/) || total - output || 0, leastPromptTokens(request));
  const isCap = (output > 0 && prompt < context) || /max_\w*tokens\W+ is too large/.test(error.message);
  if (!isCap) return error;
  const message = `max_tokens leaves no room for the prompt. Lower it in the model's params. ${error.message}`;
  return new LlmError(message, "rejected", error.status);
}
