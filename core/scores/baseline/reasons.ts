import { totalOf } from "../../base/omitted.ts";
import { amountText, count, decimal, percent, pText, someOf } from "../../base/text.ts";
import { type Reason, reason } from "../../base/verdict.ts";
import { type GateResult, NAMED_CASES } from "../gates/apply.ts";
import { gateReasons } from "../gates/describe.ts";
import { subjectName } from "./columns.ts";
import { isDrop } from "./drop_gate.ts";
import type { BaselineResult, DropGateResult } from "./result.ts";

/** The reasons of all gates, fixed and against the baseline. `named` are the cases that the verdict names elsewhere. */
export function allGateReasons(
  gates: readonly GateResult[],
  baseline: BaselineResult | undefined,
  named: readonly string[] = [],
): Reason[] {
  const dropGates = baseline?.gates ?? [];
  const met = dropGates.filter(({ passed }) => passed);
  const idle = met.filter((gate) => startsAtZero(gate, baseline!));
  const reasons = gateReasons(gates, met.length - idle.length);
  for (const gate of idle) {
    reasons.push(reason("caveat", `${subjectName(gate)} is 0 in the baseline, so it cannot drop`));
  }
  // Edits need no accepting while the change fails on other cases.
  const hasFailed = dropGates.some(({ passed, error }) => !passed && !error);
  const shown = dropGates.filter(({ edits }) => !(edits && hasFailed));
  reasons.push(...shown.flatMap((gate) => dropGateReasons(gate, named)), ...baseline?.reasons ?? []);
  const isFirstRun = baseline?.changes.length === 0 && !baseline.reasons?.length;
  if (isFirstRun) return [...reasons, reason("remark", "drop gates skipped, having no baseline")];
  if (gates.length + dropGates.length === 0) reasons.push(reason("remark", "no gate is set"));
  if (baseline && baseline.changes.length + totalOf(baseline, "unpaired") > 0) reasons.push(leftOut(baseline));
  return reasons;
}

/** None for a gate that passed. One that could not be decided may have failed as well. */
export function dropGateReasons(gate: DropGateResult, named: readonly string[] = []): Reason[] {
  if (gate.passed) return [];
  const { section, metric, error, emptied, broken, before = 0, change, tolerance, pValue } = gate;
  const name = subjectName(gate);
  const evidence = { section, metric, cases: gate.lost?.ids };
  const reasons: Reason[] = [];
  if (error) reasons.push(reason("problem", `cannot decide the drop gate on ${name}: ${error}`, evidence));
  if (emptied) {
    const text = `${name}: ${count(emptied.count, "query that had results has", "queries that had results have")} ` +
      `none (${someOf(emptied.ids, emptied.count, NAMED_CASES)})`;
    reasons.push(reason("failure", text, { ...evidence, cases: emptied.ids }));
  }
  if (broken) {
    const text = `${name}: ${count(broken.count, "case")} broke and ${broken.mended} ${
      broken.mended === 1 ? "was" : "were"
    } mended`;
    reasons.push(
      reason("failure", `${text} (${someOf(broken.ids, broken.count, NAMED_CASES)})`, {
        ...evidence,
        cases: broken.ids,
      }),
    );
  } else if (gate.isRise && !error) {
    const limit = tolerance === undefined
      ? `which is significant (p ${pText(pValue)})`
      : `more than ${toleranceText(gate)}`;
    reasons.push(
      reason(
        "failure",
        `${name} rose from ${amountText(before)} to ${amountText(before + change)}, ${limit}`,
        evidence,
      ),
    );
  } else if (!error && (isDrop(gate) || reasons.length === 0)) {
    const why = tolerance === undefined ? `which is significant (p ${pText(pValue)})` : `more than ${tolerance}`;
    const fallen = gate.lost?.ids.slice(0, NAMED_CASES) ?? [];
    const most = fallen.every((id) => named.includes(id)) ? "" : ` (fell most: ${someOf(fallen)})`;
    reasons.push(reason("failure", `${name} dropped ${decimal(-change)} from the baseline, ${why}${most}`, evidence));
  }
  return reasons;
}

export function toleranceText({ tolerance = 0, isShare }: DropGateResult): string {
  return isShare ? percent(tolerance) : String(tolerance);
}

function startsAtZero(gate: DropGateResult, { changes }: BaselineResult): boolean {
  return !gate.isRise && changes.find((change) => subjectName(change) === subjectName(gate))?.before === 0;
}

function leftOut(baseline: BaselineResult): Reason {
  const { unpaired } = baseline;
  const total = totalOf(baseline, "unpaired");
  const text = `${count(total, "case")} left out of the baseline comparison`;
  if (total === 0 || total > unpaired.length) return reason("caveat", text);
  const kinds = [...Map.groupBy(unpaired, (one) => one.reason)]
    .map(([kind, members]) => `${members.length} ${kind === "empty" ? "with no results in the baseline" : kind}`);
  const sections = new Set(unpaired.map(({ section }) => section));
  const present = unpaired.filter((one) => one.reason !== "removed").map(({ id }) => id);
  const evidence = sections.size === 1 ? { section: unpaired[0].section, cases: present } : {};
  return reason("caveat", `${text} (${kinds.join(", ")})`, evidence);
}
