import * as z from "zod";
import { errorPatternField, optionFields, type Options, traceIdField } from "../../cases/calls/options.ts";
import type { DataField } from "../../input/fields.ts";
import type { Source } from "../../input/source.ts";

/** Either `trace` and `expected`, or `cases`. */
export interface AgentJob extends Options {
  trace?: Source;
  expected?: Source;
  cases?: Source;
  /** With `cases`: the traces of those that have none of their own. */
  traces?: Source;
  traceId?: string;
  /** How often a target is asked each case. */
  samples?: number;
}

export function agentSection(data: DataField): z.ZodType<AgentJob> {
  return z.strictObject({
    trace: data.optional().describe("The agent's log, in any format that `evalsmith calls` reads."),
    expected: data.optional().describe("The expected calls: [{tool, args: {name: matcher}}]."),
    cases: data.optional().describe("Instead of trace and expected: a list of {id, trace, expected}."),
    traces: data.optional().describe("With cases: one export of many runs, paired by each case's traceId or id."),
    traceId: traceIdField,
    errorPattern: errorPatternField,
    ...optionFields,
  }).superRefine((job, context) => {
    if (job.traces && !job.cases) {
      context.addIssue({ code: "custom", path: ["traces"], message: "needs cases. For one run, give trace instead." });
      return;
    }
    if (job.traces && job.traceId !== undefined) {
      const message = "cannot be used with traces. Give each case its traceId.";
      context.addIssue({ code: "custom", path: ["traceId"], message });
    }
    for (const key of ["trace", "expected"] as const) {
      if ((job[key] === undefined) === (job.cases !== undefined)) continue;
      const message = job.cases
        ? `cannot be used with cases. Give each case its ${key}.`
        : "missing. Give trace and expected, or cases.";
      context.addIssue({ code: "custom", path: [key], message });
    }
  });
}
