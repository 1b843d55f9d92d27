import type { Call } from "./call.ts";
import type { Expectation } from "./expectations.ts";
import type { Settings } from "./options.ts";

/** One trace with what is expected of it. */
export interface Trial {
  calls: Call[];
  expectations: Expectation[];
  settings: Settings;
}

export interface Case extends Trial {
  id: string;
  tags?: string[];
  /** What the agent was asked. It is in no digest. */
  input?: unknown;
}

/** A case as its file has it. Without `calls`, its trace is in the section's `traces`. */
export interface WrittenCase extends Omit<Case, "calls"> {
  calls?: Call[];
  traceId?: string;
}
