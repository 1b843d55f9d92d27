import type { Capped } from "../../base/omitted.ts";
import { count } from "../../base/text.ts";
import { isPassing, reason, type Status, type Verdict, verdictOf, verdictSentence } from "../../base/verdict.ts";
import { allGateReasons } from "../../scores/baseline/reasons.ts";
import { type DecidingGate, type Gate, gateName } from "../../scores/gates/settings.ts";
import { isLeftToGate } from "../../scores/section.ts";
import { type Slice, slicesOf } from "../../scores/slices.ts";
import { NOISE } from "../../stats/basics.ts";
import { compareSweeps, notCompared, type SweepComparison } from "./baseline/compare.ts";
import { causeReasons } from "./baseline/describe.ts";
import { followUpsOf, rowTables, takeSnapshot } from "./baseline/take_snapshot.ts";
import { completenessOf, type Tasks } from "./completeness.ts";
import {
  type Forbidden,
  forbiddenIn,
  forbiddenReasons,
  replayedText,
  sharedStateText,
  varyingIn,
  varyingTools,
} from "./conduct.ts";
import { blamer, type Failure, failuresIn, type Judgement } from "./failures.ts";
import { applySweepGates, type SweepGate } from "./gates.ts";
import { type Leaderboard, leaderboardOf, withoutWinner } from "./leaderboard.ts";
import { type ModelSummary, summariseModel, warningsAbout } from "./model_summary.ts";
import { type Plan, questionsIn, type Shard } from "./plan.ts";
import { correctionNotes } from "./reviews.ts";
import type { Collected } from "./row_index.ts";
import { inPlanOrder, type RowSummary } from "./row_summary.ts";
import { judgeFaultIn, profileScores, rowMetric, type RowTable } from "./scores.ts";
import { summariseTools, type ToolSummary } from "./tools.ts";

const SHOWN_REASONS = 5;

/** What `scores_*.json` holds and `--format json` prints. Users store it. */
export interface Summary extends Capped {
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
  tasks: Tasks;
  /** With the judge and failed attempts. `total_usd` is null when any part is unknown. */
  spend: { total_usd: number | null; known_usd: number };
  profiles: ProfileSummary[];
  gates: SweepGate[];
  slices: Slice[];
  /** Present with a baseline or a drop gate. */
  baseline?: SweepComparison;
  /** Present when any of the models' replies came from a recording. */
  replayed?: { replies: number; of: number; rows: number };
  /** Present when a `forbid` was checked. */
  forbidden?: Forbidden;
  /** Present when the MCP server was restarted. */
  server_restarts?: number;
  /** Present when tools with no read or write annotation gave different results for the same arguments. */
  varying_tools?: string[];
  /** What is known of the judge: a failed or missing test, and pass rates corrected by reviews. */
  judge_notes?: string[];
  /** Of a suite's runs file with one target: the failed cases that no gate decides about. */
  failed_cases?: string[];
}

export interface ProfileSummary extends Capped {
  name: string;
  questions: number;
  dimensions: string[];
  /** What ranks the models. Null when nothing was judged or checked. */
  metric: string | null;
  /** Best first. */
  models: ModelSummary[];
  /** Null unless two or more models have a score. */
  verdict: Leaderboard | null;
  warnings: string[];
  tools: ToolSummary[];
  failures: Failure[];
}

/** What a sweep that has just run knows beyond its rows. Without it, the rows answer for all shards. */
export interface OwnRun {
  /** Why it was stopped, if it was. */
  stopped: string | undefined;
}

export function summarise(collected: Collected, ownRun?: OwnRun): Summary {
  const { plan, summaries } = collected;
  const rows = summaries.toSorted(inPlanOrder(plan));
  const shard = ownRun && plan.shard && plan.shard.count > 1 ? plan.shard : null;
  const { tasks, complete, problem } = completenessOf(collected, shard);
  const comparison = comparisonOf(collected, complete, shard);
  const byProfile = Map.groupBy(rows, ({ profile }) => profile);
  const profiles: ProfileSummary[] = [];
  const gates: SweepGate[] = [];
  const slices: Slice[][] = [];
  const varying = rows.length > 1 ? varyingTools(plan, rows) : [];
  plan.profiles.forEach((planned, index) => {
    if (questionsIn(plan.profiles, index, shard).length === 0) return;
    const members = byProfile.get(planned.name) ?? [];
    const table = profileScores(plan, planned, members);
    const summarised = summariseProfile(plan, index, members, table, shard, { varying, comparison });
    profiles.push(summarised.profile);
    gates.push(...summarised.gates);
    slices.push(slicesOf(table, [...plan.gates, ...plan.drop_gates ?? []]));
  });

  const unapplied = shard
    ? []
    : plan.gates.filter((gate) =>
      !gates.some((one) =>
        gateName(one) === gateName(gate) || (one.metric === gate.metric && one.tag && gate.tag === "*")
      )
    );
  const ofGates = [
    ...unapplied.map((gate) => `cannot gate ${gateName(gate)}: no question with that tag has the metric`),
    ...allGateReasons(gates, comparison).filter(({ kind }) => kind === "problem").map(({ text }) => text),
  ];
  // A drop gate may be added to a stored sweep, whose judge decided nothing when it ran.
  const dimensions = plan.profiles.flatMap((planned) => planned.dimensions);
  const judgeFaults = plan.drop_gates?.map(({ metric }) => judgeFaultIn(rows, rowMetric(metric, dimensions)));
  const distrust = judgeFaults?.find(Boolean);
  const judgeNotes = [
    ...new Set(rows.flatMap((row) => row.judge_doubt?.text ?? [])),
    ...profiles.flatMap(correctionNotes),
  ];
  const found = complete ? [ownRun?.stopped, problem, distrust, ...ofGates] : [problem];
  const problems = found.filter((text) => text !== undefined);
  const forbidden = forbiddenIn(rows);
  const restarts = rows.reduce((sum, row) => sum + (row.server_restarts ?? 0), 0);
  const replayed = replayedIn(rows);
  const isOneTarget = plan.suite !== undefined && plan.models.length === 1;
  const failed = isOneTarget ? ungatedFailures(profiles[0].failures, [...plan.gates, ...plan.drop_gates ?? []]) : [];
  const optional = {
    ...failed.length > 0 && { failed_cases: failed },
    ...comparison && { baseline: comparison },
    ...replayed && { replayed },
    ...forbidden && { forbidden },
    ...restarts > 0 && { server_restarts: restarts },
    ...varying.length > 0 && { varying_tools: varying },
    ...judgeNotes.length > 0 && { judge_notes: judgeNotes },
  };
  const verdict = sweepVerdict({ problems, gates, tasks, shard, ...optional });
  const known = rows.reduce((sum, { spend }) => sum + spend, 0);
  return {
    formatVersion: 1,
    kind: "sweep",
    passed: isPassing(verdict.status),
    status: verdict.status,
    complete,
    reason: verdictSentence(verdict, SHOWN_REASONS),
    problems,
    shard,
    judge: plan.judge,
    repeats: plan.repeats,
    tasks,
    spend: { total_usd: rows.every(({ spendKnown }) => spendKnown) ? known : null, known_usd: known },
    profiles,
    gates,
    slices: slices.flat(),
    ...optional,
  };
}

type Grounds = Pick<
  Summary,
  | "problems"
  | "gates"
  | "tasks"
  | "shard"
  | "baseline"
  | "forbidden"
  | "server_restarts"
  | "varying_tools"
  | "replayed"
  | "judge_notes"
  | "failed_cases"
>;

export function sweepVerdict(grounds: Grounds): Verdict {
  const { problems, gates, tasks, shard, baseline, forbidden, server_restarts, varying_tools, replayed } = grounds;
  // A shard's drop gates wait for the merge, so it must not remark that there are none.
  const isWaiting = shard !== null && baseline !== undefined;
  const ofGates = allGateReasons(gates, baseline).filter(({ kind }) => !isWaiting || kind !== "ungated");
  const cases = grounds.failed_cases;
  return verdictOf([
    ...problems.map((text) => reason("problem", text)),
    ...cases ? [reason("failure", `${count(cases.length, "case")} failed`, { section: "cases", cases })] : [],
    reason("remark", `${count(tasks.planned, "task")} complete`),
    ...forbiddenReasons(forbidden),
    ...shard ? [reason("caveat", `this is shard ${shard.index} of ${shard.count} only`)] : [],
    ...causeReasons(baseline),
    ...ofGates.filter(({ kind }) => kind !== "problem"),
    ...server_restarts ? [reason("caveat", `the MCP server was restarted ${count(server_restarts, "time")}`)] : [],
    ...varying_tools ? [reason("caveat", sharedStateText(varying_tools))] : [],
    ...grounds.judge_notes?.map((text) => reason("caveat", text)) ?? [],
    ...replayed ? [reason("caveat", replayedText(replayed))] : [],
  ]);
}

/** Part of a sweep would seem to have lost its other questions, so only a whole one is compared. */
function comparisonOf(collected: Collected, complete: boolean, shard: Shard | null): SweepComparison | undefined {
  const { baseline, plan } = collected;
  if (!baseline && !plan.drop_gates) return undefined;
  if (complete && !shard) {
    return compareSweeps(baseline, takeSnapshot(collected, ""), followUpsOf(rowTables(collected)));
  }
  const when = shard ? "evalsmith report merges the shards" : "the sweep is complete";
  return notCompared({ kind: "caveat", text: `the baseline and drop gates apply once ${when}` });
}

function replayedIn(rows: readonly RowSummary[]): Summary["replayed"] {
  const replayed = rows.filter(({ n_replayed }) => n_replayed > 0);
  if (replayed.length === 0) return undefined;
  return {
    replies: replayed.reduce((sum, row) => sum + row.n_replayed, 0),
    of: rows.reduce((sum, row) => sum + row.n_iters, 0),
    rows: replayed.length,
  };
}

/** `rows` are those of the plan's profile at `index`, in plan order. */
export function summariseProfile(
  plan: Plan,
  index: number,
  rows: readonly RowSummary[],
  table: RowTable,
  shard: Shard | null,
  { varying = [], ...judgement }: Omit<Judgement, "gates"> & { varying?: string[] } = {},
): { profile: ProfileSummary; gates: SweepGate[] } {
  const planned = plan.profiles[index];
  const { name, dimensions } = planned;
  const questions = questionsIn(plan.profiles, index, shard).length;
  const byModel = Map.groupBy(rows, ({ model }) => model);
  const rowsOf = (model: string): RowSummary[] => byModel.get(model) ?? [];
  const blameOf = blamer(rows);
  const hasSeveralServers = plan.models.length > 1 && plan.models.some(({ tools }) => tools);
  const models = plan.models.map(({ label, id }): ModelSummary => ({
    ...summariseModel(
      { model: label, model_id: id, planned: questions * plan.repeats },
      table,
      dimensions,
      rowsOf(label),
      blameOf,
    ),
    ...hasSeveralServers && { tools: summariseTools(plan, [label], rowsOf(label)) },
  }));
  const value = ({ metrics }: ModelSummary): number => metrics[table.headline] ?? -1;
  const metric = models.some((model) => value(model) >= 0) ? table.headline : null;
  models.sort((a, b) => Math.abs(value(b) - value(a)) > NOISE ? value(b) - value(a) : 0);
  const warnings = models.flatMap((summary) => warningsAbout(summary, rowsOf(summary.model), plan.judge));
  if (rows.some((row) => row.judgeDroppedTemperature)) {
    warnings.push("The judge refused temperature, which was left out.");
  }

  // A shard may hold none of the profile's questions with some kind of check or label.
  const isMeasured = ({ metric }: Gate): boolean =>
    !shard || rowMetric(metric, dimensions).isJudged || rowMetric(metric).isBudget || metric === "tool_success_rate" ||
    models.some(({ metrics }) => metric in metrics);
  const gates = applySweepGates(plan.gates.filter(isMeasured), planned, table, models.map(({ model }) => model));
  const leaderboard = leaderboardOf(table, models, gates, plan.margin);
  const swaying = varyingIn(rows, varying);
  const judgeFault = judgeFaultIn(rows, rowMetric(table.headline));
  const verdict = leaderboard && swaying.length > 0
    ? withoutWinner(leaderboard, sharedStateText(swaying), swaying)
    : leaderboard && judgeFault
    ? withoutWinner(leaderboard, judgeFault)
    : leaderboard;
  const tools = summariseTools(plan, table.variants, rows);
  const failures = failuresIn(planned, table, blameOf, { ...judgement, gates });
  return { profile: { name, questions, dimensions, metric, models, warnings, tools, verdict, failures }, gates };
}

/** With one target, these fail a suite. */
export function ungatedFailures(failures: readonly Failure[], gates: readonly DecidingGate[]): string[] {
  return failures.filter((one) => one.failed > 0 && !isLeftToGate(gates, /^pass_rate$/, one)).map(({ qid }) => qid);
}
