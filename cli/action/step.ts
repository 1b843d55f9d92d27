import { InputError } from "../../core/base/error.ts";
import { pathSource } from "../../core/input/source.ts";
import { suiteReport } from "../../core/suite/report.ts";
import { loadSuite } from "../../core/suite/suite.ts";
import { EXIT, type ExitCode, exitCodeOf } from "../exit.ts";
import { emit } from "../output.ts";
import { score } from "../scoring.ts";
import { print, printError } from "../terminal.ts";
import { type Environment, readInputs } from "./inputs.ts";
import { type Outcome, outputsOf, summaryOf } from "./outcome.ts";
import { annotation, append, outputLines, summaryMarkdown, withoutCommands } from "./runner.ts";

/** Does what `evalsmith run` does, then tells the runner, however that went. */
export async function runStep(environment: Environment): Promise<ExitCode> {
  const outcome: Outcome = { problems: [] };
  let uploadSummary = true;
  const exitCode = await withoutCommands(async () => {
    try {
      const inputs = readInputs(environment);
      uploadSummary = inputs.uploadSummary;
      const scored = await score(await loadSuite(pathSource(inputs.config)), inputs.gates);
      outcome.result = scored.result;
      outcome.report = suiteReport(scored.result);
      const paths = await emit(outcome.report, inputs.output, scored.inputs, inputs.gates.baseline);
      outcome.written = {
        reportFile: paths.find((path) => path === inputs.reportFile),
        htmlReport: paths.find((path) => path === inputs.htmlReport),
      };
      return exitCodeOf(outcome.report.verdict);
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
  const messages = [...outcome.problems, ...failures.map(({ text }) => text)];
  print(messages.map(annotation).join(""));
  if (uploadSummary) append(environment.GITHUB_STEP_SUMMARY, summaryMarkdown(summaryOf(outcome)));
  append(environment.GITHUB_OUTPUT, outputLines(outputsOf(outcome)));
  return exitCode;
}
