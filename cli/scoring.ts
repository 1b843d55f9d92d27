import type { Command } from "commander";
import { pathSource } from "../core/input/source.ts";
import { parseSetting } from "../core/scores/gates/settings.ts";
import { suiteReport } from "../core/suite/report.ts";
import type { Result } from "../core/suite/result.ts";
import { runSuite } from "../core/suite/run.ts";
import { type Suite, withBaselineRun, withGates } from "../core/suite/suite.ts";
import { repeated } from "./command.ts";
import { type ExitCode, exitCodeOf } from "./exit.ts";
import { defineOutputFlags, emit, type OutputFlags, planOutput } from "./output.ts";
import { readProgress } from "./terminal.ts";

export interface GateFlags {
  failUnder?: string[];
  baseline?: string;
  baselineRun?: string;
  failOnDrop?: string[];
}

export interface ScoringFlags extends GateFlags, OutputFlags {}

/** The gate and report flags of every command that runs a suite. */
export function defineScoringFlags(command: Command): Command {
  return defineOutputFlags(
    command
      .option("--fail-under <metric[:tag]=value>", "fail when the metric is below the value; repeatable", repeated)
      .option("--baseline <result.json>", 'compare with a stored result, or "none" for a first run')
      .option("--baseline-run <file>", "compare with main's retrieval run, scored on today's labels")
      .option(
        "--fail-on-drop <metric[:tag][=tolerance]>",
        "fail when the metric drops from the baseline; repeatable",
        repeated,
      ),
  );
}

export async function scoreAndReport(suite: Suite, flags: ScoringFlags): Promise<ExitCode> {
  const output = planOutput(flags);
  const { result, inputs } = await score(suite, flags);
  const report = suiteReport(result);
  await emit(report, output, inputs, flags.baseline);
  return exitCodeOf(report.verdict);
}

/** Also gives the files that were read, bar the baseline, which a passing result may replace. */
export async function score(suite: Suite, flags: GateFlags): Promise<{ result: Result; inputs: string[] }> {
  const { failUnder = [], failOnDrop = [], baseline, baselineRun } = flags;
  const inputs = new Set(suite.source ? [suite.source.name] : []);
  const gated = withGates(suite, failUnder.map(parseSetting), failOnDrop.map(parseSetting));
  const result = await runSuite({
    ...withBaselineRun(gated, baselineRun === undefined ? undefined : pathSource(baselineRun)),
    baseline: baseline === undefined || baseline === "none" ? baseline : pathSource(baseline),
  }, { onProgress: readProgress(), onRead: (name) => inputs.add(name) });
  return { result, inputs: [...inputs] };
}
