import * as z from "zod";
import { InputError, quote } from "../../core/base/error.ts";
import { validateValue } from "../../core/input/validate.ts";
import type { StoredSweep } from "../../core/results/runs/report.ts";
import type { Sections } from "../../core/results/table.ts";
import { type FindMetric, gatesOf, merged } from "../../core/scores/gates/settings.ts";
import { UNIT_RANGE } from "../../core/scores/table.ts";
import { conclude } from "../../core/suite/conclude.ts";
import { requireConsistent } from "../../core/results/consistency.ts";
import { gateMetric } from "../../core/suite/gates.ts";
import { suiteReport } from "../../core/suite/report.ts";
import { type Result, resultSections } from "../../core/suite/result.ts";
import { fileIn, pathArgument } from "./data.ts";
import { decisionsIn, rendered, reportArguments, reported } from "./report.ts";
import { fitted, fittedTo } from "./score.ts";
import type { Tool } from "./tool.ts";

const MADE_BY: Record<string, string> = {
  retrieval: "evaluate_retrieval",
  comparison: "compare_configs",
  toolCalls: "check_tool_calls",
  regression: "detect_prompt_regression",
};

/** The sections' own schemas would be several times the size that clients allow for a tool's input. */
const sectionArguments = Object.entries(MADE_BY)
  .map(([key, tool]) => [key, z.looseObject({}).optional().describe(`The result of ${tool}, whole and unchanged.`)]);

export const generateReport: Tool = {
  name: "generate_report",
  title: "Generate a report",
  description: "Applies gates to the results of the other tools, and gives one verdict and a report. It fails if a " +
    "gate is missed, the tool calls failed or a prompt regressed. Give at least one result, or runsPath to " +
    "summarise a sweep: its models, tools and failing questions.",
  input: reportArguments.extend({
    ...Object.fromEntries(sectionArguments),
    runsPath: pathArgument.optional().describe(
      "Instead of results: the runs_*.jsonl file of a sweep or suite. Its gates are score, pass_rate, " +
        "tool_use_rate, tool_success_rate, context_recall and its dimensions.",
    ),
  }),
  output: reported,
  async run(args, root) {
    const keys = Object.keys(MADE_BY);
    const given = keys.filter((key) => args[key] !== undefined);
    const decisions = decisionsIn(args, root);
    const reportOn = (whole: Result): Promise<object> =>
      fitted(whole, (shown) => rendered(suiteReport(shown, whole), args));
    if (typeof args.runsPath === "string") {
      if (given.length > 0) {
        throw new InputError(
          `a runs file has its own report. Give runsPath or ${given.join(", ")}, in separate calls.`,
        );
      }
      const { reportOfRuns } = await import("../../core/suite/runs.ts");
      const { cutSweep } = await import("../../core/results/runs/report.ts");
      const report = await reportOfRuns([fileIn(root, args.runsPath)], decisions);
      if ("summaries" in report) return await fittedTo((room) => rendered(cutSweep(report as StoredSweep, room), args));
      return await reportOn(report.data as Result);
    }
    if (args.baseline ?? args.failOnDrop) {
      throw new InputError("baseline and failOnDrop are for a runs file. Give runsPath, or use run_suite for a suite.");
    }
    if (given.length === 0) {
      throw new InputError(`there is nothing to report on. Give at least one of: ${keys.join(", ")}, or runsPath.`);
    }
    validateValue(resultSections, args, "");
    const sections: Sections = Object.fromEntries(keys.map((key) => [key, args[key]]));
    requireConsistent(sections);
    const gates = gatesOf(decisions, (text) => metricAmong(text, sections)).gates;
    return await reportOn(conclude("evalsmith", sections, merged([], gates)));
  },
};

/** The suite's own message would ask for an "agent" or "prompts" section, which are not arguments here. */
function metricAmong(text: string, sections: Sections): ReturnType<FindMetric> {
  const { name, sections: [{ resultKey }] } = gateMetric(text);
  if (Reflect.get(sections, resultKey)) return { name, range: UNIT_RANGE };
  const tool = MADE_BY[resultKey] ?? "run_suite";
  throw new InputError(`the gate ${quote(text)} needs ${resultKey}, the result of ${tool}. Add it or remove the gate.`);
}
