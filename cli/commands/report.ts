import type { Command } from "commander";
import { InputError } from "../../core/base/error.ts";
import { parsedOrNothing } from "../../core/base/values.ts";
import type { Report } from "../../core/base/report.ts";
import { readText } from "../../core/input/bytes.ts";
import { valueAt } from "../../core/input/path.ts";
import { isFolder, pathSource } from "../../core/input/source.ts";
import { pointOf } from "../../core/report/history/point.ts";
import { historyReport } from "../../core/report/history/report.ts";
import { areRuns, openStored, planIn } from "../../core/report/stored.ts";
import { type DiskFile, storedFilesIn } from "../../core/report/stored_files.ts";
import { writeAtomically } from "../../core/report/write.ts";
import type { StoredSweep } from "../../core/results/runs/report.ts";
import { baselineChoice, baselinePath } from "../../core/results/runs/stored.ts";
import { GATE_KINDS, type GateSettings, parseSettings } from "../../core/scores/gates/settings.ts";
import { reportOfRuns } from "../../core/suite/runs.ts";
import { addFlags, addVerdictFlags } from "../flags.ts";
import { Output, type OutputFlags, shellQuoted } from "../output.ts";
import { printNotice } from "../terminal.ts";

interface Flags extends OutputFlags, GateSettings<string> {
  acceptChanges?: boolean;
  margin?: number;
  viewer?: string;
}

export function report(command: Command): void {
  command.argument(
    "[file...]",
    "a result JSON or a sweep's runs_*.jsonl files; several, or a folder, give their history",
  )
    .option("--viewer <file.html>", "write the page with no data, to drop files on");
  addFlags(command, "margin");
  addVerdictFlags(command, "failOver", "failOnRise");
  command.action(show);
}

async function show(paths: string[], flags: Flags): Promise<void> {
  if (flags.viewer !== undefined) return await writeViewer(flags.viewer, paths, flags);
  if (paths.length === 0) {
    throw new InputError("name a result JSON or a runs_*.jsonl file, or use --viewer FILE.html.");
  }
  const output = new Output(flags);
  const { baseline, margin, acceptChanges } = flags;
  const named = paths.map((path) => pathSource(path));
  const found = await storedFilesIn(named);
  output.protect(...found.map(({ name }) => name), ...baseline === undefined ? [] : [baselinePath(baseline)]);
  const shards = named.some(isFolder) ? await shardsOfOneRun(found) : undefined;
  const files = shards ?? found;
  const isHistory = !shards && (named.some(isFolder) || areOfSeveralRuns(files));
  if (decidesAnything(flags) && (isHistory || !areRuns(files))) {
    const why = isHistory ? "a history takes no gates" : `${paths[0]}: a suite's result keeps its verdict`;
    throw new InputError(`${why}. Name one sweep's files to gate it, or run the suite again.`);
  }
  const decisions = { ...parseSettings(flags), baseline: baselineChoice(baseline), margin, acceptChanges };
  const openRuns = (parts: readonly DiskFile[]): Promise<Report> =>
    reportOfRuns(parts.map(({ source }) => source), decisions);
  if (isHistory) {
    // The shards of one commit are one run.
    const runs = Map.groupBy(files, (file) => planIn(file)?.shard ? planIn(file)!.commit : file);
    return await output.conclude(
      historyReport(await Array.fromAsync(runs.values(), (parts) => pointOf(parts, openRuns))),
    );
  }
  const report = await openStored(files, openRuns);
  await output.conclude(report);
  if ((report as StoredSweep).isResumable) {
    printNotice(`To finish it, run the sweep again with --resume ${shellQuoted(paths[0])}`);
  }
}

/** The runs files, if all the files are from the shards of one commit. As a history, they would pass whatever they hold. */
async function shardsOfOneRun(files: readonly DiskFile[]): Promise<DiskFile[] | undefined> {
  const shards = files.filter((file) => planIn(file)?.shard);
  if (new Set(shards.map((file) => planIn(file)!.commit)).size !== 1) return undefined;
  for (const { read } of files.filter((file) => !shards.includes(file))) {
    if (!valueAt(parsedOrNothing(await read()), "cases.plan.shard")) return undefined;
  }
  return shards;
}

/** Whether these are several results, or runs files of several commits. Otherwise they are the parts of one run. */
function areOfSeveralRuns(files: readonly DiskFile[]): boolean {
  if (!files.some((file) => areRuns([file]))) return files.length > 1;
  const plans = files.map(planIn);
  return !plans.some((plan) => plan?.shard) && new Set(plans.map((plan) => plan?.commit)).size > 1;
}

function decidesAnything(flags: Flags): boolean {
  return [...GATE_KINDS, "baseline", "margin", "acceptChanges"].some((flag) => Reflect.get(flags, flag) !== undefined);
}

async function writeViewer(path: string, files: string[], flags: Flags): Promise<void> {
  if (files.length > 0 || flags.report || decidesAnything(flags) || flags.format !== "table") {
    throw new InputError("--viewer writes an empty page and takes nothing else. For data, use --report FILE.html.");
  }
  // `--viewer runs.jsonl` reads like a request to view that file, and must not replace it.
  if (!/\.html?$/i.test(path)) {
    throw new InputError(`${path}: --viewer names the page to write. End the name in .html.`);
  }
  const { isViewer, renderPage } = await import("../../core/report/html.ts");
  // Nor may `--viewer report.html` replace that report, which may be the only copy of its data.
  const existing = await Deno.stat(path).catch(() => undefined);
  if (existing?.isFile && existing.size > 0 && !isViewer(await readText(pathSource(path)))) {
    throw new InputError(
      `${path}: --viewer would replace it with an empty page. Open it in a browser, or use a new name.`,
    );
  }
  await writeAtomically(path, renderPage());
  printNotice(`Wrote ${path}. Open it, and drop a result JSON or a runs_*.jsonl file on it.`);
}
