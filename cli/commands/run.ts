import { pathSource } from "../../core/input/source.ts";
import { loadSuite } from "../../core/suite/suite.ts";
import { type CliCommand, numberFlag } from "../command.ts";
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
      defineLiveFlags(command, "the suite").description("run a suite and its gates").argument(
        "[config]",
        "the suite file",
        "evalsmith.yaml",
      )
        .option("--explain <query>", "show one query's hits, and what they missed")
        .option("--concurrency <n>", "calls to a target at once", numberFlag)
        .option("--save <dir>", "write what targets gave as run, trace and output files"),
    )),
  run: async (config: string, flags: ScoringFlags) => scoreAndReport(await loadSuite(pathSource(config)), flags),
};
