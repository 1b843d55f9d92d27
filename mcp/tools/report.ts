import * as z from "zod";
import type { Report } from "../../core/base/report.ts";
import { isPassing, STATUSES } from "../../core/base/verdict.ts";
import { render } from "../../core/report/formats.ts";
import { type GateSettings, parseSettings } from "../../core/scores/gates/settings.ts";
import type { Suite } from "../../core/suite/suite.ts";
import { fileIn, pathArgument } from "./data.ts";
import type { Arguments } from "./tool.ts";
const format = z.enum(["markdown", "json", "junit"]).default("markdown");

/** What `generate_report` and `run_suite` both take and give. */
export const reportArguments = z.strictObject({
  gates: z.record(z.string(), z.number()).optional().describe(
    'The lowest acceptable value of each metric or metric:tag, as in {"ndcg@10": 0.7, "pass_rate": 0.9}.',
  ),
  baseline: pathArgument.optional().describe(`Main's result JSON (for runsPath, its runs file), or "none".`),
  failOnDrop: z.array(z.string()).optional()
    .describe('Metrics that may not drop from the baseline: "metric" or "metric=tolerance".'),
  format: format.describe("The report's format."),
});

export const reported = z.object({
  passed: z.boolean(),
  status: z.enum(STATUSES).describe("ungated means that nothing could have failed."),
  report: z.string(),
});

export function decisionsIn(args: Arguments, root: string): GateSettings & Pick<Suite, "baseline"> {
  const baseline = args.baseline as string | undefined;
  return {
    ...parseSettings(args),
    failUnder: Object.entries(args.gates ?? {}),
    failOver: Object.entries(args.ceilings ?? {}),
    baseline: baseline === undefined || baseline === "none" ? baseline : fileIn(root, baseline),
  };
}

export async function rendered(report: Report, args: Arguments): Promise<z.infer<typeof reported>> {
  const name = format.parse(args.format);
  const { status } = report.verdict;
  // Indentation would take half the room that a result has.
  const text = name === "json" ? JSON.stringify(report.data) : await render(report, name);
  return { passed: isPassing(status), status, report: text };
}
