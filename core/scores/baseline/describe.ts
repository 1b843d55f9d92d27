import {
  type Block,
  deciding,
  figure,
  gapCells,
  left,
  type Link,
  linked,
  list,
  note,
  right,
  status,
  table,
  under,
} from "../../base/blocks.ts";
import { totalOf } from "../../base/omitted.ts";
import type { TestCase } from "../../base/report.ts";
import { clip, count, decimal, decimalBeside, pText, range, signed } from "../../base/text.ts";
import { sentenceOf } from "../../base/verdict.ts";
import { POWER_COLUMNS, powerCells, powerSentence } from "../power.ts";
import { subjectName } from "./columns.ts";
import { dropGateReasons, toleranceText } from "./reasons.ts";
import type { BaselineResult, DropGateResult, Loss, Subject } from "./result.ts";

/** Losses that are shown with both sides' evidence. The result has it for all that are listed. */
const EXPLAINED_LOSSES = 5;

const UNPAIRED_REASONS = {
  added: "not in the baseline",
  removed: "only in the baseline",
  changed: "it was edited",
  unscored: "a score is missing on one side",
  empty: "it had no results in the baseline",
} as const;

const DETAIL = "Drop gates and other detail";

export const BASELINE_TITLE = "Change from the baseline";

export function dropRule(gate: DropGateResult): string {
  const move = gate.isRise ? "rise" : "drop";
  return gate.tolerance === undefined ? `no significant ${move}` : `no ${move} above ${toleranceText(gate)}`;
}

/** A drop just past the tolerance must not read as the tolerance itself. */
export function dropChange({ change, tolerance }: DropGateResult): string {
  return tolerance === undefined || change >= 0 ? signed(change) : decimalBeside(change, -tolerance);
}

/** The first release's results name no section. The page then finds it by the metric. */
function linkTo({ section, metric, tag, variant }: Subject): Link {
  return { section, metric, tag, variant };
}

/** `titleOf` gives the words for a section's key, and `words` say what a section and its scored cases are called. */
export function baselineBlocks(
  baseline: BaselineResult,
  titleOf: (section: string) => string = String,
  words = { section: "section", scored: "Queries" },
): Block[] {
  return [
    ...table(
      [left("newly failing"), left(words.section)],
      baseline.newlyFailing,
      (one) => [linked({ text: caseName(one), tone: "bad" }, one), titleOf(one.section)],
      { label: "Cases that newly fail", total: totalOf(baseline, "newlyFailing") },
    ),
    ...changeBlocks(baseline),
    ...lossBlocks(baseline, words.scored),
    ...table(
      [left("left out"), left(words.section), left("why")],
      baseline.unpaired,
      (
        { id, section, reason },
      ) => [reason === "removed" ? id : linked(id, { section, id }), titleOf(section), UNPAIRED_REASONS[reason]],
      { label: "Left out of the comparison", total: totalOf(baseline, "unpaired") },
    ),
    ...baseline.notCompared.map((text) => note(`Not compared: ${text}`, "warning")),
    ...problemsOf(baseline).map((text) => note(`${text}.`, "bad")),
    ...under(DETAIL, dropGateBlocks(baseline)),
  ];
}

function caseName({ id, variant }: BaselineResult["newlyFailing"][number]): string {
  return variant === undefined ? id : `${id} (${variant})`;
}

export function hasFault(baseline: BaselineResult): boolean {
  return baseline.gates.some(({ passed }) => !passed) || problemsOf(baseline).length > 0;
}

function problemsOf({ reasons = [] }: BaselineResult): string[] {
  return reasons.filter(({ kind }) => kind === "problem").map(({ text }) => text);
}

export function changeBlocks({ changes, gates }: BaselineResult, isBrief = false): Block[] {
  const budgets = new Set(gates.filter(({ isRise }) => isRise).map(subjectName));
  const gapCell = gapCells(changes.filter((change) => !budgets.has(subjectName(change))).map(({ delta }) => delta));
  const gated = new Set(gates.map(subjectName));
  const isGated = (change: Subject): number => Number(gated.has(subjectName(change)));
  return table(
    [
      left("metric"),
      ...["paired", "baseline", "now"].map(right),
      deciding(right("change")),
      right("95% interval"),
      deciding(right("p (drop)")),
    ],
    changes.filter((change) => !budgets.has(subjectName(change))).sort((a, b) => isGated(b) - isGated(a)),
    (change) => [
      linked(subjectName(change), linkTo(change)),
      figure(change.paired, String),
      figure(change.before),
      figure(change.after),
      gapCell(change.delta, change.delta.high < 0 ? "bad" : change.delta.low > 0 ? "good" : undefined),
      range(change.delta),
      figure(change.pValue, pText),
    ],
    { label: "Change in each metric", limit: isBrief ? 5 : Infinity },
  );
}

function lossBlocks(baseline: BaselineResult, scored: string): Block[] {
  const tableOf = (key: "losses" | "caseLosses", label: string): Block[] =>
    table(
      [left("lost most"), deciding(left("metric")), right("baseline"), right("now"), deciding(right("change"))],
      baseline[key] ?? [],
      (loss) => [
        linked(loss.id, { ...linkTo(loss), tag: undefined, id: loss.id }),
        subjectName(loss),
        figure(loss.before),
        figure(loss.after),
        figure(loss.after - loss.before, signed),
      ],
      { label, limit: Infinity, total: totalOf(baseline, key) },
    );
  const explained = new Set(baseline.losses.flatMap(bothSides));
  return [
    ...tableOf("losses", `${scored} that lost most`),
    ...under(DETAIL, list([...explained].slice(0, EXPLAINED_LOSSES), String)),
    ...tableOf("caseLosses", "Cases that lost most"),
    ...lossTotals(baseline).map((text) => note(text)),
  ];
}

function bothSides({ id, evidence, why }: Loss): string[] {
  if (!evidence?.before || !evidence.after) return [];
  const { text = id, summary } = evidence.after;
  const name = text === id ? clip(id, 200) : `${clip(id, 200)} (${clip(text, 200)})`;
  return [`${name}: ${why ?? `was ${evidence.before.summary}; now ${summary}`}`];
}

function lossTotals({ gates }: BaselineResult): string[] {
  const totals = gates.filter(({ lost }) => lost?.count)
    .map((gate) => `In all, ${count(gate.lost!.count, "case")} got worse on ${subjectName(gate)}.`);
  return [...new Set(totals)];
}

function dropGateBlocks(baseline: BaselineResult): Block[] {
  const { gates } = baseline;
  const hasPower = gates.some(({ power }) => power);
  const hasChanged = gates.some(({ withChanged }) => withChanged);
  return [
    ...table(
      [
        left("drop gate"),
        left("rule"),
        deciding(right("change")),
        right("p (drop)"),
        ...hasChanged ? [right("with changed")] : [],
        deciding(left("status")),
        ...hasPower ? POWER_COLUMNS : [],
      ],
      gates,
      (gate) => [
        subjectName(gate),
        dropRule(gate),
        { text: dropChange(gate), value: gate.change },
        figure(gate.pValue, pText),
        ...hasChanged ? [figure(gate.withChanged?.change, signed)] : [],
        gate.error ? { text: "ERROR", tone: "bad" } : status(gate.passed),
        ...hasPower ? powerCells(gate.power) : [],
      ],
      { label: "Drop gates", limit: Infinity },
    ),
    ...gates.filter(({ passed, power }) => passed && power).map((gate) => note(powerNote(gate, baseline)!)),
  ];
}

function powerNote(gate: DropGateResult, { changes }: BaselineResult): string | undefined {
  const name = subjectName(gate);
  const paired = gate.paired ?? changes.find((change) => subjectName(change) === name)?.paired ?? 0;
  return gate.power && `${name}: ${powerSentence(gate.power, paired, ["pair", "pairs"])}`;
}

export function baselineTests(baseline: BaselineResult): TestCase[] {
  const gateTests = baseline.gates.map((gate): TestCase => {
    const test = { name: `${subjectName(gate)}: ${dropRule(gate)}`, output: powerNote(gate, baseline) };
    if (gate.passed) return test;
    const text = dropGateReasons(gate, baseline).map(sentenceOf).join("\n");
    return gate.error ? { ...test, error: text } : { ...test, failure: text };
  });
  const lines = [
    ...baseline.changes.map((change) =>
      `${subjectName(change)} ${signed(change.delta.mean)} (${range(change.delta)}, p ${pText(change.pValue)})`
    ),
    ...[...baseline.losses, ...baseline.caseLosses ?? []].map((loss) =>
      `${loss.id} lost in ${subjectName(loss)}: ${decimal(loss.before)} to ${decimal(loss.after)}`
    ),
    ...new Set(baseline.losses.flatMap(bothSides)),
    ...lossTotals(baseline),
    ...baseline.newlyFailing.map((one) => `${one.section} ${caseName(one)} newly fails`),
    ...baseline.unpaired.length > 0 ? [`${totalOf(baseline, "unpaired")} left out of the comparison`] : [],
    ...baseline.notCompared.map((text) => `Not compared: ${text}`),
  ];
  const error = problemsOf(baseline).join("\n") || undefined;
  return [...gateTests, { name: "changes", output: lines.join("\n"), error }];
}
