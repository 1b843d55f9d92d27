import { pathSource } from "../../core/input/source.ts";
import { loadSuite } from "../../core/suite/suite.ts";
import { type CliCommand, defineBudgetFlags, MARGIN_FLAG, numberFlag } from "../command.ts";
import {
  defineBaselineRunFlags,
  defineLiveFlags,
  defineScoringFlags,
  scoreAndReport,
  type ScoringFlags,
} from "../scoring.ts";

export const command: CliCommand = {
  define: (command) =>
    defineBaselineRunFlags(defineScoringFlags(
      defineBudgetFlags(defineLiveFlags(command, "the suite")).description("run a suite and its gates").argument(
        "[config]",
        "the suite file",
        "evalsmith.yaml",
      )
        .option("--concurrency <n>", "calls to a target at once", numberFlag)
        .option("--save <dir>", "write what targets gave as run, trace and output files")
        .option("--outdir <dir>", "keep the answers to the suite's cases in a runs file there, as they come")
        .option("--resume <file>", "finish a stopped run from its runs file")
        .option("--shard <i/n>", "run one of n parts into a runs file; evalsmith report merges them")
        .option(...MARGIN_FLAG),
    )),
  run: async (config: string, flags: ScoringFlags) => scoreAndReport(await loadSuite(pathSource(config)), flags),
};
