import { InputError } from "../base/error.ts";
import { isPassing } from "../base/verdict.ts";
import { type Sections, tablesOf } from "../results/table.ts";
import type { BaselineResult } from "../scores/baseline/result.ts";
import {
  applyGate,
  forEachTag,
  type GateResult,
  requireOneSpelling,
  tablesFor,
  tagsIn,
} from "../scores/gates/apply.ts";
import { type DropGate, type Gate, gateName } from "../scores/gates/settings.ts";
import { slicesOf } from "../scores/slices.ts";
import type { ScoreTable } from "../scores/table.ts";
import type { LiveResult } from "./live/result.ts";
import { FORMAT_VERSION, type Result } from "./result.ts";
import { suiteVerdict } from "./verdict.ts";

/** Applies the gates to scored sections, slices them, and gives the verdict. */
export function conclude(
  name: string,
  sections: Sections,
  given: readonly Gate[],
  baseline?: BaselineResult,
  live?: LiveResult,
): Result {
  const tables = tablesOf(sections);
  // A shard, or a run that stopped early, may have reached no case of a tag.
  const isPart = sections.cases?.problem || (sections.cases?.plan.shard?.count ?? 1) > 1;
  const isReached = ({ tag }: Gate): boolean => !isPart || tag === undefined || tagsIn(tables).includes(tag);
  const gates = forEachTag(given, tables).filter(isReached);
  const allGates = [...gates, ...baseline?.gates ?? []];
  for (const gate of allGates) requireOneSpelling(gate, tagsIn(tablesFor(gate, tables)));
  const evidence = {
    ...sections,
    ...live && { live },
    baseline,
    gates: gates.flatMap((gate) => tablesFor(gate, tables).flatMap((table) => resultsOf(gate, table))),
    slices: tables.flatMap((table) => slicesOf(table, allGates)),
  };
  const { status } = suiteVerdict(evidence);
  return { formatVersion: FORMAT_VERSION, passed: isPassing(status), status, name, ...evidence };
}

function resultsOf(gate: Gate, table: ScoreTable): GateResult[] {
  return table.variants.map((variant) => ({
    ...table.variants.length > 1 && { profile: table.name, model: variant },
    ...applyGate(gate, table, variant),
  }));
}

export function needsStoredResult(gates: readonly DropGate[]): InputError {
  return new InputError(
    `the drop gate on ${[...new Set(gates.map(gateName))].join(", ")} needs a stored result. ` +
      "Give --baseline RESULT.json (over MCP, baseline), or --baseline none for a first run.",
  );
}
