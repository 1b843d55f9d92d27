import { count, someOf } from "../../base/text.ts";
import { isPassing, reason, type Status, type Verdict, verdictOf, verdictSentence } from "../../base/verdict.ts";
import { allGateReasons } from "../../scores/baseline/describe.ts";
import { gateReasons } from "../../scores/gates/describe.ts";
import { gateName } from "../../scores/gates/settings.ts";
import { type Slice, slicesOf } from "../../scores/slices.ts";
import type { ScoreTable } from "../../scores/table.ts";
import { NOISE } from "../../stats/basics.ts";
import { type Forbidden, forbiddenIn, forbiddenReasons, sharedStateText, varyingIn, varyingTools } from "./conduct.ts";
import { applySweepGates, type SweepGate } from "./gates.ts";
import { type Leaderboard, leaderboardOf, withoutWinner } from "./leaderboard.ts";
import { type ModelSummary, summariseModel } from "./model_summary.ts";
import { type Plan, questionsIn, type Shard } from "./plan.ts";
import { isFinished } from "./row.ts";
import type { Collected } from "./row_index.ts";
import { inPlanOrder, type RowSummary } from "./row_summary.ts";
import { profileScores } from "./scores.ts";
import { warningsAbout } from "./warnings.ts";

/** Fewer calls can all fail through the models' own mistakes. */
const TELLING_CALLS = 10;
const SHOWN_REASONS = 5;

/** What `scores_*.json` holds and `--format json` prints. Users store it. */
export interface Summary {
  formatVersion: 1;
  kind: "sweep";
  /** Complete, with every gate met and no forbidden call. */
  passed: boolean;
  status: Status;
  complete: boolean;
  /** The verdict's reason, in a sentence. */
  reason: string;
  /** Why the sweep is incomplete, or it or a gate cannot be evaluated. Any makes the exit code 2. */
  problems: string[];
  /** Set in a shard's own results. Everything else here is then about that shard alone. */
  shard: Shard | null;
  judge: string | null;
  repeats: number;
  tasks: { planned: number; finished: number; missing: number; infra_errors: number; awaiting_judge: number };
  /** With the judge and failed attempts. `total_usd` is null when any part is unknown. */
  spend: { total_usd: number | null; known_usd: number };
  profiles: ProfileSummary[];
  gates: SweepGate[];
  slices: Slice[];
  /** Present when a `forbid` was checked. */
  forbidden?: Forbidden;
  /** Present when the MCP server was restarted. */
  server_restarts?: number;
  /** Present when tools that declare nothing gave different results for the same arguments. */
  varying_tools?: string[];
}

export interface ProfileSummary {
  name: string;
  questions: number;
  dimensions: string[];
  /** What ranks the models. Null when nothing was judged or checked. */
  metric: Leaderboard["metric"] | null;
  /** Best first. */
  models: ModelSummary[];
  /** Null unless two or more models have a score. */
  verdict: Leaderboard | null;
  warnings: string[];
}

/** What a sweep that has just run knows beyond its rows. Without it, the rows answer for all shards. */
export interface OwnRun {
  /** Why it was stopped, if it was. */
  stopped: string | undefined;
}

export function summarise({ plan, shards, summaries }: Collected, ownRun?: OwnRun): Summary {
  const rows = summaries.toSorted(inPlanOrder(plan));
  const shard = ownRun && plan.shard && plan.shard.count > 1 ? plan.shard : null;
  const byProfile = Map.groupBy(rows, ({ profile }) => profile);
  const profiles: ProfileSummary[] = [];
  const gates: SweepGate[] = [];
  const slices: Slice[][] = [];
  const varying = rows.length > 1 ? varyingTools(plan, rows) : [];
  plan.profiles.forEach((planned, index) => {
    const questions = questionsIn(plan.profiles, index, shard).length;
    if (questions === 0) return;
    const members = byProfile.get(planned.name) ?? [];
    // A shard may hold none of the profile's checked questions.
    const checked = planned.checked && (!shard || members.some(({ passed }) => passed !== null));
    const table = profileScores(plan, planned, members);
    const profile = profileSummary(
      plan,
      table,
      { name: planned.name, questions, dimensions: planned.dimensions },
      members,
    );
    const labels = profile.models.map(({ model }) => model);
    const applied = applySweepGates(plan.gates, { ...planned, checked }, table, members, labels);
    const leaderboard = leaderboardOf(table, profile.models, applied, plan.margin);
    const swaying = varyingIn(members, varying);
    const verdict = leaderboard && swaying.length > 0 ? withoutWinner(leaderboard, swaying) : leaderboard;
    profiles.push({ ...profile, verdict });
    gates.push(...applied);
    slices.push(slicesOf(table, plan.gates));
  });

  const planned = profiles.reduce((sum, { questions }) => sum + questions, 0) * plan.models.length * plan.repeats;
  const tasks = {
    planned,
    finished: rows.filter(isFinished).length,
    missing: planned - rows.length,
    infra_errors: rows.filter(({ status }) => status === "infra_error").length,
    awaiting_judge: rows.filter(({ judging }) => judging === "pending").length,
  };
  const complete = tasks.finished === planned && tasks.missing === 0;
  const unapplied = shard ? [] : plan.gates.filter((gate) => !gates.some((one) => gateName(one) === gateName(gate)));
  const problems = complete
    ? [
      ...ownRun?.stopped ? [ownRun.stopped] : [],
      ...deadTools(rows),
      ...unapplied.map((gate) => `cannot gate ${gateName(gate)}: no question with that tag has the metric`),
      ...gateReasons(gates).filter(({ kind }) => kind === "problem").map(({ text }) => text),
    ]
    : [incompleteness(tasks, shard ? [] : missingShards(plan, shards))];
  const forbidden = forbiddenIn(rows);
  const restarts = rows.reduce((sum, row) => sum + (row.server_restarts ?? 0), 0);
  const conduct = {
    ...forbidden && { forbidden },
    ...restarts > 0 && { server_restarts: restarts },
    ...varying.length > 0 && { varying_tools: varying },
  };
  const verdict = sweepVerdict({ problems, gates, tasks, ...conduct });
  const known = rows.reduce((sum, { spend }) => sum + spend, 0);
  return {
    formatVersion: 1,
    kind: "sweep",
    passed: isPassing(verdict.status),
    status: verdict.status,
    complete,
    reason: `${shard ? `shard ${shard.index} of ${shard.count} only: ` : ""}${verdictSentence(verdict, SHOWN_REASONS)}`,
    problems,
    shard,
    judge: plan.judge,
    repeats: plan.repeats,
    tasks,
    spend: { total_usd: rows.every(({ spendKnown }) => spendKnown) ? known : null, known_usd: known },
    profiles,
    gates,
    slices: slices.flat(),
    ...conduct,
  };
}

type Grounds = Pick<Summary, "problems" | "gates" | "tasks" | "forbidden" | "server_restarts" | "varying_tools">;

export function sweepVerdict({ problems, gates, tasks, forbidden, server_restarts, varying_tools }: Grounds): Verdict {
  return verdictOf([
    ...problems.map((text) => reason("problem", text)),
    reason("remark", `${count(tasks.planned, "task")} complete`),
    ...forbiddenReasons(forbidden),
    ...allGateReasons(gates, undefined).filter(({ kind }) => kind !== "problem"),
    ...server_restarts ? [reason("caveat", `the MCP server was restarted ${count(server_restarts, "time")}`)] : [],
    ...varying_tools ? [reason("caveat", sharedStateText(varying_tools))] : [],
  ]);
}

function missingShards({ shard }: Plan, present: readonly number[]): string[] {
  return Array.from({ length: shard?.count ?? 0 }, (_, index) => index + 1)
    .filter((index) => !present.includes(index)).map((index) => `${index}/${shard!.count}`);
}

/** A server whose own back end is down still answers, with errors that look like the models' mistakes. */
function deadTools(rows: readonly RowSummary[]): string[] {
  const reached = rows.reduce(
    (sum, row) => sum + row.n_tool_calls - row.n_invalid_calls - (row.n_refused_calls ?? 0),
    0,
  );
  if (reached < TELLING_CALLS || rows.some((row) => row.n_tool_errors < row.n_tool_calls)) return [];
  return [
    `all ${reached} calls to the MCP server failed, so no answer had a working tool. ` +
    "Read the rows' errors, mend the cause and start a new sweep",
  ];
}

function incompleteness(tasks: Summary["tasks"], shards: readonly string[]): string {
  const parts = [
    tasks.missing !== 0 && `${tasks.missing} missing`,
    tasks.infra_errors > 0 && `${tasks.infra_errors} failed outside the model`,
    tasks.awaiting_judge > 0 && `${tasks.awaiting_judge} not judged yet`,
    shards.length > 0 && `no rows of shard ${someOf(shards)}`,
  ];
  return `the sweep is incomplete: ${tasks.finished} of ${count(tasks.planned, "task")} finished, ${
    parts.filter(Boolean).join(", ")
  }`;
}

function profileSummary(
  plan: Plan,
  table: ScoreTable,
  profile: Pick<ProfileSummary, "name" | "questions" | "dimensions">,
  rows: readonly RowSummary[],
): Omit<ProfileSummary, "verdict"> {
  const byModel = Map.groupBy(rows, ({ model }) => model);
  const rowsOf = (model: string): RowSummary[] => byModel.get(model) ?? [];
  const planned = profile.questions * plan.repeats;
  const models = plan.models.map(({ label, id }) =>
    summariseModel({ model: label, model_id: id, planned }, table, profile.dimensions, rowsOf(label))
  );
  const metric = (["score", "pass_rate"] as const).find((name) => models.some((summary) => summary[name])) ?? null;
  if (metric) {
    const value = (summary: ModelSummary): number => summary[metric]?.mean ?? -1;
    models.sort((a, b) => Math.abs(value(b) - value(a)) > NOISE ? value(b) - value(a) : 0);
  }
  const warnings = models.flatMap((summary) => warningsAbout(summary, rowsOf(summary.model), plan.judge));
  if (rows.some((row) => row.judgeDroppedTemperature)) {
    warnings.push("The judge refused temperature, which was left out.");
  }
  return { ...profile, metric, models, warnings };
}
