import * as z from "zod";
import { type Block, type Cell, deciding, figure, left, note, right, table } from "../../base/blocks.ts";
import { quote } from "../../base/error.ts";
import { totalOf } from "../../base/omitted.ts";
import { count, dollars } from "../../base/text.ts";
import { reason } from "../../base/verdict.ts";
import { type DataField, nameField, uniqueBy } from "../../input/fields.ts";
import { modelFields } from "../../llm/settings.ts";
import type { Section } from "../../scores/section.ts";
import type { Interval } from "../../stats/bootstrap.ts";
import { AGREEMENT_METRICS, type AgreementResult, agreementResult, agreementScores } from "./result.ts";

export type AgreementJob = z.output<ReturnType<typeof agreementSection>>;

function agreementSection(data: DataField) {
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

export const agreement: Section<AgreementJob, AgreementResult, "agreement", "agreement"> = {
  key: "agreement",
  resultKey: "agreement",
  title: "Agreement with people",
  summary: "Measures a judge or a scorer against people's labels.",
  schema: agreementSection,
  resultSchema: agreementResult,
  gateMetrics: AGREEMENT_METRICS,
  gateMetric: (text) => AGREEMENT_METRICS.find((name) => name === text.trim().toLowerCase()),
  scores: agreementScores,
  reasons: ({ problem }) => problem ? [reason("problem", problem)] : [],
  describe: agreementBlocks,
  outcomes: ({ disagreements }) =>
    disagreements.map(({ id, model, input, output, label, vote, reason }) => {
      const why = `${quote(output)} is labelled ${label}, judged ${vote ?? "nothing"}: ${reason}`;
      return { id, variant: model, input, state: "failed", why };
    }),
};

function agreementBlocks(result: AgreementResult): Block[] {
  const { judges, measured, ranking, followsOrder } = result;
  const shown = [...AGREEMENT_METRICS, ...followsOrder ? ["followsOrder" as const] : []];
  const cell = (rate: Interval | null | undefined): Cell =>
    figure(rate?.mean, (mean) => `${mean.toFixed(2)} (${rate!.low.toFixed(2)} to ${rate!.high.toFixed(2)})`);
  const disagreements = count(totalOf(result, "disagreements"), "disagreement");
  return [
    note(ranking?.summary ?? `${count(totalOf(result, "rows"), "label")} of ${measured}: ${disagreements}.`),
    ...table(
      [left("metric"), ...judges.map(({ model }) => deciding(right(model)))],
      [
        ...shown.map((name) => [name, ...judges.map((one) => cell(one[name]))]),
        ["no vote", ...judges.map(({ unjudged }) => String(unjudged))],
        ["cost a row", ...judges.map(({ cost_usd }) => dollars(cost_usd))],
      ],
      (row) => row,
      { label: "Judges" },
    ),
  ];
}
