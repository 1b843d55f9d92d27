import { resolve } from "node:path";
import { InputError, quote } from "../../core/base/error.ts";
import { suggest } from "../../core/base/suggest.ts";
import { FILE_FORMATS, type Output } from "../output.ts";

const USUAL_SUITE = "evalsmith.yaml";

/** Sweep flags that give no verdict, or that duplicate an input of the action. */
const REFUSED_FLAGS = /^--(?:config|baseline|dry-run|list-tools|format|report|report-format)(?:=|$)/;

/** Reads an input that action.yml passes on. The runner sets omitted inputs to "". */
export function input(name: string): string | undefined {
  return Deno.env.get(`INPUT_${name.toUpperCase().replaceAll("-", "_")}`)?.trim() || undefined;
}

export function isOn(name: string, fallback = "false"): boolean {
  return (choice(name, ["true", "false"]) ?? fallback) === "true";
}

/** The `evalsmith run` or `evalsmith sweep` that the inputs stand for. Most inputs are the flag of the same name. */
export function commandLine(): string[] {
  const flag = (name: string, value = input(name)): string[] => value === undefined ? [] : [`--${name}=${value}`];
  const flags = [
    ...["baseline", "baseline-run", "recording", "max-cost"].flatMap((name) => flag(name)),
    ...["fail-under", "fail-over", "fail-on-drop", "fail-on-rise"]
      .flatMap((name) => lines(name).flatMap((line) => flag(name, line))),
    ...["accept-changes", "reuse"].filter((name) => isOn(name)).map((name) => `--${name}`),
  ];
  const [config = USUAL_SUITE, sweep] = [input("config"), input("sweep")];
  // A value runs to the next flag, so it may have spaces and needs no quotes.
  const sweepArgs = lines("sweep-args").flatMap((line) => line.split(/\s+(?=--)/))
    .map((flag) => flag.replace(/^(--[\w-]+)\s+/, "$1="));
  if (sweep === undefined) {
    if (sweepArgs.length > 0) throw new InputError("the input sweep-args needs sweep. Add it.");
    return ["run", config.replace(/^-./, "./$&"), ...flags, ...isOn("live") ? ["--live"] : []];
  }
  if (config !== USUAL_SUITE || input("baseline-run")) {
    throw new InputError("the inputs config and baseline-run are for a suite. Give the sweep its own step.");
  }
  const refused = sweepArgs.find((arg) => REFUSED_FLAGS.test(arg));
  if (refused) {
    throw new InputError(`the input sweep-args cannot have ${refused}. Use the action's own inputs, or a run step.`);
  }
  if (isOn("reuse") && !isOn("live")) throw new InputError("the input reuse needs live: true. Add it.");
  // As for a suite, a recording is replayed unless the step is live. With none, a sweep always asks its models.
  const isReplay = !isOn("live") && input("recording") !== undefined;
  return ["sweep", `--config=${sweep}`, ...flags, ...isReplay ? ["--offline"] : [], ...sweepArgs];
}

export function addReports(output: Output): void {
  const [file, page] = [input("report-file"), input("html-report")];
  const format = choice("report-format", FILE_FORMATS);
  if (format && !file) throw new InputError("the input report-format needs report-file. Add it.");
  if (file && page && resolve(file) === resolve(page)) {
    throw new InputError("the inputs report-file and html-report name the same file. Give each its own.");
  }
  if (file) output.add(file, format);
  if (page) output.add(page, "html");
}

/** Strips `#` comments, which YAML keeps inside a block scalar. */
function lines(name: string): string[] {
  return (input(name) ?? "").split("\n").map((line) => line.replace(/(^|\s)#.*/s, "").trim()).filter(Boolean);
}

function choice<Choice extends string>(name: string, choices: readonly Choice[]): Choice | undefined {
  const given = input(name);
  const chosen = choices.find((choice) => choice === given?.toLowerCase());
  if (given === undefined || chosen) return chosen;
  throw new InputError(`the input ${name} cannot be ${quote(given)}. ${suggest(given, choices)}`);
}
