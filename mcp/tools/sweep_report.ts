import * as z from "zod";
import { InputError } from "../../core/base/error.ts";
import { parseSetting } from "../../core/scores/gates/settings.ts";
import { fileIn, pathArgument } from "./data.ts";
import { fittedTo } from "./fit.ts";
import { rendered, settingsIn } from "./report.ts";
import type { Arguments } from "./tool.ts";

/** What `generate_report` takes for a sweep. */
export const sweepArguments = {
  runsPath: pathArgument.optional().describe(
    "Instead of results: a sweep's runs_*.jsonl file, relative to the server's root. Its gates are score, " +
      "pass_rate, tool_use_rate, tool_success_rate, context_recall and its dimensions.",
  ),
  baseline: pathArgument.optional().describe('With runsPath: the runs file of an earlier sweep, or "none".'),
  failOnDrop: z.array(z.string()).optional()
    .describe('With runsPath: what may not drop from the baseline, as "metric" or "metric=tolerance".'),
};

/** Does what `evalsmith report` does with a runs file. It reads the stored rows, and runs nothing. */
export async function reportOnSweep(args: Arguments, root: string): Promise<object> {
  const { runsPath, baseline, failOnDrop = [] } = z.object(sweepArguments).parse(args);
  if (runsPath === undefined) {
    throw new InputError("baseline and failOnDrop are for a sweep. Give runsPath, or use run_suite for a suite.");
  }
  const [{ storedSweep }, { cutSweep }] = await Promise.all([
    import("../../core/results/runs/stored.ts"),
    import("../../core/results/runs/report.ts"),
  ]);
  const whole = await storedSweep([fileIn(root, runsPath)], {
    failUnder: settingsIn(args.gates),
    failOnDrop: failOnDrop.map(parseSetting),
    baseline: baseline === undefined || baseline === "none" ? baseline : fileIn(root, baseline),
  });
  return await fittedTo((room) => rendered(cutSweep(whole, room), args));
}
