import * as z from "zod";
import { render } from "../../core/report/formats.ts";
import { suiteReport } from "../../core/suite/report.ts";
import { CASE_METRIC_NAMES } from "../../core/suite/gates.ts";
import type { Result } from "../../core/suite/result.ts";
import type { Setting } from "../../core/scores/gates/settings.ts";
import type { Arguments } from "./tool.ts";

const format = z.enum(["markdown", "json", "junit"]).default("markdown");

/** What `generate_report` and `run_suite` both take and give. */
export const reportArguments = {
  gates: z.record(z.string(), z.number()).optional().describe(
    `The lowest acceptable value of each metric, as in {"ndcg@10": 0.7}. Also ${CASE_METRIC_NAMES.join(", ")}.`,
  ),
  format: format.describe("The report's format."),
};

export const reportFields = { passed: z.boolean(), report: z.string() };

export function settingsIn(gates: unknown): Setting[] {
  return Object.entries(gates ?? {});
}

export async function reportOf(result: Result, args: Arguments): Promise<{ passed: boolean; report: string }> {
  const name = format.parse(args.format);
  // Indentation would take half the room that a result has.
  const report = name === "json" ? JSON.stringify(result) : await render(suiteReport(result), name);
  return { passed: result.passed, report };
}
