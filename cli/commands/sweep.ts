import { Option } from "commander";
import { InputError } from "../../core/base/error.ts";
import type { Display } from "../../harness/run/progress.ts";
import type { SweepFlags } from "../../harness/sweep/flags.ts";
import type { Ended, SweepOptions } from "../../harness/sweep/sweep.ts";
import {
  type CliCommand,
  commaList,
  COMMIT_FLAG,
  commitOf,
  defineBudgetFlags,
  defineGateFlags,
  MARGIN_FLAG,
  numberFlag,
  resumeCommand,
} from "../command.ts";
import { openDisplay } from "../display.ts";
import { EXIT, exitCodeOf } from "../exit.ts";
import { defineOutputFlags, emit, type Output, type OutputFlags, planOutput } from "../output.ts";
import { printError, printNotice } from "../terminal.ts";

const NARROWING = ["profile", "limitModels", "limitQuestions", "repeats", "shard", "judge"];

export const command: CliCommand = {
  define: (command) =>
    defineOutputFlags(
      defineBudgetFlags(defineGateFlags(command, "an earlier sweep's runs file or its folder")).description(
        "find which model does best on an MCP server",
      )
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
        .option("--dry-run", "show the tasks, the tools, and missing keys and prices; calls no model"),
    ),

  async run(flags: SweepFlags & OutputFlags & { listTools?: true; dryRun?: true }) {
    const output = planOutput(flags);
    if (flags.listTools || flags.dryRun) {
      if ([output, ...output.reports].some(({ format }) => format === "html" || format === "junit")) {
        throw new InputError("--list-tools and --dry-run have no results to report. Use table, markdown or json.");
      }
      const { harness, options, inputs, display } = await prepare(flags, output);
      await emit(await (flags.listTools ? harness.listTools : harness.dryRun)(options, display), output, inputs);
      return EXIT.pass;
    }
    const { report, problems } = await sweepAndReport(flags, output);
    return problems.length > 0 ? EXIT.error : exitCodeOf(report!.verdict);
  },
};

/** Runs the sweep, then prints its report and problems. `onEnded` is called first, as writing a report may throw. */
export async function sweepAndReport(
  flags: SweepFlags,
  output: Output,
  onEnded?: (ended: Ended) => void,
): Promise<Ended & { written: string[] }> {
  const { harness, options, inputs, display } = await prepare(flags, output);
  const ended = await harness.runSweep(options, display);
  const { report, problems, unfinished } = ended;
  onEnded?.(ended);
  try {
    return { ...ended, written: report ? await emit(report, output, inputs) : [] };
  } finally {
    problems.forEach(printError);
    // The action's own command line does not say how to run the sweep.
    const typed = Deno.args[0] === "sweep" ? Deno.args : ["sweep", "--config", flags.config];
    // A replay has paid for nothing, and a resume would miss the same reply.
    if (unfinished && !flags.offline) printNotice(`To finish it: ${resumeCommand(typed, unfinished)}`);
  }
}

interface Prepared {
  harness: typeof import("../../harness/sweep/sweep.ts");
  options: SweepOptions;
  /** The files that no report may replace. */
  inputs: string[];
  display: Display;
}

async function prepare(flags: SweepFlags, output: Output): Promise<Prepared> {
  const [{ optionsOf }, harness, display] = await Promise.all([
    import("../../harness/sweep/flags.ts"),
    import("../../harness/sweep/sweep.ts"),
    openDisplay(),
  ]);
  const options = optionsOf({ ...flags, commit: commitOf(flags.commit) });
  return { harness, options, inputs: output.reports.length > 0 ? await harness.inputsOf(options) : [], display };
}
