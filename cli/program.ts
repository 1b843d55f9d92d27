import { Command, CommanderError } from "commander";
import { VERSION } from "../core/base/version.ts";
import type { CliCommand } from "./command.ts";
import { EXIT, type ExitCode } from "./exit.ts";
import { print, printNotice } from "./terminal.ts";

/** Only the command that runs is loaded. Help loads them all, so each imports anything heavy inside `run`. */
const COMMANDS: Record<string, () => Promise<{ command: CliCommand }>> = {
  run: () => import("./commands/run.ts"),
  retrieval: () => import("./commands/retrieval.ts"),
  draft: () => import("./commands/draft.ts"),
  pool: () => import("./commands/pool.ts"),
  agent: () => import("./commands/agent.ts"),
  calls: () => import("./commands/calls.ts"),
  prompts: () => import("./commands/prompts.ts"),
  judge: () => import("./commands/judge.ts"),
  sweep: () => import("./commands/sweep.ts"),
  pricing: () => import("./commands/pricing.ts"),
  report: () => import("./commands/report.ts"),
  mcp: () => import("./commands/mcp.ts"),
  init: () => import("./commands/init.ts"),
  doctor: () => import("./commands/doctor.ts"),
  schema: () => import("./commands/schema.ts"),
  "example-server": () => import("./commands/example_server.ts"),
  "example-app": () => import("./commands/example_app.ts"),
  action: () => import("./commands/action.ts"),
};

export async function runProgram(args: readonly string[]): Promise<ExitCode> {
  const program = new Command("evalsmith")
    .description("Tells whether a change to a retriever, prompt, agent or model made things better or worse.")
    .version(VERSION)
    .enablePositionalOptions()
    .addHelpText("after", "\nExit codes: 0 passed, 1 a gate or check failed, 2 could not be evaluated.")
    .configureHelp({ subcommandTerm: (command) => command.name() })
    .configureOutput({ writeOut: print, writeErr: (text) => text.trimEnd().split("\n").forEach(printNotice) })
    .exitOverride();

  let exitCode: ExitCode = EXIT.error;
  for (const name of Object.hasOwn(COMMANDS, args[0]) ? [args[0]] : Object.keys(COMMANDS)) {
    const { define, run } = (await COMMANDS[name]()).command;
    define(
      program.command(name, { hidden: name === "action" }).action(async (...given) =>
        void (exitCode = await run(...given as never[]))
      ),
    );
  }
  try {
    await program.parseAsync(args, { from: "user" });
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    return error.exitCode === 0 ? EXIT.pass : EXIT.error;
  }
  return exitCode;
}
