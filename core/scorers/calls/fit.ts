import { type Mismatch, preview } from "../../matching/json.ts";
import type { Call } from "../../trials/call.ts";
import type { ArgumentTest, Expectation } from "../../cases/calls/expectations.ts";
import { Like } from "../../cases/calls/matchers.ts";
import { bareName } from "../../cases/calls/names.ts";

export function hasName(call: Call, tool: string): boolean {
  return call.tool === tool || bareName(call.tool) === tool;
}

/** Whether a call of the right tool satisfies the expectation. */
export function fits(expectation: Expectation, call: Call): boolean {
  return faultCount(expectation, call, 1) === 0;
}

/** How many conditions a call of the right tool breaks, counted as far as `enough`. */
export function faultCount({ written, args: tests }: Expectation, { args, error }: Call, enough: number): number {
  let faults = error && !written.allowError ? 1 : 0;
  for (let at = 0; at < tests.length && faults < enough; at++) {
    const { name, mayBeMissing, test } = tests[at];
    if (!args || !(Object.hasOwn(args, name) ? test.accepts(args[name]) : mayBeMissing)) faults++;
  }
  return faults;
}

/** Why a call of the right tool does not fit. A mismatch with an empty path is about the whole call. */
export function mismatchesOf({ written, args: tests }: Expectation, { args, rawArgs, error }: Call): Mismatch[] {
  const ofCall = (reason: string): Mismatch[] => [{ path: [], reason }];
  const unreadable = rawArgs === undefined
    ? "the trace did not record its arguments"
    : `its arguments are not a JSON object: ${preview(rawArgs)}`;
  return [
    ...error && !written.allowError
      ? ofCall("its result was an error (if that is expected, set allowError: true)")
      : [],
    ...args ? tests.flatMap((test) => inArgument(test, args)) : tests.length > 0 ? ofCall(unreadable) : [],
  ];
}

function inArgument({ name, mayBeMissing, test }: ArgumentTest, args: Record<string, unknown>): Mismatch[] {
  if (!Object.hasOwn(args, name)) {
    const reason = test instanceof Like ? `missing, expected ${preview(test.expected)}` : "missing";
    return mayBeMissing ? [] : [{ path: [name], reason }];
  }
  if (test.accepts(args[name])) return [];
  return test.explain(args[name]).map(({ path, reason }) => ({ path: [name, ...path], reason }));
}
