import { type Command, Option } from "commander";
import { extname } from "node:path";
import { allOrProblems, InputError } from "../core/base/error.ts";
import type { Report } from "../core/base/report.ts";
import { FORMAT_NAMES, type FormatName, FORMATS, renderInPieces } from "../core/report/formats.ts";
import { isAmong, writeAtomically } from "../core/report/write.ts";
import { repeated } from "./command.ts";
import { print, printNotice, wantsColour } from "./terminal.ts";

export interface OutputFlags {
  format: FormatName;
  report?: string[];
  reportFormat?: FormatName;
}

export interface Output {
  format: FormatName;
  reports: { path: string; format: FormatName }[];
}

const FILE_FORMATS = FORMAT_NAMES.filter((name) => FORMATS[name].extensions.length > 0);
const EXTENSIONS = FILE_FORMATS.map((name) => FORMATS[name].extensions[0]).join(", ");

export function defineOutputFlags(command: Command): Command {
  return command
    .addOption(new Option("--format <format>", "what to print").choices(FORMAT_NAMES).default("table"))
    .option("--report <file>", `also write a report (${EXTENSIONS}); repeatable`, repeated)
    .addOption(new Option("--report-format <format>", "the report's format, whatever its name").choices(FILE_FORMATS));
}

/** Call before the work starts, so that a mistake in the flags costs nothing. */
export function planOutput({ format, report = [], reportFormat }: OutputFlags): Output {
  if (reportFormat && report.length === 0) {
    throw new InputError("--report-format needs --report FILE. To choose what is printed, use --format.");
  }
  return { format, reports: report.map((path) => ({ path, format: reportFormat ?? formatOfFile(path) })) };
}

/**
 * Writes the reports and prints the result. One that fails does not stop the others. No report replaces one of
 * `inputs`, and only a passing run's JSON replaces `baseline`. Gives the paths that were written.
 */
export async function emit(
  report: Report,
  { format, reports }: Output,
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
      for await (const piece of renderInPieces(report, format, wantsColour())) print(piece);
    },
  ]);
  return written;
}

function formatOfFile(path: string): FormatName {
  const extension = extname(path).toLowerCase();
  const format = FILE_FORMATS.find((name) => FORMATS[name].extensions.some((known) => known === extension));
  if (format) return format;
  throw new InputError(
    `${path}: cannot tell the report's format. End the name in ${EXTENSIONS}, or use --report-format.`,
  );
}
