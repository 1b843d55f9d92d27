import * as z from "zod";
import { type DataField, nameField, uniqueBy } from "../../input/fields.ts";
import { modelFields } from "../../llm/settings.ts";

export type AgreementJob = z.output<ReturnType<typeof agreementSection>> & {
  /** The suite's own, of which `check` may name one. */
  scorers?: Record<string, { command: string[]; env: Record<string, string> }>;
};

export function agreementSection(data: DataField) {
  return z.strictObject({
    labels: data.describe("Outputs that people labelled: [{input, context, output, label}]."),
    check: nameField.optional().describe("grounded, correct or a scorer's name. Default: each row's own checks."),
    rubric: nameField.optional(),
    pairs: z.boolean().optional().describe("Measure the pairwise judge, on [{input, output_1, output_2, label}]."),
    passLabel: nameField.optional().describe("The label that passes. Every other fails."),
    judges: z.array(z.strictObject(modelFields)).min(1).superRefine(uniqueBy("id")).optional()
      .describe("Several models, to rank. Default: the suite's judge."),
  }).refine(({ check, rubric, pairs }) => [check, rubric, pairs].filter(Boolean).length < 2, {
    message: "check, rubric and pairs are alternatives. Keep one.",
  }).refine(({ pairs, passLabel }) => !(pairs && passLabel), "a pair's label is 1 or 2. Leave the pass label out.");
}
