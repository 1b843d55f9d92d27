import { checkCalls } from "../../../core/agent/check.ts";
import { compileExpectations, expectedCalls } from "../../../core/agent/expectations.ts";
import { settingsOf } from "../../../core/agent/options.ts";
import { validateValue } from "../../../core/input/validate.ts";

/** A call or expectation from its tool's name, or as it is. */
const spelt = (item) => typeof item === "string" ? { tool: item, args: {} } : item;

export function expectationsOf(expected) {
  return compileExpectations(validateValue(expectedCalls, expected.map(spelt), "expected"));
}

/** Calls without a `turn` each have their own. */
export async function check(calls, expected, options = {}) {
  const trace = calls.map((call, index) => ({ turn: -1 - index, ...spelt(call) }));
  return checkCalls(trace, await expectationsOf(expected), settingsOf(options));
}
