import { resolve } from "node:path";
import { InputError, quote } from "../../core/base/error.ts";
import { suggest } from "../../core/base/suggest.ts";
import { FORMAT_NAMES, FORMATS } from "../../core/report/formats.ts";
import { type Output, planOutput } from "../output.ts";
import type { GateFlags } from "../scoring.ts";

export type Environment = Readonly<Record<string, string | undefined>>;

export interface Inputs {
  config: string;
  gates: GateFlags;
  reportFile?: string;
  htmlReport?: string;
  output: Output;
  uploadSummary: boolean;
}

/** Reads the inputs that action.yml passes on. A runner gives an input that was left out as empty. */
export function readInputs(environment: Environment): Inputs {
  const text = (name: string): string | undefined =>
    environment[`INPUT_${name.toUpperCase().replaceAll("-", "_")}`]?.trim() || undefined;
  // YAML keeps a comment that stands inside a block of lines.
  const lines = (name: string): string[] =>
    (text(name) ?? "").split("\n").map((line) => line.replace(/(^|\s)#.*/s, "").trim()).filter(Boolean);
  const choice = <Choice extends string>(name: string, choices: readonly Choice[]): Choice | undefined => {
    const given = text(name);
    const chosen = choices.find((choice) => choice === given?.toLowerCase());
    if (given === undefined || chosen) return chosen;
    throw new InputError(`the input ${name} cannot be ${quote(given)}. ${suggest(given, choices)}`);
  };

  const [reportFile, htmlReport] = [text("report-file"), text("html-report")];
  const reportFormat = choice("report-format", FORMAT_NAMES.filter((name) => FORMATS[name].extensions.length > 0));
  if (reportFormat && !reportFile) throw new InputError("the input report-format needs report-file. Add it.");
  if (reportFile && htmlReport && resolve(reportFile) === resolve(htmlReport)) {
    throw new InputError("the inputs report-file and html-report name the same file. Give each its own.");
  }
  const output = planOutput({ format: "table", report: reportFile ? [reportFile] : [], reportFormat });
  if (htmlReport) output.reports.push({ path: htmlReport, format: "html" });
  return {
    config: text("config") ?? "evalsmith.yaml",
    gates: {
      failUnder: lines("fail-under"),
      failOnDrop: lines("fail-on-drop"),
      baseline: text("baseline"),
      baselineRun: text("baseline-run"),
    },
    reportFile,
    htmlReport,
    output,
    uploadSummary: choice("upload-summary", ["true", "false"]) !== "false",
  };
}
