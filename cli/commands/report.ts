import { InputError } from "../../core/base/error.ts";
import type { Report } from "../../core/base/report.ts";
import { readText } from "../../core/input/bytes.ts";
import { canBeReadTwice, isFolder, pathSource, type Source } from "../../core/input/source.ts";
import { FORMATS } from "../../core/report/formats.ts";
import { areRuns, refuseSweepScores } from "../../core/report/stored_kind.ts";
import { writeAtomically } from "../../core/report/write.ts";
import { GATE_KINDS, type GateSettings, parseSettings } from "../../core/scores/gates/settings.ts";
import { type CliCommand, defineBudgetFlags, defineGateFlags, MARGIN_FLAG } from "../command.ts";
import { EXIT, type ExitCode, exitCodeOf } from "../exit.ts";
import { defineOutputFlags, emit, type OutputFlags, planOutput, showsVerdict } from "../output.ts";
import { printNotice } from "../terminal.ts";

interface Flags extends OutputFlags, GateSettings<string> {
  baseline?: string;
  acceptChanges?: boolean;
  margin?: number;
  viewer?: string;
}

export const command: CliCommand = {
  define: (command) =>
    defineOutputFlags(
      defineBudgetFlags(defineGateFlags(command, "an earlier sweep or result")).description(
        "render a stored result or sweep again, or write the viewer",
      )
        .argument(
          "[file...]",
          "a result JSON or a sweep's runs_*.jsonl files; several, or a folder, give their history",
        )
        .option(...MARGIN_FLAG),
    ).option("--viewer <file.html>", "write the page with no data, to drop files on"),

  async run(files: string[], flags: Flags) {
    if (flags.viewer !== undefined) return await writeViewer(flags.viewer, files, flags);
    if (files.length === 0) {
      throw new InputError("name a result JSON or a runs_*.jsonl file, or use --viewer FILE.html.");
    }
    const output = planOutput(flags);
    const { areOfSeveralCommits, readHistory, startOf, storedFilesIn } = await import(
      "../../core/report/history/read.ts"
    );
    const named = files.map((path) => pathSource(path));
    const sources: Source[] = [];
    const starts = [];
    for (const file of await storedFilesIn(named)) {
      const source = await rereadable(file);
      sources.push(source);
      starts.push({ name: source.name, text: await startOf(source) });
    }
    const show = async (report: Report): Promise<ExitCode> => {
      await emit(report, output, [...sources.map(({ name }) => name), ...await baselineFiles(flags)]);
      return exitCodeOf(report.verdict, showsVerdict(output));
    };
    const isHistory = named.some(isFolder) ||
      (files.length > 1 && (!starts.some((start) => areRuns([start])) || await areOfSeveralCommits(sources)));
    if (isHistory) {
      if (decidesAnything(flags)) throw new InputError("a history takes no gates. Name one sweep's files to gate it.");
      const { historyReport } = await import("../../core/report/history/report.ts");
      return await show(historyReport(await readHistory(sources)));
    }
    if (areRuns(starts)) return await show(await runsReport(sources, flags));
    // Anything else, such as the page, would be read as YAML and get advice on its indentation.
    if (/^\s*[^\s{]/.test(starts[0].text)) {
      throw new InputError(`${sources[0].name}: not an evalsmith result. Make one with --report result.json.`);
    }
    if (decidesAnything(flags)) {
      throw new InputError(
        `${sources[0].name}: a suite's result keeps its verdict. To change its gates, run it again.`,
      );
    }
    return await show(await resultReport(sources[0]));
  },
};

async function resultReport(source: Source): Promise<Report> {
  const { readData } = await import("../../core/input/data.ts");
  const { storedResult } = await import("../../core/suite/stored.ts");
  const { suiteReport } = await import("../../core/suite/report.ts");
  const data = await readData(source);
  refuseSweepScores(data.value, source.name);
  return suiteReport(storedResult(data));
}

async function runsReport(sources: readonly Source[], flags: Flags): Promise<Report> {
  const { baseline, margin, acceptChanges } = flags;
  const { baselineChoice } = await import("../../core/results/runs/stored.ts");
  const { reportOfRuns } = await import("../../core/suite/runs.ts");
  return await reportOfRuns(sources, {
    ...parseSettings(flags),
    baseline: baselineChoice(baseline),
    margin,
    acceptChanges,
  });
}

async function baselineFiles({ baseline }: Flags): Promise<string[]> {
  if (baseline === undefined) return [];
  const { baselinePath } = await import("../../core/results/runs/stored.ts");
  return [baselinePath(baseline)];
}

function decidesAnything(flags: Flags): boolean {
  return [...GATE_KINDS, "baseline", "margin", "acceptChanges"].some((flag) => Reflect.get(flags, flag) !== undefined);
}

async function writeViewer(path: string, files: string[], flags: Flags): Promise<ExitCode> {
  if (files.length > 0 || flags.report || decidesAnything(flags) || flags.format !== "table") {
    throw new InputError("--viewer writes an empty page and takes nothing else. For data, use --report FILE.html.");
  }
  // `--viewer runs.jsonl` reads like a request to view that file, and must not replace it.
  if (!FORMATS.html.extensions.some((extension) => path.toLowerCase().endsWith(extension))) {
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
  return EXIT.pass;
}

/** A pipe can be read only once, so its text is kept. */
async function rereadable(source: Source): Promise<Source> {
  return canBeReadTwice(source) ? source : { kind: "text", name: source.name, text: await readText(source) };
}
