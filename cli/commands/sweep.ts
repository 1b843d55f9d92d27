import { Option } from "commander";
import { InputError } from "../../core/base/error.ts";
import type { Display } from "../../harness/control/progress.ts";
import type { SweepFlags } from "../../harness/sweep/flags.ts";
import {
  type CliCommand,
  commaList,
  MARGIN_FLAG,
  numberFlag,
  repeated,
  SWEEP_BASELINE_FLAG,
  SWEEP_DROP_FLAG,
} from "../command.ts";
import { EXIT, exitCodeOf } from "../exit.ts";
import { defineOutputFlags, emit, type OutputFlags, planOutput } from "../output.ts";
import { printError, printNotice } from "../terminal.ts";

const LOG_EVERY_MS = 5000;
const NARROWING = ["profile", "limitModels", "limitQuestions", "repeats", "shard", "judge"];

export const command: CliCommand = {
  define: (command) =>
    defineOutputFlags(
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
        .option(
          "--fail-under <name[:tag]=value>",
          "gate a dimension, score, pass_rate, tool_use_rate, tool_success_rate or context_recall; repeatable",
          repeated,
        )
        .option(...SWEEP_BASELINE_FLAG)
        .option(...SWEEP_DROP_FLAG)
        .option(...MARGIN_FLAG)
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
    const [{ optionsOf, resumeCommand }, { dryRun, inputsOf, listTools, runSweep }, display] = await Promise.all([
      import("../../harness/sweep/flags.ts"),
      import("../../harness/sweep/sweep.ts"),
      Deno.stderr.isTerminal() ? liveDisplay() : logDisplay(),
    ]);
    const options = optionsOf(flags);
    const inputs = output.reports.length > 0 ? await inputsOf(options) : [];
    if (flags.listTools || flags.dryRun) {
      if ([output, ...output.reports].some(({ format }) => format === "html" || format === "junit")) {
        throw new InputError("--list-tools and --dry-run have no results to report. Use table, markdown or json.");
      }
      await emit(await (flags.listTools ? listTools : dryRun)(options, display), output, inputs);
      return EXIT.pass;
    }
    const { report, problems, unfinished } = await runSweep(options, display);
    try {
      if (report) await emit(report, output, inputs);
    } finally {
      problems.forEach(printError);
      if (unfinished) printNotice(`To finish it: ${resumeCommand(Deno.args, unfinished)}`);
    }
    return problems.length > 0 ? EXIT.error : exitCodeOf(report!.verdict);
  },
};

function logDisplay(): Display {
  let last = Date.now();
  return {
    note: printNotice,
    status(line, isLast) {
      if (!isLast && Date.now() - last < LOG_EVERY_MS) return;
      last = Date.now();
      printNotice(line);
    },
  };
}

async function liveDisplay(): Promise<Display> {
  const [{ createLogUpdate }, { stderr }] = await Promise.all([import("log-update"), import("node:process")]);
  // A terminal with no size, as in some containers, would be shown nothing.
  if (!stderr.rows) return logDisplay();
  // Hiding the cursor would install a signal handler that ends the process at once.
  const update = createLogUpdate(stderr, { showCursor: true });
  const note = (line: string): void => (update.clear(), printNotice(line));
  return { note, status: (line, isLast) => isLast ? note(line) : update(line) };
}
