import { InputError, systemReason } from "../core/base/error.ts";
import { printable } from "../core/base/text.ts";
import { VERSION } from "../core/base/version.ts";
import type { OnProgress } from "../core/input/bytes.ts";
import { inMebibytes } from "../core/input/limits.ts";
import { writeAll } from "../core/report/write_all.ts";
import type { Display } from "../harness/run/progress.ts";

export const EXIT = { pass: 0, fail: 1, error: 2 } as const;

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

/** Prints any thrown error, and returns the messages. */
export function printProblems(error: unknown): readonly string[] {
  const unexpected = `evalsmith ${VERSION} failed unexpectedly. Please report this: ${error}`;
  const problems = error instanceof InputError ? error.problems : [unexpected];
  for (const problem of problems) printNotice(`error: ${problem}`);
  return problems;
}

/** Prints lines of progress to a log. The wait between them triples, so that a long job has few. */
function progressLog(): Display["status"] {
  const start = Date.now();
  let due = 2000;
  return (line, isLast) => {
    const elapsed = Date.now() - start;
    if (elapsed < due && !isLast) return;
    due = Math.max(due, 3 * elapsed);
    printNotice(line);
  };
}

export function readProgress(): OnProgress {
  const log = progressLog();
  return ({ name, done, total }) =>
    log(`reading ${name}: ${inMebibytes(done)}${total ? ` of ${inMebibytes(total)}` : ""}`, false);
}

/** Progress on stderr: one line that is redrawn on a terminal, and a line now and then in a log. */
export async function openDisplay(): Promise<Display> {
  const stderr = Deno.stderr.isTerminal() ? (await import("node:process")).stderr : undefined;
  // A terminal with no size, as in some containers, would be shown nothing.
  if (!stderr?.rows) return { note: printNotice, status: progressLog() };
  // Hiding the cursor would install a signal handler that ends the process at once.
  const update = (await import("log-update")).createLogUpdate(stderr, { showCursor: true });
  const note = (line: string): void => {
    update.clear();
    printNotice(line);
  };
  return { note, status: (line, isLast) => isLast ? note(line) : update(line) };
}
