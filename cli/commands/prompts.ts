import { CHECK_TYPES } from "../../core/cases/checks/table.ts";
import { pathSource } from "../../core/input/source.ts";
import { buildSuite } from "../../core/suite/suite.ts";
import { type CliCommand, FIELDS_FLAG } from "../command.ts";
import { defineLiveFlags, defineScoringFlags, scoreAndReport, type ScoringFlags } from "../scoring.ts";

const CHECK_HELP = [...CHECK_TYPES].map(([type, { summary }]) => `  ${type.padEnd(14)}${summary}`).join("\n");

export const command: CliCommand = {
  define: (command) =>
    defineScoringFlags(
      defineLiveFlags(command, "the golden set").description(
        "find the golden cases that a change to a prompt or model broke",
      )
        .argument("<golden>", "the cases and their checks")
        .argument("<baseline-outputs>", "the outputs before the change")
        .argument("<candidate-outputs>", "the outputs after it; - is stdin")
        .option(...FIELDS_FLAG)
        .option("--judge", "also ask a model which output is better; set EVALSMITH_JUDGE_BASE_URL, _MODEL and _API_KEY")
        .addHelpText("after", `\nChecks:\n${CHECK_HELP}`),
    ),

  async run(golden: string, baseline: string, candidate: string, flags: ScoringFlags & { judge?: boolean }) {
    const prompts = {
      golden: pathSource(golden, flags.fields),
      baseline: pathSource(baseline),
      candidate: pathSource(candidate),
      judge: { enabled: flags.judge ?? false },
    };
    return await scoreAndReport(await buildSuite({ name: "prompts", prompts }), flags);
  },
};
