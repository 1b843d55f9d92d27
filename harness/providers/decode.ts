import { countKeys, isRecord } from "../../core/base/values.ts";
import { parseJson } from "../../core/input/json.ts";
import { LIMITS } from "../../core/input/limits.ts";
import type { ToolCall, Usage } from "../../core/llm/types.ts";
import { fieldsOf } from "../../core/trials/traces/fields.ts";

export function records(list: unknown): Record<string, unknown>[] {
  return Array.isArray(list) ? list.filter(isRecord) : [];
}

export function textOrNull(value: unknown): string | null {
  return typeof value === "string" && value !== "" ? value : null;
}

/** The visible text of a message's content: a string, or parts of which some may be reasoning. */
export function contentText(content: unknown): string {
  if (typeof content === "string") return content;
  return records(content).filter(({ type }) => ["text", "output_text", "refusal"].includes(type as string))
    .map((part) => textOrNull(part.text ?? part.refusal) ?? "").join("");
}

/** Reads a call, given the earlier ones of its turn. It gets a new id if its own is missing or taken. */
export function toolCall(id: unknown, name: unknown, args: unknown, earlier: readonly ToolCall[]): ToolCall {
  const usable = textOrNull(id) !== null && !earlier.some((call) => call.id === id);
  const argsText = typeof args === "string" ? args : JSON.stringify(args ?? {});
  return { id: usable ? id as string : newCallId(), name: textOrNull(name) ?? "", args: argsOf(argsText), argsText };
}

/** Nine letters or digits: the one form that every chat template accepts. */
function newCallId(): string {
  return crypto.randomUUID().slice(-9);
}

function argsOf(text: string): ToolCall["args"] {
  try {
    const args = JSON.parse(text.trim() || "{}") ?? {};
    if (!isRecord(args) || countKeys(args, LIMITS.nesting) === undefined) return undefined;
    return /\d{16}/.test(text) ? parseJson(text, "arguments") as ToolCall["args"] : args;
  } catch {
    return undefined;
  }
}

export function usageOf(usage: unknown): Usage {
  const given = isRecord(usage) ? usage : {};
  const amount = (value: unknown): number | null => Number.isFinite(value) && Number(value) >= 0 ? Number(value) : null;
  const inTokens = amount(given.prompt_tokens ?? given.input_tokens);
  // With the user's own upstream key, OpenRouter's `cost` is only its fee.
  const upstream = given.is_byok && isRecord(given.cost_details) ? given.cost_details.upstream_inference_cost : 0;
  const fee = amount(given.cost);
  const costUsd = fee === null ? null : fee + (amount(upstream) ?? 0);
  // No prompt is empty: this is a server that does not count.
  if (inTokens === 0) return { inTokens: null, outTokens: null, costUsd };
  const stated = amount(given.completion_tokens ?? given.output_tokens);
  const total = amount(given.total_tokens);
  // Some providers leave reasoning tokens out of the completion count, and charge for them all the same.
  const rest = total === null || inTokens === null ? null : amount(total - inTokens);
  const details = fieldsOf(given.prompt_tokens_details ?? given.input_tokens_details);
  const cached = cachedTokens(
    amount(details.cached_tokens),
    amount(details.cache_write_tokens ?? given.cache_creation_input_tokens),
  );
  return { inTokens, outTokens: rest === null ? stated : Math.max(rest, stated ?? 0), costUsd, ...cached };
}

export function cachedTokens(read?: number | null, written?: number | null): Pick<Usage, "cacheRead" | "cacheWrite"> {
  return { ...read ? { cacheRead: read } : {}, ...written ? { cacheWrite: written } : {} };
}
