// What rows say beyond their scores: forbidden calls, and state that tasks may have shared.

import { count, someOf } from "../../base/text.ts";
import { type Reason, reason } from "../../base/verdict.ts";
import type { Plan, Shard } from "./plan.ts";
import type { RowSummary } from "./row_summary.ts";

/** Listed as if it were a tool when tasks were offered different tools. */
const TOOL_LIST = "tools/list";

export interface Forbidden {
  /** Rows whose question has a `forbid`. */
  checked: number;
  /** For each profile and model that made a forbidden call. */
  calls: { profile: string; model: string; tools: string[]; questions: string[] }[];
}

/** `undefined` when no row records a `forbid`. Rows from before such a call failed the sweep do not. */
export function forbiddenIn(rows: readonly RowSummary[]): Forbidden | undefined {
  const checked = rows.filter((row) => row.forbidden_calls !== undefined);
  if (checked.length === 0) return undefined;
  const guilty = checked.filter((row) => row.forbidden_calls!.length > 0);
  const groups = Map.groupBy(guilty, ({ profile, model }) => JSON.stringify([profile, model]));
  const calls = [...groups.values()].map((members) => ({
    profile: members[0].profile,
    model: members[0].model,
    tools: [...new Set(members.flatMap((row) => row.forbidden_calls!))],
    questions: [...new Set(members.map(({ qid }) => qid))],
  }));
  return { checked: checked.length, calls };
}

export function forbiddenReasons(forbidden: Forbidden | undefined): Reason[] {
  if (!forbidden) return [];
  if (forbidden.calls.length === 0) return [reason("success", "no forbidden tool was called")];
  return forbidden.calls.map(({ profile, model, tools, questions }) => {
    const text = `${model} on ${profile} called the forbidden ${someOf(tools)} in ${count(questions.length, "case")}`;
    return reason("failure", text, { section: profile, variant: model, cases: questions });
  });
}

export function shardReasons(shard: Shard | null, isCompared: boolean): Reason[] {
  if (!shard || shard.count === 1) return [];
  const waiting = isCompared ? ", and is held to the baseline once evalsmith report merges it" : "";
  return [reason("caveat", `this is shard ${shard.index} of ${shard.count} only${waiting}`)];
}

/** The tools with no read or write annotation that gave different results for the same arguments. */
export function varyingTools({ isolate }: Plan, rows: readonly RowSummary[]): string[] {
  if (isolate !== undefined) return [];
  const varying = new Set<string>();
  const firstResults = new Map<string, string>();
  for (const row of rows) {
    if (row.found_other_tools) varying.add(TOOL_LIST);
    for (const { tool, args, result } of row.call_digests ?? []) {
      const key = args + tool;
      if (!firstResults.has(key)) firstResults.set(key, result);
      if (firstResults.get(key) !== result) varying.add(tool);
    }
  }
  return [...varying];
}

/** Those of `varying` that could have swayed these rows. */
export function varyingIn(rows: readonly RowSummary[], varying: readonly string[]): string[] {
  const met = (row: RowSummary, name: string): boolean =>
    name === TOOL_LIST ? row.found_other_tools === true : row.call_digests?.some(({ tool }) => tool === name) ?? false;
  return varying.filter((name) => rows.some((row) => met(row, name)));
}

export function sharedStateText(tools: readonly string[]): string {
  return `${someOf(tools)} gave different results for the same arguments, so tasks may have changed what later ones ` +
    "saw. Set mcp.isolate to task, or to none if that does not matter";
}
