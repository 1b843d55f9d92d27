import { Command } from "commander";
import { InputError } from "../../core/base/error.ts";
import { sentenceOf, sentencesOf } from "../../core/base/verdict.ts";
import { pathSource } from "../../core/input/source.ts";
import { suiteReport } from "../../core/suite/report.ts";
import { loadSuite } from "../../core/suite/suite.ts";
import type { SweepFlags } from "../../harness/sweep/flags.ts";
import { command as runCommand } from "../commands/run.ts";
import { command as sweepCommand, endSweep, sweep } from "../commands/sweep.ts";
import { EXIT, type ExitCode } from "../exit.ts";
import { Output } from "../output.ts";
import { score, type ScoringFlags } from "../scoring.ts";
import { print, printError, problemsOf } from "../terminal.ts";
import { addReports, commandLine, isOn } from "./inputs.ts";
import { type Outcome, outputsOf, summaryOf } from "./outcome.ts";
import { annotation, append, outputLines, summaryMarkdown, withoutCommands } from "./runner.ts";

/** Does what `evalsmith run` or `evalsmith sweep` does, then tells the runner, however that went. */
export async function runStep(): Promise<ExitCode> {
  const outcome: Outcome = { problems: [] };
  let hasSummary = true;
  const exitCode = await withoutCommands(async () => {
    try {
      hasSummary = isOn("upload-summary", "true");
      return await evaluate(outcome);
    } catch (error) {
      outcome.problems = problemsOf(error);
      outcome.problems.forEach(printError);
      return EXIT.error;
    }
  });
  const { report, problems } = outcome;
  const failures = report?.verdict.reasons.filter(({ kind }) => kind === "failure") ?? [];
  // The runner shows only the first ten, so errors lead.
  print([...problems, ...failures.map(sentenceOf)].map(annotation).join(""));
  if (hasSummary) append("GITHUB_STEP_SUMMARY", summaryMarkdown(summaryOf(outcome)));
  append("GITHUB_OUTPUT", outputLines(outputsOf(outcome)));
  return exitCode;
}

/** Fills in `outcome` as far as it gets. */
async function evaluate(outcome: Outcome): Promise<ExitCode> {
  const typed = commandLine();
  const isSweep = typed[0] === "sweep";
  const parser = new Command().helpOption(false).configureOutput({ writeErr() {} }).exitOverride(({ message }) => {
    throw new InputError(message.replace(/^error/, "the inputs").replaceAll("\n", " "));
  });
  (isSweep ? sweepCommand : runCommand).define(parser);
  const flags = parser.parse(typed.slice(1), { from: "user" }).opts<ScoringFlags & SweepFlags>();
  const output = new Output(flags);
  addReports(output);
  outcome.written = output.written;
  if (isSweep) return await endSweep(Object.assign(outcome, await sweep(flags, output)), flags, output, typed);
  const result = await score(await loadSuite(pathSource(parser.args[0])), flags, output, typed);
  outcome.report = suiteReport(result);
  outcome.problems = sentencesOf(outcome.report.verdict, "problem");
  return await output.conclude(outcome.report);
}
