import { Command } from "commander";
import { VERSION } from "../core/base/version.ts";
import { EXIT, print, printNotice } from "./terminal.ts";

/** A module's export of the command's name adds its arguments, flags and action. */
type Entry = [description: string, load: () => Promise<object>];

const examples: Entry[1] = () => import("./commands/examples.ts");
const logged: Entry[1] = () => import("./commands/logged.ts");
const retrieval: Entry[1] = () => import("./commands/retrieval.ts");
const sweep: Entry[1] = () => import("./commands/sweep.ts");
const config: Entry[1] = () => import("./commands/config.ts");

const GROUPS: Record<string, Record<string, Entry>> = {
  "Start here:": {
    init: ["write an example project, overwriting nothing", examples],
    run: ["run a suite and its gates", () => import("./commands/run.ts")],
    doctor: ["validate a suite and its data, and say what was read", config],
    report: ["show a stored result again, or the history of several", () => import("./commands/report.ts")],
    mcp: ["let an assistant run your evaluations", () => import("./commands/mcp.ts")],
  },
  "Without a suite:": {
    retrieval: ["score one run, or compare several on the first metric", retrieval],
    agent: ["check an agent's tool calls against the expected ones", logged],
    prompts: ["find the cases that a change of prompt or model broke", logged],
    judge: ["measure a judge or a scorer against people's labels", logged],
    sweep: ["find which model does best on an MCP server", sweep],
  },
  "Make cases and labels:": {
    draft: ["have the judge's model write cases from your documents", () => import("./commands/draft.ts")],
    pool: ["write a sheet of labels, with the hits that nobody has judged", retrieval],
    calls: ["print the tool calls in a trace, as JSON", () => import("./commands/calls.ts")],
  },
  "Other:": {
    "pricing": ["refresh the models' prices from OpenRouter", sweep],
    "schema": ["print a config file's JSON Schema, for an editor", config],
    "example-server": ["serve the example articles over MCP on stdio", examples],
    "example-app": ["run the example assistant, so that it needs no Node", examples],
    "action": ["run as the GitHub Action's step", () => import("./action/step.ts")],
  },
};

export async function runProgram(args: readonly string[]): Promise<void> {
  const program = new Command("evalsmith")
    .description("Tells whether a change to a retriever, prompt, agent or model made things better or worse.")
    .version(VERSION)
    .enablePositionalOptions()
    .addHelpText("after", "\nExit codes: 0 passed, 1 a gate or check failed, 2 could not be evaluated.")
    .configureHelp({ subcommandTerm: (command) => command.name() })
    .configureOutput({ writeOut: print, writeErr: (text) => text.trimEnd().split("\n").forEach(printNotice) })
    .exitOverride(({ exitCode }) => Deno.exit(exitCode === 0 ? EXIT.pass : EXIT.error));
  const asked = args.find((arg) => arg !== "help" && arg !== "--");
  for (const [group, commands] of Object.entries(GROUPS)) {
    program.commandsGroup(group);
    for (const [name, [description, load]] of Object.entries(commands)) {
      const command = program.command(name, { hidden: name === "action" }).description(description);
      // Only the command that was asked for is loaded.
      if (name === asked) Reflect.get(await load(), name)(command);
    }
  }
  await program.helpCommand(true).parseAsync(args, { from: "user" });
}
