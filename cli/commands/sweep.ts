import { type Command, Option } from "commander";
import { InputError } from "../../core/base/error.ts";
import { count, printable } from "../../core/base/text.ts";
import { renderJson } from "../../core/report/json.ts";
import { writeAtomically } from "../../core/report/write.ts";
import { fetchPriceList } from "../../harness/run/spend/price_list.ts";
import { optionsOf, type SweepFlags } from "../../harness/sweep/flags.ts";
import { dryRun, inputsOf, listTools, runSweep } from "../../harness/sweep/sweep.ts";
import { addFlags, addVerdictFlags, commaList, commitOf, numberFlag } from "../flags.ts";
import { Output, type OutputFlags } from "../output.ts";
import { openDisplay, print } from "../terminal.ts";

type Flags = SweepFlags & OutputFlags & { listTools?: true; dryRun?: true };

export function sweep(command: Command): void {
  command.option("--config <file>", "the sweep's config", "config.json")
    .option("--list-tools", "list the MCP server's tools and stop; needs no key")
    .option("--dry-run", "show the tasks, the tools, and missing keys and prices; calls no model")
    .option("--profile <names>", "only these profiles, as a,b", commaList)
    .option("--limit-models <n>", "only the first n models", numberFlag)
    .option("--limit-questions <n>", "only the first n questions of each profile", numberFlag)
    .option("--repeats <n>", "ask each question n times", numberFlag)
    .option("--no-judge", "run the checks only")
    .option("--outdir <dir>", "where results go", "results")
    .addOption(
      new Option("--rejudge <file>", "score stored answers with the current rubric, into a new file")
        .conflicts(["resume", "profile", "limitModels", "limitQuestions", "repeats", "shard", "judge"]),
    )
    .option("--recording <dir>", "record the replies of models and judge in this folder")
    .addOption(new Option("--offline", "replay the recording; a missing reply is an error").conflicts("reuse"));
  addFlags(command, "reuse", "maxCost", "pricing", "concurrency", "resume", "shard", "margin", "commit");
  addVerdictFlags(command, "failOver", "failOnRise");
  command.action((flags: Flags) => sweepAndReport(flags));
}

export async function sweepAndReport(flags: Flags, output = new Output(flags)): Promise<void> {
  const options = optionsOf({ ...flags, commit: commitOf(flags.commit) });
  if (output.files.size > 0) output.protect(...await inputsOf(options));
  if (flags.listTools || flags.dryRun) {
    if ([flags.format, ...output.files.values()].some((format) => format === "html" || format === "junit")) {
      throw new InputError("--list-tools and --dry-run have no results to report. Use table, markdown or json.");
    }
    return await output.emit(await (flags.listTools ? listTools : dryRun)(options, await openDisplay()));
  }
  const display = await openDisplay();
  const note = (line: string): void => {
    output.said.add(line.replace(/\.?$/, "."));
    display.note(line);
  };
  const { report, runsFile, problems, unfinished } = await runSweep(options, { ...display, note });
  output.runsFile = runsFile;
  try {
    await output.conclude(report, problems.length > 0 ? problems : undefined);
  } finally {
    // A replay has paid for nothing, and a resume would miss the same reply.
    if (unfinished && !flags.offline) output.adviseResume(unfinished);
  }
}

export function pricing(command: Command): void {
  command.option("--url <url>", "the model list", "https://openrouter.ai/api/v1/models")
    .option("--out <file>", "the file to write", "pricing.json");
  command.action(async ({ url, out }: { url: string; out: string }) => {
    const models = await fetchPriceList(url);
    await writeAtomically(out, renderJson(models));
    print(`wrote ${count(models.length, "tool-capable model")} to ${printable(out)}\n`);
  });
}
