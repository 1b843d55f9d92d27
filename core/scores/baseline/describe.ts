import { status } from "../../base/blocks.ts";
import { type Block, figure, gapCells, left, note, right, table } from "../../base/blocks.ts";
import { totalOf } from "../../base/omitted.ts";
import type { TestCase } from "../../base/report.ts";
import { decimal, pText, range, signed } from "../../base/text.ts";
import { type Reason, reason } from "../../base/verdict.ts";
import { type AppliedGate, gateReasons } from "../gates/describe.ts";
import { gateName, type GateTarget } from "../gates/settings.ts";
import { POWER_COLUMNS, powerCells, powerSentence } from "../power.ts";
import type { BaselineResult, DropGateResult } from "./result.ts";

const UNPAIRED_REASONS = {
  added: "not in the baseline",
  removed: "only in the baseline",
  changed: "its judgments or checks changed",
} as const;

export const BASELINE_TITLE = "Change from the baseline";

export function dropRule({ tolerance }: DropGateResult): string {
  return tolerance === undefined ? "no significant drop" : `no drop above ${tolerance}`;
}

export function dropGateName(gate: DropGateResult): string {
  return gate.variant === undefined ? gateName(gate) : `${gateName(gate)} of ${gate.variant}`;
}

function dropFailure(gate: DropGateResult): string {
  const { change, tolerance, pValue } = gate;
  const why = tolerance === undefined ? `which is significant (p ${pText(pValue)})` : `more than ${tolerance}`;
  return `${dropGateName(gate)} dropped ${decimal(-change)} from the baseline, ${why}`;
}

/** The reasons of all gates, fixed and against the baseline. */
export function allGateReasons(gates: readonly AppliedGate[], baseline: BaselineResult | undefined): Reason[] {
  const { met = [], missed = [] } = Object.groupBy(baseline?.gates ?? [], ({ passed }) => passed ? "met" : "missed");
  const isFirstRun = baseline?.changes.length === 0;
  const hasGates = gates.length + met.length + missed.length > 0;
  return [
    ...gateReasons(gates, met.length),
    ...missed.map((gate) => reason("failure", dropFailure(gate), { section: gate.section, metric: gate.metric })),
    ...isFirstRun ? [reason("remark", "drop gates skipped, having no baseline")] : [],
    ...hasGates || isFirstRun ? [] : [reason("remark", "no gate is set")],
  ];
}

/** `titleOf` gives the words for a section's key. */
export function baselineBlocks(baseline: BaselineResult, titleOf: (section: string) => string = String): Block[] {
  const { changes, gates } = baseline;
  const gapCell = gapCells(changes.map(({ delta }) => delta));
  const gated = new Set(gates.map(dropGateName));
  const isGated = (change: GateTarget): number => Number(gated.has(gateName(change)));
  const hasPower = gates.some(({ power }) => power);
  return [
    ...table(
      [left("metric"), ...["paired", "baseline", "now", "change", "95% interval", "p (drop)"].map(right)],
      changes.toSorted((a, b) => isGated(b) - isGated(a)),
      (change) => [
        gateName(change),
        figure(change.paired, String),
        figure(change.before),
        figure(change.after),
        gapCell(change.delta, change.delta.high < 0 ? "bad" : change.delta.low > 0 ? "good" : undefined),
        range(change.delta),
        figure(change.pValue, pText),
      ],
      { label: "Change in each metric", limit: Infinity },
    ),
    ...table(
      [left("lost most"), left("metric"), ...["baseline", "now", "change"].map(right)],
      baseline.losses,
      ({ id, metric, before, after }) => [id, metric, figure(before), figure(after), figure(after - before, signed)],
      { label: "Queries that lost most" },
    ),
    ...table(
      [left("newly failing"), left("section")],
      baseline.newlyFailing,
      ({ id, section }) => [{ text: id, tone: "bad" }, titleOf(section)],
      { label: "Cases that newly fail", total: totalOf(baseline, "newlyFailing") },
    ),
    ...table(
      [left("left out"), left("section"), left("why")],
      baseline.unpaired,
      ({ id, section, reason }) => [id, titleOf(section), UNPAIRED_REASONS[reason]],
      { label: "Left out of the comparison", total: totalOf(baseline, "unpaired") },
    ),
    ...baseline.notCompared.map((text) => note(`Not compared: ${text}`, "warning")),
    ...table(
      [
        left("drop gate"),
        left("rule"),
        right("change"),
        right("p (drop)"),
        left("status"),
        ...hasPower ? POWER_COLUMNS : [],
      ],
      gates,
      (gate) => [
        dropGateName(gate),
        dropRule(gate),
        figure(gate.change, signed),
        figure(gate.pValue, pText),
        status(gate.passed),
        ...hasPower ? powerCells(gate.power) : [],
      ],
      { label: "Drop gates", limit: Infinity },
    ),
    ...gates.filter(({ passed, power }) => passed && power).map((gate) => note(powerNote(gate, baseline)!)),
  ];
}

function powerNote(gate: DropGateResult, { changes }: BaselineResult): string | undefined {
  const name = dropGateName(gate);
  const paired = changes.find((change) => gateName(change) === name)?.paired ?? 0;
  return gate.power && `${name}: ${powerSentence(gate.power, paired, ["pair", "pairs"])}`;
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
      name: `${dropGateName(gate)}: ${dropRule(gate)}`,
      output: powerNote(gate, baseline),
      failure: gate.passed ? undefined : dropFailure(gate),
    })),
    {
      name: "changes",
      output: [
        ...baseline.changes.map((change) =>
          `${gateName(change)} ${signed(change.delta.mean)} (${range(change.delta)}, p ${pText(change.pValue)})`
        ),
        ...details,
      ].join("\n"),
    },
  ];
}
