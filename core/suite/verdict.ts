import { isPassing, reason, type Verdict, verdictOf } from "../base/verdict.ts";
import { allGateReasons } from "../scores/baseline/reasons.ts";
import type { DecidingGate } from "../scores/gates/settings.ts";
import { type Sections, sectionsIn } from "../sections/table.ts";
import { liveReasons } from "./live/describe.ts";
import type { Result } from "./result.ts";

type Evidence = Sections & Pick<Result, "gates" | "baseline" | "live"> & { passed?: boolean };

/** The gates that a section may leave its failed cases to. */
export function decidingGates({ gates, baseline }: Evidence): DecidingGate[] {
  if (!baseline?.gatesDecideCases) return gates;
  const uncompared = baseline.unpaired.filter(({ reason }) => reason === "added" || reason === "unscored");
  const dropGates = baseline.gates.map(({ section, metric, tag }) => {
    const ids = uncompared.filter((one) => one.section === section).map(({ id }) => id);
    return { metric, tag, uncompared: new Set(ids) };
  });
  return [...gates, ...dropGates];
}

export function suiteVerdict(result: Evidence): Verdict {
  const sections = sectionsIn(result);
  const measuring = (metric: string | undefined): string | undefined =>
    sections.find(({ section }) => metric !== undefined && section.gateMetric(metric))?.section.resultKey;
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
