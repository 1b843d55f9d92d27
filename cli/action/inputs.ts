import { resolve } from "node:path";
import { InputError, quote } from "../../core/base/error.ts";
import { suggest } from "../../core/base/suggest.ts";
import { FORMAT_NAMES, FORMATS } from "../../core/report/formats.ts";
import type { LiveOptions } from "../../harness/run/settings.ts";
import { type Output, planOutput } from "../output.ts";
import type { GateFlags } from "../scoring.ts";

export type Environment = Readonly<Record<string, string | undefined>>;

const USUAL_SUITE = "evalsmith.yaml";

export interface Inputs {
  config: string;
  /** A sweep's config, which then runs in place of the suite. */
  sweep?: string;
  sweepArgs: string[];
  gates: GateFlags;
  live: LiveOptions;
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
  const config = text("config") ?? USUAL_SUITE;
  const sweep = text("sweep");
  const sweepArgs = lines("sweep-args").flatMap(argumentsIn);
  if (sweep === undefined && sweepArgs.length > 0) throw new InputError("the input sweep-args needs sweep. Add it.");
  const forSuite = config !== USUAL_SUITE ? "config" : text("baseline-run") && "baseline-run";
  if (sweep !== undefined && forSuite) {
    throw new InputError(`the input ${forSuite} is for a suite, and sweep runs a sweep. Give each its own step.`);
  }
  return {
    config,
    sweep,
    sweepArgs,
    gates: {
      failUnder: lines("fail-under"),
      failOver: lines("fail-over"),
      failOnDrop: lines("fail-on-drop"),
      failOnRise: lines("fail-on-rise"),
      acceptChanges: choice("accept-changes", ["true", "false"]) === "true",
      baseline: text("baseline"),
      baselineRun: text("baseline-run"),
    },
    live: {
      live: choice("live", ["true", "false"]) === "true",
      reuse: choice("reuse", ["true", "false"]) === "true",
      recording: text("recording"),
      maxCost: text("max-cost") === undefined ? undefined : Number(text("max-cost")),
    },
    reportFile,
    htmlReport,
    output,
    uploadSummary: choice("upload-summary", ["true", "false"]) !== "false",
  };
}

/** A value runs to the next flag, so it may have spaces and needs no quotes. */
function argumentsIn(line: string): string[] {
  return line.split(/\s+(?=--)/).map((flag) => flag.replace(/^(--[\w-]+)\s+/, "$1="));
}
