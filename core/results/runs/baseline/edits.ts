// Today's answers, scored on the baseline's version of the questions that were edited.
import { compileCase } from "../../../cases/case.ts";
import { mapGuarded } from "../../../matching/guard.ts";
import { isMeasure, parseMeasure } from "../../../ranking/measure.ts";
import { regraded, settle } from "../../../scorers/grade.ts";
import { editsIn, type Pairing } from "../../../scores/baseline/pairing.ts";
import type { Trial } from "../../../trials/trial.ts";
import type { PlannedProfile } from "../plan.ts";
import { type KeptRow, taskKey } from "../row.ts";
import { type RowSummary, summariseRow } from "../row_summary.ts";
import { type RowTable, scorersOf, valuesOver } from "../scores.ts";
import { pairingsWith } from "./compare.ts";
import { plannedIn, profileIn, type ProfileSnapshot, type Snapshot } from "./snapshot.ts";

/** A question as the baseline had it, with the profile that it was in. */
export type Version = ProfileSnapshot["questions"][number] & { profile: PlannedProfile };

/** By today's id. It leaves out those that the baseline did not store, and those that are now asked differently. */
export function earlierVersions(baseline: Snapshot, pairing: Pairing): Map<string, Version> {
  const { name } = pairing.after;
  const profile = plannedIn(baseline, name);
  const questions = new Map(profileIn(baseline, name)!.questions.map((one) => [one.id, one]));
  const versions = editsIn(pairing).entries().map(([id, was]) => [id, { ...questions.get(was)!, profile }] as const);
  return new Map(versions.filter(([, { definition }]) => definition));
}

/** Takes a row that was graded on that version, and leaves only the scores that the baseline would have given it. */
export function summaryAs(was: Version, row: KeptRow): RowSummary {
  const scorers = scorersOf(was.profile);
  const { passed } = settle({
    ...row,
    checks: row.checks.filter((one) => !one.by_scorer || scorers.includes(one.type)),
  });
  // The judge's scores were given by today's expectation.
  const scores = (was.expectation ?? null) === row.expectation ? row.scores : {};
  return summariseRow({ ...row, passed: passed!, scores, definition: was.definition });
}

/** What is kept of such a row. Fresh repeats on another version no longer count. */
export function marksOn(was: Version, row: KeptRow): Partial<Trial> {
  const as_baseline = valuesOver([summaryAs(was, row)], was.profile);
  const asked_again = row.baseline_digest === was.digest ? row.asked_again : undefined;
  return { as_baseline, baseline_digest: was.digest, asked_again };
}

export const NO_MARKS = { as_baseline: undefined, baseline_digest: undefined, asked_again: undefined };

/** Whether the row has marks on another version than this one, which is absent for a question that is not edited. */
export function isStale({ as_baseline, baseline_digest }: RowSummary, was: Version | undefined): boolean {
  return as_baseline !== undefined && (!was || baseline_digest !== was.digest);
}

/** Fits the tables to a baseline that their run may not have had. No target or judge can be asked here. */
export async function rescoreRows(
  baseline: Snapshot,
  tables: readonly RowTable[],
  read: () => AsyncIterable<KeptRow> | Iterable<KeptRow>,
): Promise<void> {
  const lacking = new Map<string, [Version, RowSummary]>();
  for (const pairing of pairingsWith(baseline, tables)) {
    const versions = earlierVersions(baseline, pairing);
    for (const summary of (pairing.after as RowTable).rows) {
      const was = versions.get(summary.qid);
      if (isStale(summary, was)) Object.assign(summary, NO_MARKS);
      if (was && !summary.as_baseline) lacking.set(taskKey(summary), [was, summary]);
    }
  }
  for await (const row of lacking.size > 0 ? read() : []) {
    const [was, summary] = lacking.get(taskKey(row)) ?? [];
    if (!was || row.status === "infra_error") continue;
    const asked = await compileCase({ id: row.qid, input: row.question }, was.definition!);
    const measures = was.profile.metrics?.filter(isMeasure).map(parseMeasure) ?? [];
    const scorers = row.checks.filter(({ by_scorer }) => by_scorer).map(({ type }) => type);
    const [trial] = mapGuarded([row], () => regraded(asked, row, row.definition, { measures, scorers }));
    if (trial) Object.assign(summary!, marksOn(was, { ...row, ...trial }));
  }
}
