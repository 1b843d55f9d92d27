// Apart from the section, which every command loads at its start.
import { type Snapshot, takeSnapshot } from "../runs/baseline/snapshot.ts";
import { completenessOf } from "../runs/completeness.ts";
import { forbiddenIn } from "../runs/conduct.ts";
import type { Plan, Shard } from "../runs/plan.ts";
import type { KeptRow } from "../runs/row.ts";
import { summariseProfile } from "../runs/summary.ts";
import { type CasesResult, tableOfRows } from "./result.ts";

/** `rows` are in plan order. With no `shard`, they answer for all shards. */
export function casesResultOf(plan: Plan, rows: KeptRow[], shard: Shard | null = null): CasesResult {
  const table = tableOfRows(plan, rows);
  const { tasks, problem } = completenessOf({ plan, shards: [], summaries: table.rows }, shard);
  const { profile } = summariseProfile(table, shard);
  const failed = new Set(profile.failures.filter((one) => one.failed > 0).map(({ qid }) => qid)).size;
  return { ...profile, tasks, problem, forbidden: forbiddenIn(table.rows), failed, plan, rows };
}

export function snapshotOf({ plan, rows }: CasesResult): Snapshot {
  return takeSnapshot(plan, [tableOfRows(plan, rows)]);
}
