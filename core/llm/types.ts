export const APIS = ["chat", "responses", "anthropic", "bedrock"] as const;
export type Api = typeof APIS[number];

export interface Tool {
  name: string;
  description?: string;
  parameters: Record<string, unknown>;
}

export interface ToolCall {
  id: string;
  name: string;
  /** `undefined` when the model wrote something other than a JSON object. */
  args: Record<string, unknown> | undefined;
  /** The arguments as the model wrote them. */
  argsText: string;
}

/** Unknown is null, never 0. */
export interface Usage {
  inTokens: number | null;
  outTokens: number | null;
  /** Those of `inTokens` that were read from a cache, or written to one. */
  cacheRead?: number;
  cacheWrite?: number;
  /** What the provider says that it charged. */
  costUsd: number | null;
}

/** What a model said. */
export interface Completion {
  text: string;
  calls: ToolCall[];
  /** The output limit was reached. */
  cutShort: boolean;
  /** Why it is no answer, such as a content filter. */
  fault?: string;
  servedModel: string | null;
  usage: Usage;
  /** The messages or items as received, which providers need back unchanged. */
  received: { api: Api; items: unknown[] };
}

export interface Reply extends Completion {
  /** The time of the request that succeeded, without waits or failed attempts. */
  seconds: number;
  /** Request fields that the model refused, and that were therefore left out. */
  dropped: string[];
  /** It came from a recording, and cost nothing. */
  replayed?: boolean;
}

export type Turn =
  | { role: "system" | "user"; text: string }
  | { role: "assistant"; reply: Completion }
  | { role: "tool"; callId: string; text: string };

/** Lets the caller cancel and observe a request while it is queued and retried. */
export interface Control {
  /** Cancels the request, even in flight. */
  signal?: AbortSignal;
  /** Called before each attempt, and while it waits. Throws to leave it unsent. */
  beforeSend?(): void;
  /** Called for each attempt that timed out, broke off or was given up in flight. It may be billed all the same. */
  onAbandoned?(): void;
}

export interface ChatRequest extends Control {
  turns: readonly Turn[];
  tools?: readonly Tool[];
  /** Keeps the tools declared, as a history with calls needs, but forbids calling them. */
  noMoreCalls?: boolean;
  temperature?: number;
  /** A hint, which some endpoints ignore. */
  jsonSchema?: Record<string, unknown>;
  /** The system prompt that an earlier release sent in place of this one. Its recorded replies still serve. */
  formerSystem?: string;
  /** A recorded reply that is not usable is asked for again, where asking is allowed. */
  isUsable?(reply: Reply): boolean;
}

/** Sends one request. Throws `LlmError`, or the reason of the request's signal. */
export type Complete = (request: ChatRequest) => Promise<Reply>;

/** The assumed limit when `params` sets none. */
export const LONGEST_REPLY_TOKENS = 16_000;
