import { compileRegex } from "../../matching/regex.ts";
import type { Call } from "./call.ts";

/** The calls, errored also where the result's text matches the pattern. Call it inside `mapGuarded`. */
export function withTextErrors(calls: readonly Call[], pattern: string | undefined): readonly Call[] {
  if (pattern === undefined) return calls;
  const { test } = compileRegex(pattern);
  return calls.map((call) => call.result !== undefined && test(call.result) ? { ...call, error: true } : call);
}
