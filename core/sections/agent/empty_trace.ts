import { InputError } from "../../base/error.ts";
import type { Call } from "./call.ts";
import type { Expectation } from "./expectations.ts";
import { globTest } from "./names.ts";
import type { Settings } from "./options.ts";

/** The calls of the trace `[]`, which holds no message either. Other traces with no calls have a list of their own. */
export const EMPTY_TRACE: Call[] = [];

/**
 * `[]` is how a list of calls says "none", and also what a logger that never ran leaves. It can match a case that asks
 * for no calls. It cannot show that an agent which was free to call tools kept within its limits.
 */
export function refuseEmptyTrace(calls: readonly Call[], expected: readonly Expectation[], settings: Settings): void {
  if (calls !== EMPTY_TRACE) return;
  const { extra, forbid, ignore, maxCalls } = settings;
  const isIgnored = globTest(ignore);
  const asksForNone = extra === "fail" || maxCalls === 0;
  const asksForSome = expected.some(({ written }) => !isIgnored(written.tool));
  const hasLimits = forbid.length > 0 || maxCalls !== undefined;
  if (asksForNone || asksForSome || !hasLimits) return;
  throw new InputError(
    "the trace is empty, so it cannot show that the agent ran, and forbid or maxCalls alone would pass on it. " +
      'Log the reply, as in [{"role": "assistant", "content": "..."}], or expect no calls with "extra: fail".',
  );
}
