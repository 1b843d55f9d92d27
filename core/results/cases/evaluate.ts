import { completenessOf } from "../runs/completeness.ts";
import { forbiddenIn } from "../runs/conduct.ts";
import type { Plan, Shard } from "../runs/plan.ts";
import type { KeptRow } from "../runs/row.ts";
import { summariseRow } from "../runs/row_summary.ts";
import { summariseProfile } from "../runs/summary.ts";
import { type CasesResult, tableOfRows } from "./result.ts";
/** `rows` are in plan order. With no `shard`, they answer for all shards. */
export function casesResultOf(plan: Plan, rows: KeptRow[], shard: Shard | null = null): CasesResult {
  const summaries = rows.map(summariseRow);
  const table = tableOfRows(plan, rows, summaries);
  const { tasks, problem } = completenessOf({ plan, shards: [], summaries }, shard);
  const { profile } = summariseProfile(plan, 0, summaries, table, shard);
  const failed = new Set(summaries.filter(({ failure }) => failure !== null).map(({ qid }) => qid)).size;
  return { ...profile, tasks, problem, forbidden: forbiddenIn(summaries), failed, plan, rows };
}
