import { VERSION } from "../core/base/version.ts";
import { EXIT } from "./exit.ts";
import { print, printError, problemsOf } from "./terminal.ts";

/** Runs the command line and gives the exit code. */
export async function main(args: readonly string[]): Promise<number> {
  // Deno's own code for a crash is 1, which here means that a check failed.
  addEventListener("unhandledrejection", (event) => Deno.exit(reportError(event.reason)));
  addEventListener("error", (event) => Deno.exit(reportError(event.error)));
  try {
    // Loading the flag parser would double the time this takes.
    if (args.length === 1 && args[0] === "--version") {
      print(`${VERSION}\n`);
      return EXIT.pass;
    }
    return await (await import("./program.ts")).runProgram(args);
  } catch (error) {
    return reportError(error);
  }
}

function reportError(error: unknown): number {
  problemsOf(error).forEach(printError);
  if (Deno.env.get("LOG_LEVEL") === "debug") console.error(error);
  return EXIT.error;
}
