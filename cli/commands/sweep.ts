import { Option } from "commander";
import { InputError } from "../../core/base/error.ts";
import type { SweepFlags } from "../../harness/sweep/flags.ts";
import type { Ended, SweepOptions } from "../../harness/sweep/sweep.ts";
import {
  adviseResume,
  type CliCommand,
  commaList,
  COMMIT_FLAG,
  commitOf,
  defineBudgetFlags,
  defineGateFlags,
  MARGIN_FLAG,
  numberFlag,
} from "../command.ts";
import { openDisplay } from "../display.ts";
import { EXIT, type ExitCode } from "../exit.ts";
import { defineOutputFlags, Output, type OutputFlags } from "../output.ts";
import { printError } from "../terminal.ts";

const NARROWING = ["profile", "limitModels", "limitQuestions", "repeats", "shard", "judge"];

export const command: CliCommand = {
  define(command) {
    command.description("find which model does best on an MCP server")
      .option("--config <file>", "the sweep's config", "config.json")
      .option("--profile <names>", "only these profiles, as a,b", commaList)
      .option("--limit-models <n>", "only the first n models", numberFlag)
      .option("--limit-questions <n>", "only the first n questions of each profile", numberFlag)
      .option("--repeats <n>", "ask each question n times", numberFlag)
      .option("--concurrency <n>", "tasks at once", numberFlag)
      .option("--no-judge", "run the checks only")
      .option("--pricing <file>", "prices per million tokens (default: pricing.json, if there is one)")
      .option("--max-cost <usd>", "stop the whole sweep, judge included, at this cost", numberFlag)
      .option("--shard <i/n>", "run one of n parts; evalsmith report merges them")
      .option(...MARGIN_FLAG)
      .option(...COMMIT_FLAG)
      .option("--recording <dir>", "record the replies of models and judge in this folder")
      .option("--reuse", "with --recording: ask only for the replies that it lacks")
      .addOption(
        new Option("--offline", "with --recording: call no provider; a missing reply is an error").conflicts("reuse"),
      )
      .option("--outdir <dir>", "where results go", "results")
      .option("--resume <file>", "finish a stopped sweep in place")
      .addOption(
        new Option("--rejudge <file>", "score stored answers with the current rubric, into a new file")
          .conflicts(["resume", ...NARROWING]),
      )
      .option("--list-tools", "list the MCP server's tools and stop; needs no key")
      .option("--dry-run", "show the tasks, the tools, and missing keys and prices; calls no model");
    defineOutputFlags(defineBudgetFlags(defineGateFlags(command, "an earlier sweep's runs file or its folder")));
  },

  async run(flags: SweepFlags & OutputFlags & { listTools?: true; dryRun?: true }) {
    const output = new Output(flags);
    if (!flags.listTools && !flags.dryRun) return await endSweep(await sweep(flags, output), flags, output);
    if ([flags.format, ...output.files.values()].some((format) => format === "html" || format === "junit")) {
      throw new InputError("--list-tools and --dry-run have no results to report. Use table, markdown or json.");
    }
    const { listTools, dryRun } = await import("../../harness/sweep/sweep.ts");
    await output.emit(
      await (flags.listTools ? listTools : dryRun)(await optionsFor(flags, output), await openDisplay()),
    );
    return EXIT.pass;
  },
};

export async function sweep(flags: SweepFlags, output: Output): Promise<Ended> {
  const { runSweep } = await import("../../harness/sweep/sweep.ts");
  return await runSweep(await optionsFor(flags, output), await openDisplay());
}

/** Prints the report, and then the problems. `typed` is the command line. */
export async function endSweep(ended: Ended, flags: SweepFlags, output: Output, typed = Deno.args): Promise<ExitCode> {
  const { report, problems, unfinished } = ended;
  try {
    if (problems.length === 0) return await output.conclude(report!);
    if (report) await output.emit(report);
    return EXIT.error;
  } finally {
    problems.forEach(printError);
    // A replay has paid for nothing, and a resume would miss the same reply.
    if (unfinished && !flags.offline) adviseResume(typed, unfinished);
  }
}

async function optionsFor(flags: SweepFlags, output: Output): Promise<SweepOptions> {
  const { optionsOf } = await import("../../harness/sweep/flags.ts");
  const { inputsOf } = await import("../../harness/sweep/sweep.ts");
  const options = optionsOf({ ...flags, commit: commitOf(flags.commit) });
  if (output.files.size > 0) output.protect(...await inputsOf(options));
  return options;
}
