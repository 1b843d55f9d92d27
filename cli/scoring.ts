import type { Command } from "commander";
import { InputError } from "../core/base/error.ts";
import { pathSource } from "../core/input/source.ts";
import { suiteReport } from "../core/suite/report.ts";
import type { Result } from "../core/suite/result.ts";
import { runSuite } from "../core/suite/run.ts";
import { type Suite, withGates } from "../core/suite/suite.ts";
import { parseSetting } from "../core/scores/gates/settings.ts";
import { repeated } from "./command.ts";
import { EXIT, type ExitCode } from "./exit.ts";
import { defineOutputFlags, emit, type OutputFlags, planOutput } from "./output.ts";
import { readProgress } from "./terminal.ts";

export interface GateFlags {
  failUnder?: string[];
  baseline?: string;
  failOnDrop?: string[];
}

export interface ScoringFlags extends GateFlags, OutputFlags {}

/** The gate and report flags of every command that runs a suite. */
export function defineScoringFlags(command: Command): Command {
  return defineOutputFlags(
    command
      .option("--fail-under <metric=value>", "fail when the metric is below the value; repeatable", repeated)
      .option("--baseline <result.json>", 'compare with a stored result, or "none" for a first run')
      .option(
        "--fail-on-drop <metric[=tolerance]>",
        "fail when the metric drops from the baseline; repeatable",
        repeated,
      ),
  );
}

export async function scoreAndReport(suite: Suite, flags: ScoringFlags): Promise<ExitCode> {
  const output = planOutput(flags);
  const result = await score(suite, flags);
  await emit(suiteReport(result), output);
  return exitCodeOf(result);
}

export function score(suite: Suite, { failUnder = [], failOnDrop = [], baseline }: GateFlags): Promise<Result> {
  return runSuite({
    ...withGates(suite, failUnder.map(parseSetting), failOnDrop.map(parseSetting)),
    baseline: baseline === undefined || baseline === "none" ? baseline : pathSource(baseline),
  }, { onProgress: readProgress() });
}

/** Call after the result is out: a judge that was down is an error, but the checks still stand. */
export function exitCodeOf(result: Result): ExitCode {
  if (result.regression?.judgeError) throw new InputError(result.regression.judgeError);
  return result.passed ? EXIT.pass : EXIT.fail;
}
