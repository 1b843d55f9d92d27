import { fstatSync } from "node:fs";
import { type Command, Option } from "commander";
import { extname } from "node:path";
import { allOrProblems, InputError, quote } from "../core/base/error.ts";
import type { Report } from "../core/base/report.ts";
import { isPassing, STAMPS, verdictSentence } from "../core/base/verdict.ts";
import { FORMAT_NAMES, type FormatName, FORMATS, renderInPieces } from "../core/report/formats.ts";
import { isAmong, writeAtomically } from "../core/report/write.ts";
import { repeated } from "./command.ts";
import { print, printNotice, wantsColour } from "./terminal.ts";

export interface OutputFlags {
  format: FormatName;
  report?: string[];
  reportFormat?: FormatName;
  verbose?: boolean;
  explain?: string;
}

export interface Output extends Pick<OutputFlags, "verbose" | "explain"> {
  format: FormatName;
  reports: { path: string; format: FormatName }[];
}

const FILE_FORMATS = FORMAT_NAMES.filter((name) => FORMATS[name].extensions.length > 0);
const EXTENSIONS = FILE_FORMATS.map((name) => FORMATS[name].extensions[0]).join(", ");

export function defineOutputFlags(command: Command): Command {
  return command
    .addOption(new Option("--format <format>", "what to print").choices(FORMAT_NAMES).default("table"))
    .option("--verbose", "print every table")
    .option("--explain <case>", "print all that is known of one case, and nothing else")
    .option("--report <file>", `also write a report (${EXTENSIONS}); repeatable`, repeated)
    .addOption(new Option("--report-format <format>", "the report's format, whatever its name").choices(FILE_FORMATS));
}

/** Call before the work starts, so that a mistake in the flags costs nothing. */
export function planOutput({ format, report = [], reportFormat, verbose, explain }: OutputFlags): Output {
  if (reportFormat && report.length === 0) {
    throw new InputError("--report-format needs --report FILE. To choose what is printed, use --format.");
  }
  const reports = report.map((path) => ({ path, format: reportFormat ?? formatOfFile(path) }));
  return { format, reports, verbose, explain };
}

/**
 * Writes the reports and prints the result. One that fails does not stop the others. No report replaces one of
 * `inputs`, and only a passing run's JSON replaces `baseline`. Gives the paths that were written.
 */
export async function emit(
  report: Report,
  { format, reports, verbose, explain }: Output,
  inputs: readonly string[],
  baseline?: string,
): Promise<string[]> {
  const written: string[] = [];
  await allOrProblems([
    ...reports.map(({ path, format }) => async () => {
      const isBaseline = baseline !== undefined && baseline !== "none" && isAmong(path, [baseline]);
      if (isAmong(path, inputs) || (isBaseline && format !== "json")) {
        throw new InputError(`${path}: this run read that file. Give the report another name.`);
      }
      // Otherwise a retry would compare the regression with itself, and pass.
      if (isBaseline && report.verdict.status !== "pass") {
        printNotice(`${path} is kept as it was: only a run that passes a gate replaces its baseline.`);
        return;
      }
      await writeAtomically(path, renderInPieces(report, format));
      written.push(path);
    }),
    async () => {
      const shown = explain === undefined ? report : await explaining(report, explain);
      for await (const piece of renderInPieces(shown, format, { colour: wantsColour(), verbose })) print(piece);
    },
  ]);
  return written;
}

async function explaining(report: Report, id: string): Promise<Report> {
  const blocks = await report.explain?.(id) ?? [];
  if (blocks.length === 0) {
    throw new InputError(`--explain: no case has the id ${quote(id)}. Name one that was scored.`);
  }
  const { verdict } = report;
  // The exit code is still the run's.
  if (!isPassing(verdict.status)) printNotice(`${STAMPS[verdict.status].label}: ${verdictSentence(verdict, 1)}`);
  return { ...report, document: () => ({ title: report.name, blocks }) };
}

function formatOfFile(path: string): FormatName {
  const extension = extname(path).toLowerCase();
  const format = FILE_FORMATS.find((name) => FORMATS[name].extensions.some((known) => known === extension));
  if (format) return format;
  throw new InputError(
    `${path}: cannot tell the report's format. End the name in ${EXTENSIONS}, or use --report-format.`,
  );
}

/** Whether whoever reads stderr has just seen the verdict, as on a terminal. */
export function showsVerdict({ format, explain }: Output): boolean {
  const [out, error] = [fstatSync(1), fstatSync(2)];
  return format === "table" && explain === undefined && out.ino > 0 && out.ino === error.ino && out.dev === error.dev;
}
