import { type Command, InvalidArgumentError } from "commander";
import { DECIMAL } from "../core/base/text.ts";
import { type FieldMap, pathSource, type Source } from "../core/input/source.ts";
import type { ExitCode } from "./exit.ts";
import { printNotice } from "./terminal.ts";

/** What each file in `commands/` exports as `command`. */
export interface CliCommand {
  /** Adds the description, arguments and flags. */
  define(command: Command): void;
  /** Takes the arguments in order, then the flags. */
  run(...argumentsThenFlags: never[]): Promise<ExitCode>;
}

/** For a flag that may be repeated. */
export function repeated(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

/** For a flag that takes a comma-separated list, and may be repeated. The commas of a glob's `{a,b}` stay. */
export function commaList(value: string, earlier: string[] = []): string[] {
  return [...earlier, ...value.split(/,(?![^{]*\})/).map((item) => item.trim())];
}

export function numberFlag(value: string): number {
  if (!DECIMAL.test(value)) throw new InvalidArgumentError("It must be a number.");
  return Number(value);
}

export function optionalSource(path: string | undefined): Source | undefined {
  return path === undefined ? undefined : pathSource(path);
}

export const MARGIN_FLAG = [
  "--margin <gap>",
  "how far below the best a cheaper one may be and still be recommended (default: a tenth of the scale)",
  numberFlag,
] as const;

/** Prints the command that was typed, made to finish `file`. */
export function adviseResume(args: readonly string[], file: string): void {
  const isFileFlag = (arg = ""): boolean => /^--(?:resume|rejudge)$/.test(arg);
  const kept = args.filter((arg, index) => !isFileFlag(arg.split("=")[0]) && !isFileFlag(args[index - 1]));
  const quoted = (arg: string): string => {
    if (Deno.build.os === "windows") return /^[\w./\\:=-]+$/.test(arg) ? arg : `"${arg.replaceAll('"', '""')}"`;
    return /^[\w./:=,@-]+$/.test(arg) ? arg : `'${arg.replaceAll("'", `'\\''`)}'`;
  };
  printNotice(`To finish it: ${["evalsmith", ...kept, "--resume", file].map(quoted).join(" ")}`);
}

export function defineGateFlags(command: Command, baseline: string): Command {
  return command
    .option("--fail-under <metric[:tag]=value>", "fail when the metric is below the value; repeatable", repeated)
    .option("--baseline <file>", `compare with ${baseline}, or "none" for a first run`)
    .option(
      "--fail-on-drop <metric[:tag][=tolerance]>",
      "fail when the metric drops from the baseline; repeatable",
      repeated,
    )
    .option("--accept-changes", "do not count edited and removed cases against the change");
}

export function defineBudgetFlags(command: Command): Command {
  return command
    .option(
      "--fail-over <budget=value>",
      "fail when latency_s, latency_p95_s, tokens, cost_usd or context_chars is above the value; repeatable",
      repeated,
    )
    .option(
      "--fail-on-rise <budget=20%>",
      "fail when one of those rises that much from the baseline; repeatable",
      repeated,
    );
}

export const FIELDS_FLAG = [
  "--fields <role=path,...>",
  "where the cases or labels keep each field, such as question=inputs.q,snippets=evidence[].text",
  fieldsFlag,
] as const;

function fieldsFlag(value: string, earlier: FieldMap = {}): FieldMap {
  const fields = { ...earlier };
  for (const pair of commaList(value)) {
    const [, role, path] = /^([^=]+?)\s*=\s*(.+)$/.exec(pair) ?? [];
    if (!role) throw new InvalidArgumentError("Write it as role=path, such as question=inputs.query.");
    if (role === "notes") fields.notes = [...fields.notes ?? [], path];
    else if (Object.hasOwn(fields, role)) throw new InvalidArgumentError(`The role ${role} is given twice. Keep one.`);
    else fields[role] = path;
  }
  return fields;
}

/** GitHub, GitLab, CircleCI, Buildkite, Azure Pipelines, Bitbucket and Jenkins. */
export const COMMIT_VARIABLES = [
  "GITHUB_SHA",
  "CI_COMMIT_SHA",
  "CIRCLE_SHA1",
  "BUILDKITE_COMMIT",
  "BUILD_SOURCEVERSION",
  "BITBUCKET_COMMIT",
  "GIT_COMMIT",
];

export const COMMIT_FLAG = [
  "--commit <id>",
  "record this commit in the result, for its history (default: CI's)",
] as const;

export function commitOf(flag: string | undefined): string | undefined {
  return flag || COMMIT_VARIABLES.map((name) => Deno.env.get(name)).find(Boolean);
}
