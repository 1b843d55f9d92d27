import type { FollowUps } from "../../../scores/baseline/pairing.ts";
import { averaged, type ScoreTable } from "../../../scores/table.ts";
import { completenessOf } from "../completeness.ts";
import type { Plan } from "../plan.ts";
import type { Collected } from "../row_index.ts";
import { inPlanOrder } from "../row_summary.ts";
import { profileScores, type Read, rowMetric, type RowTable, valueOver } from "../scores.ts";
import { summariseTools } from "../tools.ts";
import type { Columns, ModelSnapshot, ProfileSnapshot, Snapshot } from "./snapshot.ts";
export const USAGE = {
  cost_usd: rowMetric("cost_usd").read,
  latency_s: (row) => row.latency_s,
  in_tokens: (row) => row.in_tokens,
  out_tokens: (row) => row.out_tokens,
} satisfies Record<string, Read>;

export function rowTables({ plan, summaries }: Pick<Collected, "plan" | "summaries">): RowTable[] {
  const byProfile = Map.groupBy(summaries.toSorted(inPlanOrder(plan)), ({ profile }) => profile);
  return plan.profiles.map((profile) => profileScores(plan, profile, byProfile.get(profile.name) ?? []));
}

export function takeSnapshot(collected: Collected, file: string): Snapshot {
  const { plan } = collected;
  const profiles = rowTables(collected).map((table) => snapshotOfProfile(plan, table));
  const wordings = Object.assign({}, ...collected.summaries.map(({ tool_wordings }) => tool_wordings).filter(Boolean));
  return { file, problem: completenessOf(collected, null).problem, plan, profiles, wordings };
}

/** What the rows keep of their fresh repeats, and of their marks on the baseline's version of their question. */
export function followUpsOf(tables: readonly RowTable[]): Required<FollowUps> {
  const from = (key: "as_baseline" | "asked_again"): ScoreTable[] =>
    tables.map((table) => ({
      ...table,
      column: (model, metric) => averaged(table.answers.get(model)!, (row) => row[key]?.[metric] ?? null),
    }));
  return { asBaseline: from("as_baseline"), askedAgain: from("asked_again") };
}

function snapshotOfProfile(plan: Plan, table: RowTable): ProfileSnapshot {
  const models = [...table.answers].map(([label, answers]): ModelSnapshot => {
    const own = answers.flat();
    const unguarded = table.unguardedAnswers!(label).map((answer) => answer ?? null);
    return {
      label,
      rows: own.length,
      unjudged: own.filter(({ score }) => score === null).length,
      metrics: table.metrics.flatMap(({ name }) => snapshotColumn(name, table.column(label, name))),
      usage: Object.entries(USAGE).flatMap(([name, read]) =>
        snapshotColumn(name, answers.map((repeats) => valueOver(repeats, { read })))
      ),
      unguarded: unguarded.some(Boolean) ? unguarded : undefined,
      tools: summariseTools(plan, [], own).filter(({ unknown }) => !unknown)
        .map(({ name, calls, errors }) => ({ name, calls, errors })),
    };
  });
  const rows = [...table.answers.values()].flat(2);
  const byId = new Map(rows.map((row) => [row.qid, row]));
  const questions = table.cases.map(({ id, digest, input, tags }) => {
    const { definition, expectation } = byId.get(id) ?? {};
    return { id, digest, input, tags: tags && [...tags], definition, expectation: expectation ?? undefined };
  });
  return { name: table.name, questions, has_votes: rows.some(({ hasVotes }) => hasVotes) || undefined, models };
}

function snapshotColumn(name: string, values: Iterable<number>): Columns {
  const stored = Array.from(values, (value) => Number.isNaN(value) ? null : value);
  return stored.some((value) => value !== null) ? [{ name, values: stored }] : [];
}
