import { isBare } from "../../cases/calls/expectations.ts";
import type { Call } from "../../trials/call.ts";

/** An expected call that this call satisfies, with every argument pinned. */
export function asExpected({ tool, args, error }: Call): object {
  const matchers = args && Object.fromEntries(
    Object.entries(args).map(([name, value]) => [name, isBare(value) ? value : { type: "exact", value }]),
  );
  return { tool, args: matchers, allowError: error || undefined };
}
