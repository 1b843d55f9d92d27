import { fstatSync } from "node:fs";
import { extname } from "node:path";
import { allOrProblems, InputError } from "../core/base/error.ts";
import type { Report } from "../core/base/report.ts";
import { clip, COLUMNS, printable } from "../core/base/text.ts";
import { isPassing, sentencesOf, STAMPS, verdictSentence } from "../core/base/verdict.ts";
import { explaining, type FormatName, renderInPieces } from "../core/report/formats.ts";
import type { View } from "../core/report/terminal.ts";
import { isAmong, requireWritable, writeAtomically } from "../core/report/write.ts";
import { EXIT, print, printNotice, printProblems } from "./terminal.ts";

export interface OutputFlags {
  format: FormatName;
  report?: string[];
  reportFormat?: FormatName;
  verbose?: boolean;
  explain?: string;
  baseline?: string;
  live?: boolean;
}

const BY_EXTENSION: Record<string, FormatName | undefined> = {
  ".json": "json",
  ".md": "markdown",
  ".markdown": "markdown",
  ".xml": "junit",
  ".html": "html",
  ".htm": "html",
};

export const FILE_FORMATS = ["json", "markdown", "junit", "html"] as const;
export const EXTENSIONS = ".json, .md, .xml, .html";

/** Where a command's report goes. Make it before the work starts, so that a mistake in the flags costs nothing. */
export class Output {
  /** The formats of the report files, by path. */
  readonly files = new Map<string, FormatName>();
  readonly written: string[] = [];
  /** What was emitted, why it is incomplete, and where a sweep's rows are. */
  report?: Report;
  problems: readonly string[] = [];
  runsFile?: string;
  /** The sentences that stderr has had already. */
  readonly said = new Set<string>();
  #inputProblem?: InputError;

  /** `typed` is the command line. */
  constructor(readonly flags: OutputFlags, readonly typed: readonly string[] = Deno.args) {
    const { report = [], reportFormat } = flags;
    if (reportFormat && report.length === 0) {
      throw new InputError("--report-format needs --report FILE. To choose what is printed, use --format.");
    }
    for (const path of report) this.add(path, reportFormat);
  }

  add(path: string, format = BY_EXTENSION[extname(path).toLowerCase()]): void {
    if (!format) {
      throw new InputError(`${path}: unknown format. End the name in ${EXTENSIONS}, or use --report-format.`);
    }
    requireWritable(path);
    if (format !== "json" && this.#isBaseline(path)) throw wouldReplace(path);
    this.files.set(path, format);
  }

  /** Call with each file that the command reads, as no report may replace one. */
  protect(...inputs: string[]): void {
    const path = this.files.keys().find((path) => isAmong(path, inputs));
    if (path === undefined) return;
    this.#inputProblem = wouldReplace(path);
    throw this.#inputProblem;
  }

  /** Writes the files and prints the result. One that fails does not stop the others. */
  async emit(report: Report): Promise<void> {
    this.report = report;
    // The code that read the file may have caught the error from `protect`.
    if (this.#inputProblem) throw this.#inputProblem;
    const write = async (path: string, format: FormatName): Promise<void> => {
      // Otherwise a retry would compare the regression with itself, and pass.
      if (this.#isBaseline(path) && report.verdict.status !== "pass") {
        return printNotice(`${path} is kept as it was: only a run that passes a gate replaces its baseline.`);
      }
      await writeAtomically(path, renderInPieces(report, format));
      this.written.push(path);
    };
    const show = async (): Promise<void> => {
      const { format, explain, verbose } = this.flags;
      const shown = explain === undefined ? report : await explaining(report, explain);
      const { status } = report.verdict;
      // The exit code is still the run's.
      if (shown !== report && !isPassing(status)) {
        printNotice(clip(printable(`${STAMPS[status].label}: ${verdictSentence(report.verdict, 1)}`), COLUMNS - 1));
      }
      const colour = Deno.stdout.isTerminal() && !Deno.env.get("NO_COLOR") && Deno.env.get("TERM") !== "dumb";
      for await (const piece of renderInPieces(shown, format, { colour, verbose, ...this.#wayBack() })) print(piece);
    };
    await allOrProblems([...this.files.entries().map((file) => () => write(...file)), show]);
  }

  /** Emits the report, if the run came to one, and sets the exit code. The problems go to stderr, each once. */
  async conclude(report?: Report, problems = sentencesOf(report!.verdict, "problem")): Promise<void> {
    this.problems = problems;
    Deno.exitCode = problems.length > 0 ? EXIT.error : isPassing(report!.verdict.status) ? EXIT.pass : EXIT.fail;
    let unsaid = problems;
    try {
      if (!report) return;
      await this.emit(report);
      const shown = this.#isVerdictOnStderr() ? sentencesOf(report.verdict, "problem") : [];
      unsaid = problems.filter((text) => !this.said.has(text) && !shown.includes(text));
    } finally {
      printProblems(new InputError(unsaid));
    }
  }

  /** As on a terminal, where both streams are one. */
  #isVerdictOnStderr(): boolean {
    const [out, error] = [fstatSync(1), fstatSync(2)];
    const isOneStream = out.ino > 0 && out.ino === error.ino && out.dev === error.dev;
    return isOneStream && this.flags.format === "table" && this.flags.explain === undefined;
  }

  /** Prints the same command line with `--resume file`. */
  adviseResume(file: string): void {
    const isFileFlag = (arg = ""): boolean => /^--(?:resume|rejudge)$/.test(arg);
    const kept = this.typed.filter((arg, at, all) => !isFileFlag(arg.split("=")[0]) && !isFileFlag(all[at - 1]));
    printNotice(`To finish it: ${["evalsmith", ...kept, "--resume", file].map(shellQuoted).join(" ")}`);
  }

  /** How to see more of a run that called targets, as the same command with another flag would pay for it twice. */
  #wayBack(): View {
    if (!this.runsFile && !this.flags.live) return {};
    const writtenAs = (format: FormatName): string | undefined =>
      this.written.find((path) => this.files.get(path) === format);
    const stored = this.runsFile ?? writtenAs("json");
    if (stored) return { command: `evalsmith report ${shellQuoted(stored)}` };
    const page = writtenAs("html");
    if (page) return { advice: `Every table and case: ${page}` };
    return { advice: "Another run asks again. Add --report result.json to keep every table and case." };
  }

  #isBaseline(path: string): boolean {
    const { baseline = "none" } = this.flags;
    return baseline !== "none" && isAmong(path, [baseline]);
  }
}

export function shellQuoted(arg: string): string {
  if (Deno.build.os === "windows") return /^[\w./\\:=-]+$/.test(arg) ? arg : `"${arg.replaceAll('"', '""')}"`;
  return /^[\w./:=,@-]+$/.test(arg) ? arg : `'${arg.replaceAll("'", `'\\''`)}'`;
}

function wouldReplace(path: string): InputError {
  return new InputError(`${path}: this run read that file. Give the report another name.`);
}
