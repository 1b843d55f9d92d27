// The one test of whether what came back is a failure, for files, commands, services, tool results and traces.
import { clip } from "../base/text.ts";
import { asText, isFilled, isRecord } from "../base/values.ts";
import { valueInCell } from "../input/lists.ts";
import { valueAt } from "../input/path.ts";
import { compileRegex } from "../matching/regex.ts";
import type { Call } from "./call.ts";

/** How the agent and MCP SDKs begin the text that they give a model in place of an error that a tool raised. */
export const SDK_PREFIX = /^\s*(?:Error:|Error executing tool)/;

/** openai-agents marks a raised error only by this text, so `errorPattern` cannot override it. */
export const RAISED = /^\s*An\serror\soccurred\swhile\s(?:running\sthe\stool|parsing\stool\sarguments)\./;

/** The keys that an object may have and still be only an error. */
const ABOUT_ERROR = /^(?:errors?|error_?\w+|code|status|status_?code|type|message|details?|request_?id)$/i;

/** Whether a field named `error` holds one. Exports write "no error" in many ways. */
export function isError(error: unknown): boolean {
  return error !== undefined && !/^(?:|null|none|no|-|nan|n\/?a|false|0|\{\}|\[\])$/i.test(asText(error)?.trim() ?? "");
}

/** Why a value, or the JSON in a text, is a failure: it says `success: false` or `isError`, or is only an error object. */
export function failureIn(given: unknown): string | undefined {
  const value = objectIn(given, /["'](?:errors?|success|isError)["']/);
  if (!value) return undefined;
  const isOnlyError = [value.error, value.errors].some(isError) &&
    Object.entries(value).every(([name, field]) => ABOUT_ERROR.test(name) || isEmpty(field));
  return isOnlyError || value.success === false || value.isError === true
    ? clip(JSON.stringify(value), 500)
    : undefined;
}

/** The object that a value is or spells. Looking for `sign` spares most JSON answers from being parsed. */
function objectIn(given: unknown, sign: RegExp): Record<string, unknown> | undefined {
  const value = typeof given === "string" && /^\s*\{/.test(given) && sign.test(given) ? valueInCell(given) : given;
  return isRecord(value) ? value : undefined;
}

function isEmpty(field: unknown): boolean {
  return field !== 0 && !isFilled(field);
}

/** What HTTP frameworks and Lambda add to an error. */
const AROUND_ERROR = /^(?:body|headers|isBase64Encoded|stack_?trace|trace|title|instance|path|timestamp)$/i;

/** The field by which a reply reports a failure: an HTTP error status, or `status: "error"`. */
export function failedStatusIn(reply: Record<string, unknown>): string | undefined {
  return ["statusCode", "status_code", "status"].find((key) => isErrorStatus(reply[key]));
}

function isErrorStatus(status: unknown): boolean {
  return typeof status !== "object" && /^(?:[45]\d\d|error)$/i.test(String(status));
}

const ERROR_FIELD = /["'](?:(?:status\w*|code)["']\s*:\s*["']?(?:[45]|error)|errorType|detail["'])/i;

/** The field that makes an output only a service's error, though none is named `error`. To a tool, a 404 may be data. */
export function errorFieldIn(output: unknown): string | undefined {
  const value = objectIn(output, ERROR_FIELD);
  if (!value) return undefined;
  const names = Object.keys(value).filter((name) => !isEmpty(value[name]));
  if (!names.every((name) => ABOUT_ERROR.test(name) || AROUND_ERROR.test(name))) return undefined;
  if (isError(value.errorType) && isError(value.errorMessage)) return "errorType";
  // All that FastAPI and Django REST framework send for an error.
  if (names.length === 1 && names[0] === "detail") return "detail";
  const field = failedStatusIn(value) ?? (isErrorStatus(value.code) ? "code" : undefined);
  // Alone, either may be a classifier's label.
  return names.length === 1 && (field === "status" || field === "code") ? undefined : field;
}

/** Elasticsearch, OpenSearch and Vespa send whatever hits they have when a part of the search fails. */
export function partialSearchIn(reply: unknown): string | undefined {
  if (!isRecord(reply)) return undefined;
  if (reply.isError === true) return `the search failed: ${clip(asText(reply.content) ?? "", 200)}`;
  if (reply.timed_out === true || valueAt(reply, "root.coverage.degraded.timeout") === true) {
    return "the reply is partial: the search timed out";
  }
  if (Number(valueAt(reply, "_shards.failed")) > 0) return "the reply is partial: some shards failed";
  const errors = valueAt(reply, "root.errors");
  return isError(errors) ? `the reply is partial: ${clip(asText(errors)!, 200)}` : undefined;
}

/** Why a run of Claude Code or the Agent SDK broke off. Reaching a limit, such as of turns, is the agent's own failure. */
export function failedRunIn(events: unknown): string | undefined {
  const end = [events].flat().filter(isRecord).findLast((event) => "subtype" in event && "is_error" in event);
  if (end?.is_error !== true || String(end.subtype).startsWith("error_max_")) return undefined;
  return `the run ended in an error (${clip(asText(end.result || end.subtype) ?? "", 200)}). Run it again.`;
}

/** With a pattern, call it inside `mapGuarded`. */
export function hasFailed(
  { error, result }: Pick<Call, "error" | "result">,
  errorPattern: string | undefined,
): boolean {
  if (error || result === undefined) return error ?? false;
  return errorPattern === undefined ? SDK_PREFIX.test(result) : compileRegex(errorPattern).test(result);
}

/** How the MCP SDKs refuse arguments that do not fit a tool's schema. */
export function refusesArguments(error: string): boolean {
  return /-32602|validation errors?\b|invalid (?:arguments?|param|input)/i.test(error);
}
