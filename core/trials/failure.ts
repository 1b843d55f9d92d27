// The one test of whether what came back is a failure, for files, commands, services, tool results and traces.
import { clip } from "../base/text.ts";
import { asText, isFilled, isRecord } from "../base/values.ts";
import { valueInCell } from "../input/lists.ts";
import { compileRegex } from "../matching/regex.ts";
import type { Call } from "./call.ts";

/** How the agent and MCP SDKs begin the text that they give a model in place of an error that a tool raised. */
const SDK_PREFIX = /^\s*(?:Error:|Error executing tool)/;

/** openai-agents marks a raised error only by this text, so `errorPattern` cannot override it. */
const RAISED = /^\s*An\serror\soccurred\swhile\s(?:running\sthe\stool|parsing\stool\sarguments)\./;

/** The keys that an object may have and still be only an error. */
const ABOUT_ERROR = /^(?:errors?|error_?\w+|code|status|status_?code|type|message|details?|request_?id)$/i;

/** Whether a field named `error` holds one. Exports write "no error" in many ways. */
export function isError(error: unknown): boolean {
  return error !== undefined && !/^(?:|null|none|no|-|nan|n\/?a|false|0|\{\}|\[\])$/i.test(asText(error)?.trim() ?? "");
}

/** Why a value, or the JSON in a text, is a failure: it says `success: false`, or is only an error object. */
export function failureIn(given: unknown): string | undefined {
  const isCandidate = typeof given === "string" && /^\s*\{/.test(given) && /["'](?:errors?|success)["']/.test(given);
  const value = isCandidate ? valueInCell(given) : given;
  if (!isRecord(value)) return undefined;
  const isEmpty = (field: unknown): boolean => field !== 0 && !isFilled(field);
  const isOnlyError = [value.error, value.errors].some(isError) &&
    Object.entries(value).every(([name, field]) => ABOUT_ERROR.test(name) || isEmpty(field));
  return isOnlyError || value.success === false ? clip(JSON.stringify(value), 500) : undefined;
}

/** Whether a logged tool result is a failure under any `errorPattern`. */
export function isFailedResult(text: string): boolean {
  return RAISED.test(text) || failureIn(text) !== undefined;
}

export function hasErrorPrefix(text: string): boolean {
  return SDK_PREFIX.test(text);
}

/** With a pattern, call it inside `mapGuarded`. */
export function hasFailed(
  { error, result }: Pick<Call, "error" | "result">,
  errorPattern: string | undefined,
): boolean {
  if (error || result === undefined) return error ?? false;
  return errorPattern === undefined ? hasErrorPrefix(result) : compileRegex(errorPattern).test(result);
}

/** How the MCP SDKs refuse arguments that do not fit a tool's schema. */
export function refusesArguments(error: string): boolean {
  return /-32602|validation errors?\b|invalid (?:arguments?|param|input)/i.test(error);
}
