import type { Command } from "commander";
import { type FieldMap, pathSource, type Source } from "../../core/input/source.ts";
import { type GateSettings, parseSettings } from "../../core/scores/gates/settings.ts";
import { suiteReport } from "../../core/suite/report.ts";
import { addFields, loadSuite, type Suite, withGates, withRetrievalFlags } from "../../core/suite/suite.ts";
import { runSuite } from "../../harness/suite/run.ts";
import type { SuiteOptions } from "../../harness/suite/section_run.ts";
import { addFlags, addVerdictFlags, commitOf, LIVE_FLAGS } from "../flags.ts";
import { Output, type OutputFlags } from "../output.ts";
import { openDisplay, readProgress } from "../terminal.ts";

export interface RunFlags extends GateSettings<string>, SuiteOptions, OutputFlags {
  acceptChanges?: boolean;
  baselineRun?: Source;
  baselineCorpus?: Source;
  fields?: FieldMap;
}

export function run(command: Command): void {
  command.argument("[config]", "the suite file", "evalsmith.yaml");
  addFlags(command, ...LIVE_FLAGS, "concurrency", "fields", "margin", "commit", "resume", "shard");
  command.option("--outdir <dir>", "keep the answers to the suite's cases in a runs file there, as they come")
    .option("--save <dir>", "write what targets gave as run, trace and output files");
  addVerdictFlags(command, "failOver", "failOnRise", "baselineRun", "baselineCorpus");
  command.action(async (config: string, flags: RunFlags) => runAndReport(await loadSuite(pathSource(config)), flags));
}

/** What every command does with its suite. */
export async function runAndReport(written: Suite, flags: RunFlags, output = new Output(flags)): Promise<void> {
  const { acceptChanges, baseline, fields } = flags;
  if (written.source) output.protect(written.source.name);
  if (fields) addFields(written, fields);
  const suite = withRetrievalFlags(withGates(written, parseSettings(flags)), flags);
  const commit = commitOf(flags.commit);
  const result = await runSuite(
    {
      ...suite,
      acceptChanges,
      baseline: baseline === undefined || baseline === "none" ? baseline : pathSource(baseline),
    },
    { onProgress: readProgress(), onRead: (name) => output.protect(name) },
    { options: { ...flags, commit }, openDisplay, onUnfinished: (path) => output.adviseResume(path) },
  );
  // A history sorts by time. Without a commit it is left out, so that equal runs give equal results.
  await output.conclude(suiteReport(commit ? { ...result, commit, time: new Date().toISOString() } : result));
}
