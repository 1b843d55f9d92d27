import * as z from "zod";
import { InputError } from "../../core/base/error.ts";
import type { Source } from "../../core/input/source.ts";
import { suiteResult } from "../../core/suite/result.ts";
import { loadSuite, type Suite, withGates } from "../../core/suite/suite.ts";
import { parseSetting } from "../../core/scores/gates/settings.ts";
import { SUITE_FILES } from "../../examples/suite_files.ts";
import { fitted } from "./fit.ts";
import { fileIn, pathArgument } from "./data.ts";
import { reportArguments, reportFields, reportOf, settingsIn } from "./report.ts";
import { score } from "./section.ts";
import type { Tool } from "./tool.ts";

const EXAMPLE: Source = {
  kind: "text",
  name: "evalsmith.yaml",
  text: SUITE_FILES["evalsmith.yaml"],
  files: SUITE_FILES,
};

const input = z.strictObject({
  config: pathArgument.optional()
    .describe(
      "The suite file, usually evalsmith.yaml, relative to the server's root. Without it: the built-in example.",
    ),
  ...reportArguments,
  judge: z.strictObject({ enabled: z.boolean() }).optional().describe("Overrides the suite's prompt judge."),
  baseline: pathArgument.optional()
    .describe('A result file from "evalsmith run --report" to compare with, or "none" for a first run.'),
  failOnDrop: z.array(z.string()).optional()
    .describe('Metrics that may not drop from the baseline: "metric" or "metric=tolerance".'),
});

export const runSuiteTool: Tool = {
  name: "run_suite",
  title: "Run a suite",
  description: "Runs every section and gate of a suite file, and gives the verdict, a report and each section's " +
    "result. `gates` add to the suite's own, and replace those of the same name. Without `config` it runs a " +
    "built-in example, which says nothing about the user's project.",
  input,
  output: suiteResult.extend(reportFields),
  mayCallJudge: true,
  async run(args, root) {
    const { config, judge, baseline, failOnDrop = [] } = input.parse(args);
    const written = await loadSuite(config === undefined ? EXAMPLE : fileIn(root, config));
    const result = await score({
      ...withJudge(withGates(written, settingsIn(args.gates), failOnDrop.map(parseSetting)), judge),
      baseline: baseline === undefined || baseline === "none" ? baseline : fileIn(root, baseline),
    });
    return await fitted(result, async (shown) => ({ ...shown, ...await reportOf(shown, args) }));
  },
};

function withJudge(suite: Suite, judge?: { enabled: boolean }): Suite {
  if (judge && suite.prompts) return { ...suite, prompts: { ...suite.prompts, judge } };
  if (judge?.enabled) throw new InputError("judge: the suite has no prompts section to judge. Leave judge out.");
  return suite;
}
