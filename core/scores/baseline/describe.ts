import {
  type Block,
  deciding,
  figure,
  gapCells,
  left,
  type Link,
  linked,
  note,
  right,
  table,
} from "../../base/blocks.ts";
import { totalOf } from "../../base/omitted.ts";
import type { TestCase } from "../../base/report.ts";
import { decimalBeside, pText, range, signed } from "../../base/text.ts";
import { sentenceOf } from "../../base/verdict.ts";
import { powerSentence } from "../power.ts";
import { caseName } from "../section.ts";
import { subjectName } from "./columns.ts";
import { changeOf, dropGateReasons, toleranceText } from "./reasons.ts";
import type { BaselineResult, DropGateResult, Subject } from "./result.ts";

const UNPAIRED_REASONS = {
  added: "not in the baseline",
  removed: "only in the baseline",
  changed: "it was edited",
  unscored: "a score is missing on one side",
  empty: "it had no results in the baseline",
} as const;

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
export function linkTo({ section, metric, tag, variant }: Subject): Link {
  return { section, metric, tag, variant };
}

/** `titleOf` gives the words for a section's key. */
export function baselineBlocks(baseline: BaselineResult, titleOf: (section: string) => string = String): Block[] {
  const { newlyFailing, losses, caseLosses = [], unpaired, gates } = baseline;
  const powerNotes = gates.filter(({ passed, power }) => passed && power).map((gate) => {
    const paired = gate.paired ?? changeOf(gate, baseline)?.paired ?? 0;
    return note(`${subjectName(gate)}: ${powerSentence(gate.power!, paired, ["pair", "pairs"])}`);
  });
  return [
    ...table(
      [left("newly failing"), left("in")],
      newlyFailing,
      (one) => [linked({ text: caseName(one), tone: "bad" }, one), titleOf(one.section)],
      { label: "Cases that newly fail", total: totalOf(baseline, "newlyFailing") },
    ),
    ...changeBlocks(baseline),
    ...table(
      [left("lost most"), deciding(left("metric")), right("baseline"), deciding(right("now")), left("why")],
      [...losses, ...caseLosses],
      (loss) => [
        linked(loss.id, { ...linkTo(loss), tag: undefined, id: loss.id }),
        subjectName(loss),
        figure(loss.before),
        figure(loss.after),
        [loss.evidence?.after?.text, loss.why ?? loss.evidence?.after?.summary].filter(Boolean).join(" "),
      ],
      { label: "Cases that lost most", total: totalOf(baseline, "losses") + totalOf(baseline, "caseLosses") },
    ),
    ...table(
      [left("left out"), left("in"), left("why")],
      unpaired,
      (one) => [
        one.reason === "removed" ? one.id : linked(one.id, one),
        titleOf(one.section),
        UNPAIRED_REASONS[one.reason],
      ],
      { label: "Left out of the comparison", total: totalOf(baseline, "unpaired") },
    ),
    ...baseline.notCompared.map((text) => note(`Not compared: ${text}`, "warning")),
    ...problemsOf(baseline).map((text) => note(`${text}.`, "bad")),
    ...powerNotes,
  ];
}

export function hasFault(baseline: BaselineResult): boolean {
  return baseline.gates.some(({ passed }) => !passed) || problemsOf(baseline).length > 0;
}

function problemsOf({ reasons = [] }: BaselineResult): string[] {
  return reasons.filter(({ kind }) => kind === "problem").map(({ text }) => text);
}

export function changeBlocks({ changes, gates }: BaselineResult, isBrief = false): Block[] {
  const budgets = new Set(gates.filter(({ isRise }) => isRise).map(subjectName));
  const scores = changes.filter((change) => !budgets.has(subjectName(change)));
  const gapCell = gapCells(scores.map(({ delta }) => delta));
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
    scores.sort((a, b) => isGated(b) - isGated(a)),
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

export function baselineTests(baseline: BaselineResult, output: string): TestCase[] {
  const gateTests = baseline.gates.map((gate): TestCase => {
    const test = { name: `${subjectName(gate)}: ${dropRule(gate)}` };
    if (gate.passed) return test;
    const text = dropGateReasons(gate, baseline).map(sentenceOf).join("\n");
    return gate.error ? { ...test, error: text } : { ...test, failure: text };
  });
  const error = problemsOf(baseline).join("\n") || undefined;
  return [...gateTests, { name: "changes", output, error }];
}
