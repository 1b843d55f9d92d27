import { totalOf } from "../../base/omitted.ts";
import { amountText, count, decimal, percent, pText } from "../../base/text.ts";
import { type Reason, reason } from "../../base/verdict.ts";
import type { GateResult } from "../gates/apply.ts";
import { gateReasons, worstFirst } from "../gates/describe.ts";
import { gateName } from "../gates/settings.ts";
import { subjectName } from "./columns.ts";
import { isDrop } from "./drop_gate.ts";
import type { BaselineResult, Change, DropGateResult } from "./result.ts";

/** The reasons of all gates, fixed and against the baseline. */
export function allGateReasons(gates: readonly GateResult[], baseline: BaselineResult | undefined): Reason[] {
  const dropGates = baseline?.gates ?? [];
  const met = dropGates.filter(({ passed }) => passed);
  const idle = met.filter((gate) => !gate.isRise && changeOf(gate, baseline!)?.before === 0);
  const reasons = gateReasons(gates, met.length - idle.length);
  for (const gate of idle) {
    reasons.push(reason("caveat", `${subjectName(gate)} is 0 in the baseline, so it cannot drop`));
  }
  // Edits need no accepting while the change fails on other cases.
  const hasFailed = dropGates.some(({ passed, error }) => !passed && !error);
  const lossOf = ({ isRise, change }: DropGateResult): number => isRise ? change : -change;
  const shown = worstFirst(dropGates.filter(({ edits }) => !(edits && hasFailed)), lossOf);
  reasons.push(...shown.flatMap((gate) => dropGateReasons(gate, baseline!)), ...baseline?.reasons ?? []);
  const isFirstRun = baseline?.changes.length === 0 && !baseline.reasons?.length;
  if (isFirstRun) return [...reasons, reason("remark", "drop gates skipped, having no baseline")];
  if (gates.length + dropGates.length === 0) reasons.push(reason("ungated", "no gate is set"));
  if (baseline) reasons.push(...leftOut(baseline));
  return reasons;
}

/** None for a gate that passed. One that could not be decided may have failed as well. */
export function dropGateReasons(gate: DropGateResult, baseline: BaselineResult): Reason[] {
  if (gate.passed) return [];
  const { section, metric, variant, error, emptied, broken, lost, change, tolerance, pValue } = gate;
  const name = subjectName(gate);
  const reasons: Reason[] = [];
  const whose = name.slice(gateName(gate).length).replace(/^ (of )?/, "");
  const add = (kind: Reason["kind"], text: string, cases?: { ids: string[]; count: number }, figure?: string): void => {
    const also = whose && figure ? { also: `${whose} (${figure})`, tag: gate.tag } : {};
    reasons.push(reason(kind, text, { section, metric, variant, cases: cases?.ids, total: cases?.count, ...also }));
  };
  if (error) add("problem", `cannot decide the drop gate on ${name}: ${error}`);
  if (emptied) {
    const which = count(emptied.count, "case that had results has", "cases that had results have");
    add("failure", `${name}: ${which} none`, emptied);
  }
  const hasMoved = gate.isRise || isDrop(gate);
  if (broken) {
    const mended = broken.mended ? ` and ${broken.mended} mended` : "";
    add("failure", `${name}: ${count(broken.count, "case")} broke${mended}`, broken, `${broken.count} broke`);
  } else if (hasMoved && !error) {
    const before = gate.before ?? changeOf(gate, baseline)?.before ?? NaN;
    const shown = gate.isRise ? amountText : decimal;
    const values = `${shown(before)} to ${shown(before + change)}`;
    const limit = tolerance === undefined
      ? `which is significant (p ${pText(pValue)})`
      : `by more than ${toleranceText(gate)}`;
    add("failure", `${name} ${gate.isRise ? "rose" : "fell"} from ${values}, ${limit}`, lost, values);
  } else if (reasons.length === 0) {
    const where = gate.withChanged ? ", on both the old and the new version of edited cases" : "";
    add("failure", `${name} fell${where}`, lost);
  }
  return reasons;
}

export function toleranceText({ tolerance = 0, isShare }: DropGateResult): string {
  return isShare ? percent(tolerance) : String(tolerance);
}

export function changeOf(gate: DropGateResult, { changes }: BaselineResult): Change | undefined {
  return changes.find((change) => subjectName(change) === subjectName(gate));
}

/** An edited case is still compared, on the baseline's version of it. */
function leftOut(baseline: BaselineResult): Reason[] {
  const { changed = [], ...others } = Object.groupBy(baseline.unpaired, (one) => one.reason);
  const total = totalOf(baseline, "unpaired") - changed.length;
  const kinds = Object.entries(others)
    .map(([kind, members]) => `${members.length} ${kind === "empty" ? "with no results in the baseline" : kind}`);
  const which = baseline.omitted?.unpaired ? "" : ` (${kinds.join(", ")})`;
  return [
    ...changed.length > 0 ? [`${count(changed.length, "case")} changed since the baseline`] : [],
    ...total > 0 ? [`${count(total, "case")} left out of the baseline comparison${which}`] : [],
  ].map((text) => reason("caveat", text));
}
