import * as z from "zod";
import { isFilled } from "../../base/values.ts";
import { errorPatternField, optionFields } from "../../cases/calls/options.ts";
import { checkList } from "../../cases/checks/list.ts";
import { type DataField, nameField, uniqueBy } from "../../input/fields.ts";
import { LIMITS } from "../../input/limits.ts";
import type { Source } from "../../input/source.ts";
import { MOST } from "../../llm/settings.ts";
import { cases } from "../../results/cases/section.ts";
import { scoringFields } from "../../results/retrieval/job.ts";
import { dimension } from "../../scorers/judge/dimensions.ts";
import { commandSchema } from "./target_schema.ts";

export const samples = z.int().min(1).max(MOST.repeats).optional().describe("How often a target is asked each case.");

const ownName = nameField.refine(
  (name) => cases.gateMetric(name) === undefined,
  "that name belongs to a built-in metric. Choose another.",
);

/** The keys at the top of a suite that are about its `cases`. */
export function caseFields(file: DataField, target: DataField) {
  const { k, metrics, docId, docText } = scoringFields;
  return {
    cases: file.optional().describe("The cases: an input each, and what to check."),
    target: target.optional().describe("A file of outputs, a command, an HTTP service, an MCP tool or a model."),
    targets: z.record(nameField, target).refine(isFilled, "must not be empty.").optional().describe(
      "Several, to compare.",
    ),
    checks: checkList.optional().describe("For every case, beside its own."),
    ...optionFields,
    errorPattern: errorPatternField,
    scorers: z.record(ownName, commandSchema).optional().describe("Your own commands, each of which gives a metric."),
    dimensions: z.array(dimension.extend({ name: ownName })).max(LIMITS.metrics).superRefine(uniqueBy("name"))
      .optional()
      .describe("What the judge scores from 1 to 5."),
    samples,
    k,
    metrics,
    docId,
    docText,
  };
}

type WrittenCases = z.output<z.ZodObject<ReturnType<typeof caseFields>>>;

export type CasesJob = Omit<WrittenCases, "cases" | "target" | "targets"> & {
  cases: Source;
  targets: Record<string, Source>;
};

export function casesJob(suite: WrittenCases, keys: readonly string[]): CasesJob | undefined {
  const job = Object.fromEntries(Object.entries(suite).filter(([key]) => keys.includes(key) && key !== "target"));
  return suite.cases && { ...job, cases: suite.cases, targets: suite.targets ?? { target: suite.target! } };
}

export function checkCases(suite: Record<string, unknown>, keys: readonly string[], context: z.RefinementCtx): void {
  const fault = (key: string, message: string): void => context.addIssue({ code: "custom", path: [key], message });
  const isStray = (key: string): boolean => suite[key] !== undefined && !(key === "scorers" && suite.agreement);
  const stray = suite.cases ? undefined : keys.find(isStray);
  if (stray) fault(stray, 'applies to the suite\'s own "cases", and it has none. Add them, or move it into a section.');
  else if (suite.target && suite.targets) fault("targets", "cannot be used with target. Keep one.");
  else if (suite.cases && !suite.target && !suite.targets) {
    fault("target", "missing. Name a file of outputs, or the system to ask.");
  }
}
