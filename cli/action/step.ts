import { Command } from "commander";
import { InputError } from "../../core/base/error.ts";
import { sentenceOf } from "../../core/base/verdict.ts";
import { pathSource } from "../../core/input/source.ts";
import { loadSuite } from "../../core/suite/suite.ts";
import { run, runAndReport } from "../commands/run.ts";
import { Output } from "../output.ts";
import { EXIT, print, printProblems } from "../terminal.ts";
import { addReports, commandLine, isOn } from "./inputs.ts";
import { outputsOf, summaryOf } from "./outcome.ts";
import { annotation, append, outputLines, summaryMarkdown } from "./runner.ts";

export function action(command: Command): void {
  command.action(runStep);
}

/** Runs `evalsmith run` or `evalsmith sweep`, then reports to the runner even if that threw. */
async function runStep(): Promise<void> {
  let output: Output | undefined;
  let problems: readonly string[];
  let hasSummary = true;
  // Until this token comes again, the runner reads nothing that is printed as a workflow command.
  const token = crypto.randomUUID();
  print(`::stop-commands::${token}\n`);
  try {
    hasSummary = isOn("upload-summary", "true");
    const typed = commandLine();
    const sweeps = typed[0] === "sweep" ? await import("../commands/sweep.ts") : undefined;
    const parser = new Command().helpOption(false).configureOutput({ writeErr() {} }).exitOverride(({ message }) => {
      throw new InputError(message.replace(/^error/, "the inputs").replaceAll("\n", " "));
    });
    (sweeps?.sweep ?? run)(parser);
    // This replaces the command's own action, to keep hold of the output.
    parser.action(async () => {
      output = new Output(parser.opts(), typed);
      addReports(output);
      if (sweeps) await sweeps.sweepAndReport(parser.opts(), output);
      else await runAndReport(await loadSuite(pathSource(parser.args[0])), parser.opts(), output);
    });
    await parser.parseAsync(typed.slice(1), { from: "user" });
    problems = output!.problems;
  } catch (error) {
    problems = printProblems(error);
    Deno.exitCode = EXIT.error;
  }
  print(`\n::${token}::\n`);

  const outcome = { ...output, problems };
  const failures = outcome.report?.verdict.reasons.filter(({ kind }) => kind === "failure") ?? [];
  // The runner shows only the first ten, so errors lead.
  print([...problems, ...failures.map(sentenceOf)].map(annotation).join(""));
  if (hasSummary) append("GITHUB_STEP_SUMMARY", summaryMarkdown(summaryOf(outcome)));
  append("GITHUB_OUTPUT", outputLines(outputsOf(outcome)));
}
