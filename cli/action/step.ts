import { InputError } from "../../core/base/error.ts";
import { sentenceOf } from "../../core/base/verdict.ts";
import { pathSource } from "../../core/input/source.ts";
import { suiteReport } from "../../core/suite/report.ts";
import { loadSuite } from "../../core/suite/suite.ts";
import { EXIT, type ExitCode, exitCodeOf } from "../exit.ts";
import { emit } from "../output.ts";
import { score } from "../scoring.ts";
import { print, printError } from "../terminal.ts";
import { type Environment, type Inputs, readInputs } from "./inputs.ts";
import { type Outcome, outputsOf, suiteValues, summaryOf } from "./outcome.ts";
import { annotation, append, outputLines, summaryMarkdown, withoutCommands } from "./runner.ts";

/** Does what `evalsmith run` or `evalsmith sweep` does, then tells the runner, however that went. */
export async function runStep(environment: Environment): Promise<ExitCode> {
  const outcome: Outcome = { problems: [] };
  const exitCode = await withoutCommands(async () => {
    try {
      const inputs = outcome.inputs = readInputs(environment);
      if (inputs.sweep === undefined) await runSuiteStep(inputs, outcome);
      else await (await import("./sweep.ts")).runSweepStep(inputs, outcome);
      return outcome.problems.length > 0 ? EXIT.error : exitCodeOf(outcome.report!.verdict);
    } catch (error) {
      outcome.problems = error instanceof InputError
        ? error.problems
        : [`evalsmith failed unexpectedly. Please report this: ${error}`];
      outcome.problems.forEach(printError);
      return EXIT.error;
    }
  });

  const failures = outcome.report?.verdict.reasons.filter(({ kind }) => kind === "failure") ?? [];
  // The runner shows only the first ten, so errors lead.
  const messages = [...outcome.problems, ...failures.map(sentenceOf)];
  print(messages.map(annotation).join(""));
  if (outcome.inputs?.uploadSummary !== false) {
    append(environment.GITHUB_STEP_SUMMARY, summaryMarkdown(summaryOf(outcome)));
  }
  append(environment.GITHUB_OUTPUT, outputLines(outputsOf(outcome)));
  return exitCode;
}

async function runSuiteStep(inputs: Inputs, outcome: Outcome): Promise<void> {
  const { result, inputs: read } = await score(await loadSuite(pathSource(inputs.config)), {
    ...inputs.gates,
    ...inputs.live,
  });
  outcome.report = suiteReport(result);
  outcome.gates = [...result.gates, ...result.baseline?.gates ?? []];
  outcome.values = suiteValues(result);
  outcome.written = await emit(outcome.report, inputs.output, read, inputs.gates.baseline);
}
