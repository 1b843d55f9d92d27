import type { BaselineResult } from "./result.ts";
import { dropFailure, dropRule } from "../../suite/verdict.ts";
import { type Block, heading, left, list, note, right, status, table } from "../../base/blocks.ts";
import { totalOf } from "../../base/omitted.ts";
import type { TestCase } from "../../base/report.ts";
import { decimal, pText, range, signed } from "../../base/text.ts";

export const UNPAIRED_REASONS = {
  added: "not in the baseline",
  removed: "only in the baseline",
  changed: "its judgments or checks changed",
} as const;

export function baselineBlocks(baseline: BaselineResult): Block[] {
  return [
    heading("Change from the baseline"),
    ...table(
      [left("metric"), ...["paired", "baseline", "now", "change", "95% interval", "p (drop)"].map(right)],
      baseline.changes,
      ({ metric, paired, before, after, delta, pValue }) => [
        metric,
        String(paired),
        decimal(before),
        decimal(after),
        signed(delta.mean),
        range(delta),
        pText(pValue),
      ],
      { limit: Infinity },
    ),
    ...table(
      [left("lost most"), left("metric"), right("baseline"), right("now")],
      baseline.losses,
      ({ id, metric, before, after }) => [id, metric, decimal(before), decimal(after)],
    ),
    ...table(
      [left("newly failing"), left("section")],
      baseline.newlyFailing,
      ({ id, section }) => [{ text: id, tone: "bad" }, section],
      { total: totalOf(baseline, "newlyFailing") },
    ),
    ...baseline.unpaired.length > 0 ? [note("Left out of the comparison:")] : [],
    ...list(baseline.unpaired, ({ section, id, reason }) => `${section} ${id}: ${UNPAIRED_REASONS[reason]}`, {
      total: totalOf(baseline, "unpaired"),
    }),
    ...baseline.notCompared.map((text) => note(`Not compared: ${text}`, "warning")),
    ...table(
      [left("drop gate"), left("rule"), right("change"), right("p (drop)"), left("status")],
      baseline.gates,
      (gate) => [gate.metric, dropRule(gate), signed(gate.change), pText(gate.pValue), status(gate.passed)],
      { limit: Infinity },
    ),
  ];
}

export function baselineTests(baseline: BaselineResult): TestCase[] {
  const details = [
    ...baseline.losses.map(({ id, metric, before, after }) =>
      `${id} lost in ${metric}: ${decimal(before)} to ${decimal(after)}`
    ),
    ...baseline.newlyFailing.map(({ section, id }) => `${section} ${id} newly fails`),
  ];
  return [
    ...baseline.gates.map((gate) => ({
      name: `${gate.metric}: ${dropRule(gate)}`,
      failure: gate.passed ? undefined : dropFailure(gate),
    })),
    {
      name: "changes",
      output: [
        ...baseline.changes.map(({ metric, delta, pValue }) =>
          `${metric} ${signed(delta.mean)} (${range(delta)}, p ${pText(pValue)})`
        ),
        ...details,
      ].join("\n"),
    },
  ];
}
