import { countKeys, isRecord, parsedOrNothing } from "../base/values.ts";
import { parseJson } from "../input/json.ts";
import { LIMITS } from "../input/limits.ts";
import { unlessRefused } from "../input/parsed.ts";
import type { CallRecord } from "./checked_calls.ts";

/** What every trace format becomes. The calls of one turn are next to each other. */
export type Call = Omit<CallRecord, "index" | "ignored"> & {
  /** The text of its result, kept only where a scorer reads it. */
  result?: string;
};

/** With neither field, the arguments were not recorded. */
export type Arguments = Pick<Call, "args" | "rawArgs">;

/** Arguments as a model sends them: an object, or JSON text that may be empty or broken. */
export function argumentsOf(written: unknown): Arguments {
  if (isRecord(written)) return { args: written };
  if (written === undefined || written === null) return { args: {} };
  if (typeof written !== "string") return { rawArgs: JSON.stringify(written) };
  const value = written.trim() === "" ? null : jsonIn(written);
  return isRecord(value) || value === null ? argumentsOf(value) : { rawArgs: written };
}

/** The value that text holds, or `undefined` when it is not JSON that a tool could have been given. Integers stay exact. */
export function jsonIn(text: string): unknown {
  const value = parsedOrNothing(text);
  if (value !== undefined && /\d{16}/.test(text)) return unlessRefused(() => parseJson(text, ""));
  return text.length <= LIMITS.nesting || countKeys(value, LIMITS.nesting) !== undefined ? value : undefined;
}
