import * as z from "zod";
import { type DataField, idField } from "../../input/fields.ts";
import type { Source } from "../../input/source.ts";
import { optionFields, type Options } from "./options.ts";

/** Either `trace` and `expected`, or `cases`. */
export interface AgentJob extends Options {
  trace?: Source;
  expected?: Source;
  cases?: Source;
  traceId?: string;
}

export const traceIdField = idField.optional().describe("Which trace to read from a span file that holds several.");

export function agentSection(data: DataField): z.ZodType<AgentJob> {
  return z.strictObject({
    trace: data.optional().describe("The agent's log, in any format that `evalsmith calls` reads."),
    expected: data.optional().describe("The expected calls: [{tool, args: {name: matcher}}]."),
    cases: data.optional().describe("Instead of trace and expected: a list of {id, trace, expected}."),
    traceId: traceIdField,
    ...optionFields,
  }).superRefine((job, context) => {
    for (const key of ["trace", "expected"] as const) {
      if ((job[key] === undefined) === (job.cases !== undefined)) continue;
      const message = job.cases
        ? `cannot be used with cases. Give each case its ${key}.`
        : "missing. Give trace and expected, or cases.";
      context.addIssue({ code: "custom", path: [key], message });
    }
  });
}
