import type { Command } from "commander";
import { pathSource, type Source } from "../core/input/source.ts";
import { parseSetting } from "../core/scores/gates/settings.ts";
import { suiteReport } from "../core/suite/report.ts";
import type { Result } from "../core/suite/result.ts";
import { runSuite } from "../core/suite/run.ts";
import { type Suite, withBaselineRun, withGates, withRetrievalFlags } from "../core/suite/suite.ts";
import { TargetHarness } from "../harness/targets/harness.ts";
import type { LiveOptions } from "../harness/targets/options.ts";
import { numberFlag, repeated } from "./command.ts";
import { openDisplay } from "./display.ts";
import { type ExitCode, exitCodeOf } from "./exit.ts";
import { defineOutputFlags, emit, type OutputFlags, planOutput } from "./output.ts";
import { readProgress } from "./terminal.ts";

export interface GateFlags {
  failUnder?: string[];
  baseline?: string;
  baselineRun?: string;
  baselineCorpus?: string;
  explain?: string;
  failOnDrop?: string[];
}

export interface ScoringFlags extends GateFlags, LiveOptions, OutputFlags {}

/** The gate and report flags of every command that runs a suite. */
export function defineScoringFlags(command: Command): Command {
  return defineOutputFlags(
    command
      .option("--fail-under <metric[:tag]=value>", "fail when the metric is below the value; repeatable", repeated)
      .option("--baseline <result.json>", 'compare with a stored result, or "none" for a first run')
      .option(
        "--fail-on-drop <metric[:tag][=tolerance]>",
        "fail when the metric drops from the baseline; repeatable",
        repeated,
      ),
  );
}

/** The flags of the commands that may score a retrieval run. */
export function defineBaselineRunFlags(command: Command): Command {
  return command
    .option("--baseline-run <file>", "compare with main's retrieval run, scored on today's labels")
    .option("--baseline-corpus <file>", "the corpus that main's run searched, if it is not today's");
}

/** The flags of the commands that may call a model. `beside` is the file whose folder holds the recording. */
export function defineLiveFlags(command: Command, beside: string): Command {
  return command
    .option("--live", "call targets and the judge of model checks; without it, recorded replies are replayed")
    .option("--reuse", "with --live, ask models only what the recording lacks")
    .option("--recording <dir>", `where model replies are kept (default: recordings beside ${beside})`)
    .option("--max-cost <usd>", "stop asking models at this cost", numberFlag)
    .option("--pricing <file>", "prices per million tokens (default: pricing.json, if there is one)");
}

export async function scoreAndReport(suite: Suite, flags: ScoringFlags): Promise<ExitCode> {
  const output = planOutput(flags);
  const { result, inputs } = await score(suite, flags);
  const report = suiteReport(result);
  await emit(report, output, inputs, flags.baseline);
  return exitCodeOf(report.verdict);
}

/** Also gives the files that were read, bar the baseline, which a passing result may replace. */
export async function score(
  suite: Suite,
  flags: GateFlags & LiveOptions,
): Promise<{ result: Result; inputs: string[] }> {
  const { failUnder = [], failOnDrop = [], baseline, baselineRun, baselineCorpus, explain } = flags;
  const optional = (path?: string): Source | undefined => path === undefined ? undefined : pathSource(path);
  const inputs = new Set(suite.source ? [suite.source.name] : []);
  const gated = withGates(suite, failUnder.map(parseSetting), failOnDrop.map(parseSetting));
  const context = { onProgress: readProgress(), onRead: (name: string) => inputs.add(name) };
  const flagged: Suite = {
    ...withRetrievalFlags(withBaselineRun(gated, optional(baselineRun)), {
      baselineCorpus: optional(baselineCorpus),
      explain,
    }),
    baseline: baseline === undefined || baseline === "none" ? baseline : pathSource(baseline),
  };
  await using harness = new TargetHarness(flagged, flags, context, openDisplay);
  const result = await runSuite(flagged, harness.context, harness);
  return { result, inputs: [...inputs] };
}
