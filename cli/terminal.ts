import type { OnProgress } from "../core/input/bytes.ts";
import { InputError, systemReason } from "../core/base/error.ts";
import { inMebibytes } from "../core/input/limits.ts";
import { printable } from "../core/base/text.ts";
import { writeAll } from "../core/report/write_all.ts";

const PROGRESS_EVERY_MS = 2000;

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

/** A plain line every few seconds, which reads as well in a CI log as on a terminal. */
export function readProgress(): OnProgress {
  let last = Date.now();
  return ({ name, done, total }) => {
    if (Date.now() - last < PROGRESS_EVERY_MS) return;
    last = Date.now();
    printNotice(`reading ${name}: ${inMebibytes(done)}${total ? ` of ${inMebibytes(total)}` : ""}`);
  };
}
