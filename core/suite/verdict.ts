import { isPassing, reason, type Verdict, verdictOf } from "../base/verdict.ts";
import { type Sections, sectionsIn, tablesOf } from "../results/table.ts";
import { allGateReasons } from "../scores/baseline/reasons.ts";
import type { BaselineResult } from "../scores/baseline/result.ts";
import {
  applyGate,
  forEachTag,
  type GateResult,
  requireOneSpelling,
  tablesFor,
  tagsIn,
} from "../scores/gates/apply.ts";
import type { DecidingGate, Gate } from "../scores/gates/settings.ts";
import { slicesOf } from "../scores/slices.ts";
import type { ScoreTable } from "../scores/table.ts";
import { liveReasons, type LiveResult } from "./live/result.ts";
import { FORMAT_VERSION, type Result } from "./result.ts";

type Evidence = Sections & Pick<Result, "gates" | "baseline" | "live"> & { passed?: boolean };

function decidingGates({ gates, baseline }: Evidence): DecidingGate[] {
  const dropGates = baseline?.gatesDecideCases ? baseline.gates : [];
  return [
    ...gates,
    ...dropGates.map(({ metric, tag, tolerance }) => ({ metric, tag, hasTolerance: tolerance !== undefined })),
  ];
}

export function suiteVerdict(result: Evidence): Verdict {
  const sections = sectionsIn(result);
  const measuring = (metric: string | undefined): string | undefined =>
    metric &&
    (sections.findLast(({ section }) => section.gateMetric(metric))?.section.resultKey ?? (result.cases && "cases"));
  const verdict = verdictOf([
    ...result.live ? liveReasons(result.live) : [],
    ...allGateReasons(result.gates, result.baseline).map((one) => ({
      ...one,
      section: one.section ?? measuring(one.metric),
    })),
    ...sections.flatMap(({ section, part }) =>
      section.reasons(part, decidingGates(result)).map((one) => ({ ...one, section: section.resultKey }))
    ),
  ]);
  // No later rule may turn a stored failure into a pass.
  const isOverruled = result.passed === false && isPassing(verdict.status);
  return isOverruled ? verdictOf([reason("failure", "the result is stored as failed")]) : verdict;
}

/** Applies the gates to scored sections, slices them, and gives the verdict. */
export function conclude(
  name: string,
  sections: Sections,
  given: readonly Gate[],
  baseline?: BaselineResult,
  live?: LiveResult,
): Result {
  const tables = tablesOf(sections);
  const gates = forEachTag(given, tables);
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
