import type { Command } from "commander";
import { pathSource, type Source } from "../core/input/source.ts";
import { type GateSettings, parseSettings } from "../core/scores/gates/settings.ts";
import { suiteReport } from "../core/suite/report.ts";
import type { Result } from "../core/suite/result.ts";
import { type Suite, withBaselineRun, withGates, withRetrievalFlags } from "../core/suite/suite.ts";
import { runSuite } from "../harness/suite/run.ts";
import type { SuiteOptions } from "../harness/suite/section_run.ts";
import { COMMIT_FLAG, commitOf, defineGateFlags, numberFlag, resumeCommand } from "./command.ts";
import { openDisplay } from "./display.ts";
import { type ExitCode, exitCodeOf } from "./exit.ts";
import { defineOutputFlags, emit, type OutputFlags, planOutput, showsVerdict } from "./output.ts";
import { printNotice, readProgress } from "./terminal.ts";

export interface GateFlags extends GateSettings<string> {
  acceptChanges?: boolean;
  baseline?: string;
  baselineRun?: string;
  baselineCorpus?: string;
  explain?: string;
}

export interface ScoringFlags extends GateFlags, SuiteOptions, OutputFlags {}

/** The gate and report flags of every command that runs a suite. */
export function defineScoringFlags(command: Command): Command {
  return defineOutputFlags(defineGateFlags(command, "a stored result").option(...COMMIT_FLAG));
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
  return exitCodeOf(report.verdict, showsVerdict(output));
}

/** Also gives the files that were read, bar the baseline, which a passing result may replace. */
export async function score(
  suite: Suite,
  flags: GateFlags & SuiteOptions,
): Promise<{ result: Result; inputs: string[] }> {
  const { acceptChanges, baseline, baselineRun, baselineCorpus, explain } = flags;
  const optional = (path?: string): Source | undefined => path === undefined ? undefined : pathSource(path);
  const inputs = new Set(suite.source ? [suite.source.name] : []);
  const gated = withGates({ ...suite, acceptChanges }, parseSettings(flags));
  const context = { onProgress: readProgress(), onRead: (name: string) => inputs.add(name) };
  const flagged: Suite = {
    ...withRetrievalFlags(withBaselineRun(gated, optional(baselineRun)), {
      baselineCorpus: optional(baselineCorpus),
      explain,
    }),
    baseline: baseline === undefined || baseline === "none" ? baseline : pathSource(baseline),
  };
  const onUnfinished = (path: string): void =>
    printNotice(`To finish it: ${resumeCommand(Deno.args[0] === "run" ? Deno.args : ["run", "--live"], path)}`);
  const commit = commitOf(flags.commit);
  const result = await runSuite(flagged, context, { options: { ...flags, commit }, openDisplay, onUnfinished });
  // The time orders a history. Without a commit, a result stays the same from run to run.
  return { result: commit ? { ...result, commit, time: new Date().toISOString() } : result, inputs: [...inputs] };
}
