import { type Command, InvalidArgumentError, Option } from "commander";
import * as z from "zod";
import { DECIMAL } from "../core/base/text.ts";
import { type FieldMap, pathSource, type Source } from "../core/input/source.ts";
import { FORMAT_NAMES } from "../core/report/formats.ts";
import { EXTENSIONS, FILE_FORMATS } from "./output.ts";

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

export function countUpTo(most: number): (value: string) => number {
  return (value) => {
    if (z.int().min(1).max(most).safeParse(numberFlag(value)).success) return Number(value);
    throw new InvalidArgumentError(`It must be a whole number from 1 to ${most}.`);
  };
}

export function dataFile(path: string): Source {
  return pathSource(path);
}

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

type Flag = [usage: string, description: string, parse?: (value: string, earlier: never) => unknown];

const SHARED = {
  fields: ["--fields <role=path,...>", "where the cases keep each field, as in question=inputs.q", fieldsFlag],
  concurrency: ["--concurrency <n>", "calls to make at once", numberFlag],
  shard: ["--shard <i/n>", "run one of n parts; evalsmith report merges them"],
  resume: ["--resume <file>", "finish a stopped run from its runs file"],
  margin: ["--margin <gap>", "recommend the cheapest this close to the best (default: 10% of the scale)", numberFlag],
  commit: ["--commit <id>", "record this commit, for a history (default: CI's)"],
  live: ["--live", "call targets and the judge; without it, recorded replies are replayed"],
  reuse: ["--reuse", "ask models only what the recording lacks"],
  recording: ["--recording <dir>", "where model replies are kept (default: recordings, beside the suite or cases)"],
  maxCost: ["--max-cost <usd>", "stop asking models, the judge too, at this cost", numberFlag],
  pricing: ["--pricing <file>", "prices per million tokens (default: pricing.json, if there is one)"],
  failOver: [
    "--fail-over <budget=value>",
    "a limit on latency_s, latency_p95_s, tokens, cost_usd or context_chars",
    repeated,
  ],
  failOnRise: ["--fail-on-rise <budget=20%>", "fail when a budget rises that much from the baseline", repeated],
  baselineRun: ["--baseline-run <file>", "compare with main's retrieval run, scored on today's labels", dataFile],
  baselineCorpus: ["--baseline-corpus <file>", "the corpus of main's run, if it is not today's", dataFile],
} satisfies Record<string, Flag>;

type SharedFlag = keyof typeof SHARED;

export const LIVE_FLAGS: readonly SharedFlag[] = ["live", "reuse", "recording", "maxCost", "pricing"];

export function addFlags(command: Command, ...names: SharedFlag[]): void {
  for (const name of names) {
    const [usage, description, parse]: Flag = SHARED[name];
    command.option(usage, description, parse as never);
  }
}

/** Adds the flags of every command that gives a verdict, plus the command's own `gates`. */
export function addVerdictFlags(command: Command, ...gates: SharedFlag[]): void {
  command.optionsGroup("Gates (each --fail flag may be repeated):")
    .option("--fail-under <metric=value>", "fail when the metric, or metric:tag, is below the value", repeated)
    .option("--baseline <file>", `main's stored result (of a sweep, its runs file), or "none" for a first run`)
    .option("--fail-on-drop <metric[=tolerance]>", "fail when it drops from the baseline", repeated)
    .option("--accept-changes", "do not count edited and removed cases against the change");
  addFlags(command, ...gates);
  command.optionsGroup("Output:")
    .addOption(new Option("--format <format>", "what to print").choices(FORMAT_NAMES).default("table"))
    .option("--verbose", "print every table")
    .option("--explain <case>", "print all that is known of one case, and nothing else")
    .option("--report <file>", `also write a report (${EXTENSIONS}); repeatable`, repeated)
    .addOption(new Option("--report-format <format>", "the report's format, whatever its name").choices(FILE_FORMATS));
}

/**
 * Adds a flag for each key of a suite's section: `docIdPattern` is `--doc-id-pattern`. The suite checks the values.
 * Gives a function that reads them once they are parsed.
 */
export function addKeyFlags<Keys extends Record<string, z.ZodType>>(
  command: Command,
  keys: Keys,
): () => z.output<z.ZodObject<Keys>> {
  for (const [key, schema] of Object.entries(keys)) {
    const whole = z.toJSONSchema(schema, { io: "input" });
    const { type, items, enum: choices } = whole.anyOf?.[0] ?? whole;
    const name = key.length === 1 ? `-${key}, --${key}` : `--${key.replace(/[A-Z]/g, "-$&").toLowerCase()}`;
    const option = new Option(type === "boolean" ? name : `${name} <${items ? "list" : "value"}>`, schema.description);
    const parse: (text: string) => unknown = /integer|number/.test(Object(items).type ?? type) ? numberFlag : String;
    if (choices) option.choices(choices.map(String));
    else if (items) option.argParser((text, earlier: unknown[] = []) => [...earlier, ...commaList(text).map(parse)]);
    else if (type !== "boolean") option.argParser(parse);
    command.addOption(option);
  }
  return () => Object.fromEntries(Object.keys(keys).map((key) => [key, command.getOptionValue(key)])) as never;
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

export function commitOf(flag: string | undefined): string | undefined {
  return flag || COMMIT_VARIABLES.map((name) => Deno.env.get(name)).find(Boolean);
}
