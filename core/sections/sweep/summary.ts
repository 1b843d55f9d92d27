import { count, someOf } from "../../base/text.ts";
import { NOISE } from "../../stats/basics.ts";
import { gateFailure } from "../../suite/verdict.ts";
import type { Collected } from "./row_index.ts";
import { inPlanOrder, type RowSummary } from "./row_summary.ts";
import { applySweepGates, type SweepGate } from "./gates.ts";
import { type Plan, questionsIn, type Shard } from "./plan.ts";
import { isFinished } from "./row.ts";
import { byQuestion, MEASURES, type ModelSummary, standingOf } from "./model_summary.ts";
import { type Verdict, verdictOf } from "./leaderboard.ts";
import { warningsAbout } from "./warnings.ts";

/** Fewer calls can all fail through the models' own mistakes. */
const TELLING_CALLS = 10;

/** What `scores_*.json` holds and `--format json` prints. Users store it. */
export interface Summary {
  formatVersion: 1;
  kind: "sweep";
  /** Complete, with every gate met. */
  passed: boolean;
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
}

export interface ProfileSummary {
  name: string;
  questions: number;
  dimensions: string[];
  /** What ranks the models. Null when nothing was judged or checked. */
  metric: Verdict["metric"] | null;
  /** Best first. */
  models: ModelSummary[];
  /** Null with one model or no metric. */
  verdict: Verdict | null;
  warnings: string[];
}

/** Rows answer for the whole sweep, unless `asShard` says that a shard is reporting on its own run. */
export function summarise({ plan, shards, summaries }: Collected, { asShard = false } = {}): Summary {
  const rows = summaries.toSorted(inPlanOrder(plan));
  const shard = asShard && plan.shard && plan.shard.count > 1 ? plan.shard : null;
  const byProfile = Map.groupBy(rows, ({ profile }) => profile);
  const profiles: ProfileSummary[] = [], gates: SweepGate[] = [];
  plan.profiles.forEach((planned, index) => {
    const questions = questionsIn(plan.profiles, index, shard).length;
    if (questions === 0) return;
    const members = byProfile.get(planned.name) ?? [];
    const profile = profileSummary(plan, { name: planned.name, questions, dimensions: planned.dimensions }, members);
    // A shard may hold none of the profile's checked questions.
    const checked = planned.checked && (!shard || members.some(({ passed }) => passed !== null));
    profiles.push(profile);
    gates.push(...applySweepGates(plan.gates, { ...planned, checked }, profile.models));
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
  const about = ({ model, profile }: SweepGate): string => `${model} on ${profile}`;
  const problems = complete
    ? [
      ...deadTools(rows),
      ...gates.filter(({ error }) => error).map((gate) => `${about(gate)}: cannot gate ${gate.metric}: ${gate.error}`),
    ]
    : [incompleteness(tasks, shard ? [] : missingShards(plan, shards))];
  const failures = gates.filter(({ passed, error }) => !passed && !error)
    .map((gate) => `${about(gate)}: ${gateFailure({ ...gate, actual: gate.actual! })}`);
  const reasons = [...problems, ...failures];
  const success = `${count(planned, "task")} complete; ${
    gates.length ? `${count(gates.length, "gate")} met` : "no gate is set"
  }`;
  const shown = reasons.length > 5 ? [...reasons.slice(0, 5), `and ${reasons.length - 5} more`] : reasons;
  const known = rows.reduce((sum, { spend }) => sum + spend, 0);
  return {
    formatVersion: 1,
    kind: "sweep",
    passed: reasons.length === 0,
    complete,
    reason: `${shard ? `shard ${shard.index} of ${shard.count} only: ` : ""}${shown.join("; ") || success}.`,
    problems,
    shard,
    judge: plan.judge,
    repeats: plan.repeats,
    tasks,
    spend: { total_usd: rows.every(({ spendKnown }) => spendKnown) ? known : null, known_usd: known },
    profiles,
    gates,
  };
}

function missingShards({ shard }: Plan, present: readonly number[]): string[] {
  return Array.from({ length: shard?.count ?? 0 }, (_, index) => index + 1)
    .filter((index) => !present.includes(index)).map((index) => `${index}/${shard!.count}`);
}

/** A server whose own back end is down still answers, with errors that look like the models' mistakes. */
function deadTools(rows: readonly RowSummary[]): string[] {
  const reached = rows.reduce((sum, row) => sum + row.n_tool_calls - row.n_invalid_calls, 0);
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
  profile: Pick<ProfileSummary, "name" | "questions" | "dimensions">,
  rows: readonly RowSummary[],
): ProfileSummary {
  const byModel = Map.groupBy(rows, ({ model }) => model);
  const rowsOf = (model: string): RowSummary[] => byModel.get(model) ?? [];
  const planned = profile.questions * plan.repeats;
  const models = plan.models.map(({ label, id }) =>
    standingOf({ model: label, model_id: id, planned }, profile.dimensions, rowsOf(label))
  );
  const metric = (["score", "pass_rate"] as const).find((name) => models.some((standing) => standing[name])) ?? null;
  if (metric) {
    const value = (standing: ModelSummary): number => standing[metric]?.mean ?? -1;
    models.sort((a, b) => Math.abs(value(b) - value(a)) > NOISE ? value(b) - value(a) : 0);
  }
  const verdict = metric && models.length > 1
    ? verdictOf(
      metric,
      models.map(({ model, cost_usd }) => ({
        model,
        costUsd: cost_usd,
        values: byQuestion(rowsOf(model), MEASURES[metric]),
      })),
    )
    : null;
  const warnings = models.flatMap((standing) => warningsAbout(standing, rowsOf(standing.model), plan.judge));
  if (rows.some((row) => row.judgeDroppedTemperature)) {
    warnings.push("The judge refused temperature, which was left out.");
  }
  return { ...profile, metric, models, verdict, warnings };
}
