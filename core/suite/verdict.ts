import { isPassing, reason, type Verdict, verdictOf } from "../base/verdict.ts";
import { type Sections, sectionsIn } from "../results/table.ts";
import { allGateReasons } from "../scores/baseline/reasons.ts";
import type { DecidingGate } from "../scores/gates/settings.ts";
import { liveReasons } from "./live/result.ts";
import type { Result } from "./result.ts";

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
  // A shard's drop gates wait for the merge, so it must not remark that there are none.
  const isWaiting = result.cases?.plan.drop_gates && !result.baseline;
  const ofGates = allGateReasons(result.gates, result.baseline).filter(({ kind }) => !isWaiting || kind !== "ungated");
  const verdict = verdictOf([
    ...result.live ? liveReasons(result.live) : [],
    ...ofGates.map((one) => ({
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
