// What the judge gave compares only when one judge gave it by one rubric, to nearly every row on both sides.

import { isJudgedCheck } from "../../../cases/checks/judged.ts";
import type { BaselineReason } from "../../../scores/baseline/result.ts";
import { type DropGate, gateName } from "../../../scores/gates/settings.ts";
import { type RowMetric, rowMetric, tooManyUnjudged } from "../scores.ts";
import { modelIn, plannedIn, profileIn, type Snapshot } from "./snapshot.ts";

/** Whether the judge had a part in a metric of one of the baseline's profiles. */
export function restsOnJudge(metric: Partial<RowMetric>, baseline: Snapshot, profile: string): boolean {
  return Boolean(
    metric.isJudged ||
      ((metric.isPassRate || isJudgedCheck(metric.name ?? "")) &&
        profileIn(baseline, profile)?.has_votes),
  );
}

export function hasOtherRubric(baseline: Snapshot, now: Snapshot, profile: string): boolean {
  const stored = profileIn(baseline, profile);
  if (!stored || plannedIn(baseline, profile).rubric_digest === plannedIn(now, profile).rubric_digest) return false;
  const hasScores = (side: Snapshot): boolean =>
    side.plan.judge !== null && plannedIn(side, profile).dimensions.length > 0;
  return stored.has_votes || hasScores(baseline) || hasScores(now);
}

/** Why a drop gate cannot be applied, for each profile where it cannot. */
export function judgingProblems(gate: DropGate, baseline: Snapshot, now: Snapshot): BaselineReason[] {
  return now.profiles.filter(({ name }) => profileIn(baseline, name)).flatMap(({ name }): BaselineReason[] => {
    const sides = [baseline, now].map((side) => plannedIn(side, name));
    const metric = rowMetric(gate.metric, sides.flatMap(({ dimensions }) => dimensions));
    if (!sides.some(metric.appliesTo) || !restsOnJudge(metric, baseline, name)) return [];
    const unjudged = metric.isJudged ? unjudgedIn(baseline, now, name) : undefined;
    const why = hasOtherRubric(baseline, now, name) ? otherRubric(baseline, now) : unjudged;
    if (why === undefined) return [];
    const text = `${baseline.file}: cannot apply the drop gate on ${gateName(gate)} to ${name}: ${why}`;
    return [{ kind: "problem", text, section: name, metric: gate.metric }];
  });
}

function otherRubric({ plan: { judge }, file }: Snapshot, now: Snapshot): string {
  const what = judge === now.plan.judge
    ? "the rubric or the judge's settings changed"
    : `the judge was ${judge ?? "none"} and is now ${now.plan.judge}`;
  return `${what}. Score the baseline alike with sweep --rejudge ${file}, or store a new baseline`;
}

function unjudgedIn(baseline: Snapshot, now: Snapshot, name: string): string | undefined {
  for (const today of profileIn(now, name)!.models) {
    const stored = modelIn(profileIn(baseline, name), today.label);
    const inBaseline = stored && tooManyUnjudged(stored.unjudged, stored.rows);
    if (inBaseline) return `for ${today.label} in the baseline, ${inBaseline}`;
    const inToday = tooManyUnjudged(today.unjudged, today.rows);
    if (inToday) return `for ${today.label}, ${inToday}`;
  }
}
