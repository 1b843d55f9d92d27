import { isPassing, reason, type Verdict, verdictOf } from "../base/verdict.ts";
import { allGateReasons } from "../scores/baseline/describe.ts";
import type { GateTarget } from "../scores/gates/settings.ts";
import { type Sections, sectionsIn } from "../sections/table.ts";
import type { Result } from "./result.ts";

type Evidence = Sections & Pick<Result, "gates" | "baseline"> & { passed?: boolean };

/** The gates that a section may leave its failed cases to. */
export function decidingGates({ gates }: Evidence): GateTarget[] {
  return gates;
}

export function suiteVerdict(result: Evidence): Verdict {
  const sections = sectionsIn(result);
  const measuring = (metric: string | undefined): string | undefined =>
    sections.find(({ section }) => metric !== undefined && section.gateMetric(metric))?.section.resultKey;
  const verdict = verdictOf([
    ...allGateReasons(result.gates, result.baseline).map((one) => ({ ...one, section: measuring(one.metric) })),
    ...sections.flatMap(({ section, part }) =>
      section.reasons(part, decidingGates(result)).map((one) => ({ ...one, section: section.resultKey }))
    ),
  ]);
  // No later rule may turn a stored failure into a pass.
  const isOverruled = result.passed === false && isPassing(verdict.status);
  return isOverruled ? verdictOf([reason("failure", "the result is stored as failed")]) : verdict;
}
