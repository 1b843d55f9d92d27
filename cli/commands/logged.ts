// The commands that check logged outputs. Each makes a suite of one section from its flags.
import type { Command } from "commander";
import { InputError } from "../../core/base/error.ts";
import { errorPatternField, optionFields, traceIdField } from "../../core/cases/calls/options.ts";
import { CHECK_TYPES } from "../../core/cases/checks/table.ts";
import { pathSource, type Source } from "../../core/input/source.ts";
import type { AgentJob } from "../../core/results/agent/section.ts";
import type { AgreementJob } from "../../core/results/agreement/section.ts";
import { buildSuite, loadSuite } from "../../core/suite/suite.ts";
import { addFlags, addKeyFlags, addVerdictFlags, dataFile, LIVE_FLAGS, repeated } from "../flags.ts";
import { runAndReport, type RunFlags } from "./run.ts";

export function agent(command: Command): void {
  command.usage("[options] <trace> <expected>")
    .argument("[trace]", "the agent's log, in any format that `calls` reads; - is stdin", dataFile)
    .argument("[expected]", "the expected calls; `calls --as-expected` writes a start", dataFile)
    .option("--cases <file>", "in place of both: a list of {id, trace, expected}, or a sheet of cases", dataFile)
    .option("--traces <file>", "with --cases: one export of many runs, paired by each case's traceId or id", dataFile);
  const keys = addKeyFlags(command, { ...optionFields, errorPattern: errorPatternField, traceId: traceIdField });
  addFlags(command, "fields", "commit", ...LIVE_FLAGS);
  addVerdictFlags(command);
  command.action(async (trace: Source | undefined, expected: Source | undefined, flags: RunFlags & AgentJob) => {
    if (flags.cases ? trace : !expected) {
      throw new InputError("give a trace and an expected file, or --cases FILE alone. See evalsmith agent --help.");
    }
    const agent = { trace, expected, cases: flags.cases, traces: flags.traces, ...keys() };
    await runAndReport(await buildSuite({ name: "agent", agent }), flags);
  });
}

export function prompts(command: Command): void {
  const checks = [...CHECK_TYPES].map(([type, { summary }]) => `\n  ${type.padEnd(14)}${summary}`);
  command.argument("<golden>", "the cases and their checks", dataFile)
    .argument("<baseline-outputs>", "the outputs before the change", dataFile)
    .argument("<candidate-outputs>", "the outputs after it; - is stdin", dataFile)
    .option("--judge", "also ask a model which output is better; set EVALSMITH_JUDGE_BASE_URL, _MODEL and _API_KEY")
    .addHelpText("after", `\nChecks:${checks.join("")}`);
  addFlags(command, "fields", "commit", ...LIVE_FLAGS);
  addVerdictFlags(command);
  command.action(async (golden: Source, baseline: Source, candidate: Source, flags: RunFlags & { judge?: true }) => {
    const prompts = { golden, baseline, candidate, judge: { enabled: flags.judge ?? false } };
    await runAndReport(await buildSuite({ name: "prompts", prompts }), flags);
  });
}

export function judge(command: Command): void {
  command.argument("<labels>", "rows of input, context, output and label (pass or fail)")
    .option("--check <name>", "grounded, correct (rows have a reference) or a scorer; default: each row's checks")
    .option("--rubric <text>", "measure this rubric")
    .option("--pairs", "measure the pairwise judge, on rows of input, output_1, output_2 and label (1 or 2)")
    .option("--pass-label <text>", "the label that passes; every other fails")
    .option("--config <file>", "a suite whose judge, providers and scorers are used")
    .option("--model <id>", "a judge model in place of the usual one; repeat it to rank several", repeated);
  addFlags(command, "fields", "commit", "concurrency", ...LIVE_FLAGS);
  addVerdictFlags(command);
  command.action(async (labels: string, flags: RunFlags & AgreementJob & { model?: string[]; config?: string }) => {
    const { check, rubric, pairs, passLabel, model, config } = flags;
    const judges = model?.map((id) => ({ id }));
    const job = { labels: pathSource(labels), check, rubric, pairs, passLabel, judges };
    const suite = await buildSuite({ name: "judge", agreement: job });
    if (config !== undefined) {
      // The placeholder lets a file with no section load. None of the file's sections or gates is used.
      const { source, providers, run, judge, scorers } = await loadSuite(pathSource(config), { agreement: { labels } });
      Object.assign(suite, { source, providers, run, judge, scorers });
    }
    await runAndReport(suite, flags);
  });
}
