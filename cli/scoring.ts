import type { Command } from "commander";
import type { FieldMap } from "../core/input/source.ts";
import { type GateSettings, parseSettings } from "../core/scores/gates/settings.ts";
import { suiteReport } from "../core/suite/report.ts";
import type { Result } from "../core/suite/result.ts";
import { type Suite, withBaselineRun, withGates, withRetrievalFlags } from "../core/suite/suite.ts";
import { runSuite } from "../harness/suite/run.ts";
import type { SuiteOptions } from "../harness/suite/section_run.ts";
import { adviseResume, COMMIT_FLAG, commitOf, defineGateFlags, numberFlag, optionalSource } from "./command.ts";
import { openDisplay } from "./display.ts";
import type { ExitCode } from "./exit.ts";
import { defineOutputFlags, Output, type OutputFlags } from "./output.ts";
import { readProgress } from "./terminal.ts";

export interface ScoringFlags extends GateSettings<string>, SuiteOptions, OutputFlags {
  acceptChanges?: boolean;
  baselineRun?: string;
  baselineCorpus?: string;
  fields?: FieldMap;
}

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
  const output = new Output(flags);
  return await output.conclude(suiteReport(await score(suite, flags, output)));
}

/** `typed` is the command line, which the advice on a stopped run repeats. */
export async function score(suite: Suite, flags: ScoringFlags, output: Output, typed = Deno.args): Promise<Result> {
  const { acceptChanges, baseline, baselineRun, baselineCorpus, explain } = flags;
  if (suite.source) output.protect(suite.source.name);
  const gated = withGates({ ...suite, acceptChanges }, parseSettings(flags));
  const compared = withBaselineRun(gated, optionalSource(baselineRun));
  const flagged: Suite = {
    ...withRetrievalFlags(compared, { baselineCorpus: optionalSource(baselineCorpus), explain }),
    baseline: baseline === "none" ? baseline : optionalSource(baseline),
  };
  const context = { onProgress: readProgress(), onRead: (name: string) => output.protect(name) };
  const onUnfinished = (path: string): void => adviseResume(typed, path);
  const commit = commitOf(flags.commit);
  const result = await runSuite(flagged, context, { options: { ...flags, commit }, openDisplay, onUnfinished });
  // The time orders a history. Without a commit, a result stays the same from run to run.
  return commit ? { ...result, commit, time: new Date().toISOString() } : result;
}
