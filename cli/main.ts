import { VERSION } from "../core/base/version.ts";
import { EXIT, print, printProblems } from "./terminal.ts";

/** Runs the command line, and ends the process with `Deno.exitCode`. */
export async function main(args: readonly string[]): Promise<never> {
  // Deno exits 1 on a crash and 0 on a promise that never settles. CI would read both as verdicts.
  addEventListener("unhandledrejection", (event) => abort(event.reason));
  addEventListener("error", (event) => abort(event.error));
  addEventListener("beforeunload", () => abort("it ended before its work was done"));
  try {
    // Loading the flag parser would double the time of --version.
    if (args.length === 1 && args[0] === "--version") print(`${VERSION}\n`);
    else await (await import("./program.ts")).runProgram(args);
  } catch (error) {
    abort(error);
  }
  Deno.exit();
}

function abort(error: unknown): never {
  printProblems(error);
  if (Deno.env.get("LOG_LEVEL") === "debug") console.error(error);
  Deno.exit(EXIT.error);
}
