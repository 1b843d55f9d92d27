import { lstatSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { InputError } from "../../core/base/error.ts";
import type { Source } from "../../core/input/source.ts";
import { parseSettings } from "../../core/scores/gates/settings.ts";
import { suiteResult } from "../../core/suite/result.ts";
import { loadSuite, type Suite, withBaselineRun, withGates } from "../../core/suite/suite.ts";
import { SUITE_FILES } from "../../examples/suite_files.ts";
import { fileIn, pathArgument } from "./data.ts";
import { fitted } from "./fit.ts";
import { reportArguments, reportFields, reportOf, settingsIn } from "./report.ts";
import { score } from "./section.ts";
import type { Tool } from "./tool.ts";

const EXAMPLE: Source = {
  kind: "text",
  name: "evalsmith.yaml",
  text: SUITE_FILES["evalsmith.yaml"],
  files: SUITE_FILES,
};

const USUAL_NAMES = ["evalsmith.yaml", "evalsmith.yml", "evalsmith.json"];

const input = z.strictObject({
  config: pathArgument.optional()
    .describe(
      "The suite file, relative to the server's root. By default the root's evalsmith.yaml.",
    ),
  ...reportArguments,
  judge: z.strictObject({ enabled: z.boolean() }).optional()
    .describe("Set enabled to let the suite call the judge model. The suite file alone does not."),
  baseline: pathArgument.optional()
    .describe('A result file from "evalsmith run --report" to compare with, or "none" for a first run.'),
  baselineRun: pathArgument.optional().describe("Main's retrieval run, scored on today's labels as the baseline."),
  failOnDrop: z.array(z.string()).optional()
    .describe('Metrics that may not drop from the baseline: "metric" or "metric=tolerance".'),
  ceilings: z.record(z.string(), z.number()).optional().describe("The most latency_s, tokens or cost_usd allowed."),
  failOnRise: z.array(z.string()).optional().describe('Budgets that may not rise from the baseline: "tokens=20%".'),
  acceptChanges: z.boolean().optional().describe("Edited and removed cases do not count against the change."),
});

export const runSuiteTool: Tool = {
  name: "run_suite",
  title: "Run a suite",
  description: "Runs every section and gate of a suite file, and gives the verdict, a report and each section's " +
    "result. `gates` add to the suite's own, and replace those of the same name. Without `config` it runs the " +
    "root's evalsmith.yaml or, if there is none, a built-in example that says nothing about the user's project.",
  input,
  output: suiteResult.extend({
    ...reportFields,
    suite: z.string().describe('The file that ran, or "built-in example".'),
  }),
  mayCallJudge: true,
  async run(args, root) {
    const { config = suiteIn(root), judge, baseline, baselineRun, failOnDrop, failOnRise, ceilings, acceptChanges } =
      input.parse(args);
    const written = await loadSuite(config === undefined ? EXAMPLE : fileIn(root, config));
    const gated = withGates({ ...written, acceptChanges }, {
      ...parseSettings({ failOnDrop, failOnRise }),
      failUnder: settingsIn(args.gates),
      failOver: settingsIn(ceilings),
    });
    const result = await score({
      ...withBaselineRun(withJudge(gated, judge), baselineRun === undefined ? undefined : fileIn(root, baselineRun)),
      baseline: baseline === undefined || baseline === "none" ? baseline : fileIn(root, baseline),
    });
    const suite = config ?? "built-in example";
    return await fitted(result, async (shown) => ({ suite, ...shown, ...await reportOf(shown, result, args) }));
  },
};

/** A suite file that cannot be read still counts, since the example must never pass in its place. */
function suiteIn(root: string): string | undefined {
  return USUAL_NAMES.find((name) => lstatSync(join(root, name), { throwIfNoEntry: false }));
}

function withJudge(suite: Suite, judge?: { enabled: boolean }): Suite {
  if (judge && suite.prompts) return { ...suite, prompts: { ...suite.prompts, judge } };
  if (suite.cases || suite.agent) return { ...suite, allowsJudge: judge?.enabled };
  if (judge?.enabled) throw new InputError("judge: the suite has no prompts section to judge. Leave judge out.");
  return suite;
}
