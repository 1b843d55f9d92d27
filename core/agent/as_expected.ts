import type { Call } from "./call.ts";

/** An expected call that this call satisfies, with every argument pinned. */
export function asExpected({ tool, args, error }: Call): object {
  const matchers = args && Object.fromEntries(
    Object.entries(args).map(([name, value]) => [name, typeof value === "object" ? { type: "exact", value } : value]),
  );
  return { tool, args: matchers, allowError: error || undefined };
}
