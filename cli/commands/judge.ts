import { type FieldMap, pathSource } from "../../core/input/source.ts";
import type { AgreementJob } from "../../core/results/agreement/section.ts";
import { buildSuite, loadSuite } from "../../core/suite/suite.ts";
import { type CliCommand, FIELDS_FLAG, numberFlag, repeated } from "../command.ts";
import { defineLiveFlags, defineScoringFlags, scoreAndReport, type ScoringFlags } from "../scoring.ts";
interface JudgeFlags extends ScoringFlags, Pick<AgreementJob, "check" | "rubric" | "pairs" | "passLabel"> {
  model?: string[];
  config?: string;
  fields?: FieldMap;
}

export const command: CliCommand = {
  define: (command) =>
    defineScoringFlags(defineLiveFlags(
      command.description("measure a judge or a scorer against people's labels: caught, accepted and kappa")
        .argument("<labels>", "rows of input, context, output and label (pass or fail)")
        .option(...FIELDS_FLAG)
        .option("--check <name>", "grounded, correct (rows have a reference) or a scorer; default: each row's checks")
        .option("--rubric <text>", "measure this rubric")
        .option("--pairs", "measure the pairwise judge, on rows of input, output_1, output_2 and label (1 or 2)")
        .option("--pass-label <text>", "the label that passes; every other fails")
        .option("--config <file>", "a suite whose judge, providers and scorers are used")
        .option("--model <id>", "a judge model in place of the usual one; repeat it to rank several", repeated)
        .option("--concurrency <n>", "calls to the judge at once", numberFlag),
      "the config, or else the labels",
    )),

  async run(labels: string, flags: JudgeFlags) {
    const { check, rubric, pairs, passLabel, model, config } = flags;
    const job = {
      labels: pathSource(labels, flags.fields),
      check,
      rubric,
      pairs,
      passLabel,
      judges: model?.map((id) => ({ id })),
    };
    const suite = await buildSuite({ name: "judge", agreement: job });
    if (config === undefined) return await scoreAndReport(suite, flags);
    // The placeholder lets a file with no section load. None of the file's sections or gates is used.
    const { source, providers, run, judge, agreement } = await loadSuite(pathSource(config), { agreement: { labels } });
    const withScorers = { ...suite.agreement!, scorers: agreement!.scorers };
    return await scoreAndReport({ ...suite, source, providers, run, judge, agreement: withScorers }, flags);
  },
};
