import { InputError } from "../core/base/error.ts";
import { isPassing, sentencesOf, type Verdict } from "../core/base/verdict.ts";

export const EXIT = { pass: 0, fail: 1, error: 2 } as const;

export type ExitCode = typeof EXIT[keyof typeof EXIT];

/** Call after the report is out. What left a run incomplete is thrown, so that it reaches stderr, unless it `isSaid`. */
export function exitCodeOf(verdict: Verdict, isSaid = false): ExitCode {
  if (verdict.status !== "incomplete") return isPassing(verdict.status) ? EXIT.pass : EXIT.fail;
  if (isSaid) return EXIT.error;
  throw new InputError(sentencesOf(verdict, "problem"));
}
