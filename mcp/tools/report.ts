import * as z from "zod";
import type { Report } from "../../core/base/report.ts";
import { isPassing, STATUSES } from "../../core/base/verdict.ts";
import { render } from "../../core/report/formats.ts";
import type { Setting } from "../../core/scores/gates/settings.ts";
import { suiteReport } from "../../core/suite/report.ts";
import type { Result } from "../../core/suite/result.ts";
import type { Arguments } from "./tool.ts";

const format = z.enum(["markdown", "json", "junit"]).default("markdown");

/** What `generate_report` and `run_suite` both take and give. */
export const reportArguments = {
  gates: z.record(z.string(), z.number()).optional().describe(
    'The lowest acceptable value of each metric or metric:tag, as in {"ndcg@10": 0.7, "pass_rate": 0.9}.',
  ),
  format: format.describe("The report's format."),
};

export const reportFields = {
  passed: z.boolean(),
  status: z.enum(STATUSES).describe("ungated means that nothing could have failed."),
  report: z.string(),
};

type Reported = z.infer<z.ZodObject<typeof reportFields>>;

export function settingsIn(gates: unknown): Setting[] {
  return Object.entries(gates ?? {});
}

/** `result` is the cut of `whole` that is shown. */
export function reportOf(result: Result, whole: Result, args: Arguments): Promise<Reported> {
  return rendered(suiteReport(result, whole), args);
}

export async function rendered(report: Report, args: Arguments): Promise<Reported> {
  const name = format.parse(args.format);
  const { status } = report.verdict;
  // Indentation would take half the room that a result has.
  const text = name === "json" ? JSON.stringify(report.data) : await render(report, name);
  return { passed: isPassing(status), status, report: text };
}
