import type { Capped } from "../../base/omitted.ts";
import { count } from "../../base/text.ts";
import { isPassing, reason, type Status, type Verdict, verdictOf, verdictSentence } from "../../base/verdict.ts";
import { allGateReasons } from "../../scores/baseline/reasons.ts";
import type { BaselineResult } from "../../scores/baseline/result.ts";
import type { Gate } from "../../scores/gates/settings.ts";
import { type Slice, slicesOf } from "../../scores/slices.ts";
import { NOISE } from "../../stats/basics.ts";
import { compareSweeps, notCompared, type SweepComparison } from "./baseline/compare.ts";
import { causeReasons } from "./baseline/describe.ts";
import { takeSnapshot } from "./baseline/snapshot.ts";
import { completenessOf, type Tasks } from "./completeness.ts";
import {
  type Forbidden,
  forbiddenIn,
  forbiddenReasons,
  shardReasons,
  sharedStateText,
  varyingIn,
  varyingTools,
} from "./conduct.ts";
import { blamer, type Failure, failuresIn } from "./failures.ts";
import { applySweepGates, gateProblems, type SweepGate } from "./gates.ts";
import { type Leaderboard, leaderboardOf } from "./leaderboard.ts";
import { type ModelSummary, summariseModel, warningsAbout } from "./model_summary.ts";
import { gatesIn, questionsIn, type Shard } from "./plan.ts";
import { correctionNotes } from "./reviews.ts";
import type { Collected } from "./row_index.ts";
import { totalOver } from "./row_summary.ts";
import { followUpsOf, judgeFaultIn, rowMetric, type RowTable, rowTables } from "./scores.ts";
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

type Findings = Omit<Summary, "formatVersion" | "kind" | "passed" | "status" | "reason">;

/** What a sweep that has just run knows beyond its rows. Without it, the rows answer for all shards. */
export interface OwnRun {
  /** Why it was stopped, if it was. */
  stopped: string | undefined;
}

export function summarise(collected: Collected, ownRun?: OwnRun): Summary {
  const findings = findingsIn(collected, ownRun);
  const verdict = sweepVerdict(findings);
  return {
    formatVersion: 1,
    kind: "sweep",
    passed: isPassing(verdict.status),
    status: verdict.status,
    reason: verdictSentence(verdict, SHOWN_REASONS),
    ...findings,
  };
}

function findingsIn(collected: Collected, ownRun?: OwnRun): Findings {
  const { plan, summaries: rows } = collected;
  const shard = ownRun && plan.shard && plan.shard.count > 1 ? plan.shard : null;
  const { tasks, complete, problem } = completenessOf(collected, shard);
  const tables = rowTables(collected).filter((_, index) => questionsIn(plan.profiles, index, shard).length > 0);
  const baseline = comparisonOf(collected, tables, complete, shard);
  const varying = rows.length > 1 ? varyingTools(plan, rows) : [];
  const summarised = tables.map((table) => summariseProfile(table, shard, varying, baseline));
  const profiles = summarised.map(({ profile }) => profile);
  const gates = summarised.flatMap(({ gates }) => gates);

  // A drop gate may be added to a stored sweep, whose judge decided nothing when it ran.
  const dimensions = plan.profiles.flatMap((planned) => planned.dimensions);
  const judgeFaults = plan.drop_gates?.map(({ metric }) => judgeFaultIn(rows, rowMetric(metric, dimensions)));
  const distrust = judgeFaults?.find(Boolean);
  const problems = complete
    ? [ownRun?.stopped, problem, distrust, ...gateProblems(shard ? [] : plan.gates, gates, baseline)]
    : [problem];
  const judgeNotes = [
    ...new Set(rows.flatMap((row) => row.judge_doubt?.text ?? [])),
    ...profiles.flatMap(correctionNotes),
  ];
  const restarts = totalOver(rows, (row) => row.server_restarts);
  const replayed = {
    replies: totalOver(rows, (row) => row.n_replayed),
    of: totalOver(rows, (row) => row.n_iters),
    rows: totalOver(rows, (row) => row.n_replayed > 0),
  };
  const spend = totalOver(rows, (row) => row.spend);
  return {
    complete,
    problems: problems.filter((text) => text !== undefined),
    shard,
    judge: plan.judge,
    repeats: plan.repeats,
    tasks,
    spend: { total_usd: rows.every(({ spendKnown }) => spendKnown) ? spend : null, known_usd: spend },
    profiles,
    gates,
    slices: tables.flatMap((table) => slicesOf(table, gatesIn(plan))),
    baseline,
    forbidden: forbiddenIn(rows),
    ...replayed.rows > 0 && { replayed },
    ...restarts > 0 && { server_restarts: restarts },
    ...varying.length > 0 && { varying_tools: varying },
    ...judgeNotes.length > 0 && { judge_notes: judgeNotes },
  };
}

export function sweepVerdict(findings: Findings): Verdict {
  const { shard, baseline, server_restarts, varying_tools, replayed } = findings;
  // A shard's drop gates wait for the merge, so it must not remark that there are none.
  const isWaiting = shard !== null && baseline !== undefined;
  const ofGates = allGateReasons(findings.gates, baseline).filter(({ kind }) => !isWaiting || kind !== "ungated");
  const caveats = [
    server_restarts && `the MCP server was restarted ${count(server_restarts, "time")}`,
    varying_tools && sharedStateText(varying_tools),
    ...findings.judge_notes ?? [],
    replayed && `${replayed.replies} of ${count(replayed.of, "model reply", "model replies")} came from a recording`,
  ];
  return verdictOf([
    ...findings.problems.map((text) => reason("problem", text)),
    reason("remark", `${count(findings.tasks.planned, "task")} complete`),
    ...forbiddenReasons(findings.forbidden),
    ...shardReasons(shard, isWaiting),
    ...causeReasons(baseline),
    ...ofGates.filter(({ kind }) => kind !== "problem"),
    ...caveats.flatMap((text) => text ? reason("caveat", text) : []),
  ]);
}

/** Part of a sweep would seem to have lost its other questions, so only a whole one is compared. */
function comparisonOf(
  { baseline, plan }: Collected,
  tables: RowTable[],
  complete: boolean,
  shard: Shard | null,
): SweepComparison | undefined {
  if (!baseline && !plan.drop_gates) return undefined;
  if (complete && !shard) return compareSweeps(baseline, takeSnapshot(plan, tables), followUpsOf(tables));
  const when = shard ? "evalsmith report merges the shards" : "the sweep is complete";
  return notCompared({ kind: "caveat", text: `the baseline and drop gates apply once ${when}` });
}

export function summariseProfile(
  table: RowTable,
  shard: Shard | null,
  varying: string[] = [],
  baseline?: BaselineResult,
): { profile: ProfileSummary; gates: SweepGate[] } {
  const { plan, profile, rows, headline } = table;
  const { name, dimensions } = profile;
  const questions = questionsIn(plan.profiles, plan.profiles.indexOf(profile), shard).length;
  const blameOf = blamer(rows);
  const value = ({ metrics }: ModelSummary): number => metrics[headline] ?? -1;
  const models: ModelSummary[] = table.variants
    .map((model) => summariseModel(table, model, questions * plan.repeats, blameOf))
    .sort((a, b) => Math.abs(value(b) - value(a)) > NOISE ? value(b) - value(a) : 0);
  const warnings = models.flatMap((model) => warningsAbout(model, table));
  if (rows.some((row) => row.judgeDroppedTemperature)) {
    warnings.push("The judge refused temperature, which was left out.");
  }

  // A shard may hold none of the profile's questions with some kind of check or label.
  const isMeasured = ({ metric }: Gate): boolean =>
    !shard || rowMetric(metric, dimensions).isJudged || rowMetric(metric).isBudget || metric === "tool_success_rate" ||
    models.some(({ metrics }) => metric in metrics);
  const bestFirst = { ...table, variants: models.map(({ model }) => model) };
  const gates = applySweepGates(plan.gates.filter(isMeasured), profile, bestFirst);
  const swaying = varyingIn(rows, varying);
  const doubt = swaying.length > 0 ? sharedStateText(swaying) : judgeFaultIn(rows, rowMetric(headline));
  const leaderboard = leaderboardOf(table, models, gates, plan.margin, doubt);
  return {
    gates,
    profile: {
      name,
      questions,
      dimensions,
      metric: value(models[0]) >= 0 ? headline : null,
      models,
      warnings,
      tools: summariseTools(plan, table.variants, rows),
      verdict: leaderboard && { ...leaderboard, ...swaying.length > 0 && { varying_tools: swaying } },
      failures: failuresIn(table, gates, baseline),
    },
  };
}
