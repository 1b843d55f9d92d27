import { InputError } from "../core/base/error.ts";
import { isPassing, sentencesOf, type Verdict } from "../core/base/verdict.ts";

export const EXIT = { pass: 0, fail: 1, error: 2 } as const;

export type ExitCode = typeof EXIT[keyof typeof EXIT];

/** Call after the report is out. What left a run incomplete is thrown, so that it reaches stderr. */
export function exitCodeOf(verdict: Verdict): ExitCode {
  if (verdict.status === "incomplete") throw new InputError(sentencesOf(verdict, "problem"));
  return isPassing(verdict.status) ? EXIT.pass : EXIT.fail;
}
