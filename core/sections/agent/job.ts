import * as z from "zod";
import { InputError } from "../../base/error.ts";
import { compileRegex } from "../../matching/regex.ts";
import { type DataField, idField, reporting } from "../../input/fields.ts";
import type { Source } from "../../input/source.ts";
import { optionFields, type Options } from "./options.ts";

/** Either `trace` and `expected`, or `cases`. */
export interface AgentJob extends Options {
  trace?: Source;
  expected?: Source;
  cases?: Source;
  /** With `cases`: the traces of those that have none of their own. */
  traces?: Source;
  traceId?: string;
  /** The traces that a target failed to give. Their cases are left out. */
  unanswered?: ReadonlySet<string>;
}

export const traceIdField = idField.optional().describe("Which trace to read from a span file that holds several.");

export const errorPatternField = z.string().min(1).superRefine(reporting((pattern: string) => {
  if (!compileRegex(pattern).matchesEverything()) return;
  throw new InputError("this matches every result. Write the text of an error, as in ^Error.");
})).optional().describe("A regex. A call whose result's text matches it counts as errored.");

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
