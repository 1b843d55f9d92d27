import type { Display } from "../harness/run/progress.ts";
import { printNotice, progressClock } from "./terminal.ts";

/** Progress on stderr: one line that is redrawn on a terminal, and a line now and then in a log. */
export async function openDisplay(): Promise<Display> {
  return Deno.stderr.isTerminal() ? await liveDisplay() : logDisplay();
}

function logDisplay(): Display {
  const isDue = progressClock();
  return {
    note: printNotice,
    status(line, isLast) {
      if (isLast || isDue()) printNotice(line);
    },
  };
}

async function liveDisplay(): Promise<Display> {
  const [{ createLogUpdate }, { stderr }] = await Promise.all([import("log-update"), import("node:process")]);
  // A terminal with no size, as in some containers, would be shown nothing.
  if (!stderr.rows) return logDisplay();
  // Hiding the cursor would install a signal handler that ends the process at once.
  const update = createLogUpdate(stderr, { showCursor: true });
  const note = (line: string): void => {
    update.clear();
    printNotice(line);
  };
  return { note, status: (line, isLast) => isLast ? note(line) : update(line) };
}
