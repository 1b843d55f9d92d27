import { completenessOf } from "../completeness.ts";
import type { Plan, PlannedProfile } from "../plan.ts";
import type { Collected } from "../row_index.ts";
import { inPlanOrder, type RowSummary } from "../row_summary.ts";
import { answersOf, metricsOf, profileScores, type Read, valueOver } from "../scores.ts";
import { summariseTools } from "../tools.ts";
import type { Columns, ModelSnapshot, ProfileSnapshot, Snapshot } from "./snapshot.ts";

/** What answering costs. A replayed reply is free, which says nothing about the change. */
export const USAGE = {
  cost_usd: (row) => row.n_replayed > 0 ? null : row.cost_usd,
  latency_s: (row) => row.latency_s,
  in_tokens: (row) => row.in_tokens,
  out_tokens: (row) => row.out_tokens,
} satisfies Record<string, Read>;

export function takeSnapshot(collected: Collected, file: string): Snapshot {
  const { plan, summaries } = collected;
  const byProfile = Map.groupBy(summaries.toSorted(inPlanOrder(plan)), ({ profile }) => profile);
  return {
    file,
    problem: completenessOf(collected, null).problem,
    plan,
    profiles: plan.profiles.map((profile) => snapshotOfProfile(plan, profile, byProfile.get(profile.name) ?? [])),
  };
}

function snapshotOfProfile(plan: Plan, profile: PlannedProfile, rows: readonly RowSummary[]): ProfileSnapshot {
  const table = profileScores(plan, profile, rows);
  const models = [...answersOf(plan, rows)].map(([label, answers]): ModelSnapshot => {
    const own = answers.flat();
    return {
      label,
      rows: own.length,
      unjudged: own.filter(({ score }) => score === null).length,
      metrics: metricsOf(profile).flatMap(({ name }) => columnOf(name, table.column(label, name))),
      usage: Object.entries(USAGE).flatMap(([name, read]) =>
        columnOf(name, answers.map((repeats) => valueOver(repeats, { read })))
      ),
      tools: summariseTools(plan, [], own).filter(({ unknown }) => !unknown)
        .map(({ name, calls, errors }) => ({ name, calls, errors })),
    };
  });
  const questions = table.cases.map(({ id, digest, tags }) => ({ id, digest, tags: tags && [...tags] }));
  return { name: profile.name, questions, has_votes: rows.some(({ hasVotes }) => hasVotes) || undefined, models };
}

function columnOf(name: string, values: Iterable<number>): Columns {
  const stored = Array.from(values, (value) => Number.isNaN(value) ? null : value);
  return stored.some((value) => value !== null) ? [{ name, values: stored }] : [];
}
