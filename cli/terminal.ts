import { InputError, systemReason } from "../core/base/error.ts";
import { printable } from "../core/base/text.ts";
import { VERSION } from "../core/base/version.ts";
import type { OnProgress } from "../core/input/bytes.ts";
import { inMebibytes } from "../core/input/limits.ts";
import { writeAll } from "../core/report/write_all.ts";

/** Writes to stdout, which holds the result only. */
export function print(text: string): void {
  try {
    writeAll(Deno.stdout, text);
  } catch (error) {
    throw new InputError(`stdout: cannot write the whole result: ${systemReason(error)}. Use --report FILE.`);
  }
}

/** Writes one line to stderr, with control characters spelt out. */
export function printNotice(line: string): void {
  try {
    writeAll(Deno.stderr, `${printable(line)}\n`);
  } catch {
    // There is nowhere left to say so.
  }
}

export function printError(problem: string): void {
  printNotice(`error: ${problem}`);
}

export function wantsColour(): boolean {
  return Deno.stdout.isTerminal() && !Deno.env.get("NO_COLOR") && Deno.env.get("TERM") !== "dumb";
}

/** Says when a log is due another line of progress. The wait triples, so that a long job has few. */
export function progressClock(): () => boolean {
  const start = Date.now();
  let due = 2000;
  return () => {
    const elapsed = Date.now() - start;
    if (elapsed < due) return false;
    due = 3 * elapsed;
    return true;
  };
}

export function readProgress(): OnProgress {
  const isDue = progressClock();
  return ({ name, done, total }) => {
    if (isDue()) printNotice(`reading ${name}: ${inMebibytes(done)}${total ? ` of ${inMebibytes(total)}` : ""}`);
  };
}

/** What to tell the user of anything that was thrown. */
export function problemsOf(error: unknown): readonly string[] {
  if (error instanceof InputError) return error.problems;
  return [`evalsmith ${VERSION} failed unexpectedly. Please report this: ${error}`];
}
