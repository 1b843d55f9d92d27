import { allOrProblems, InputError, quote } from "../../core/base/error.ts";
import { suggest } from "../../core/base/suggest.ts";
import { count } from "../../core/base/text.ts";
import { type Case, hasChecks, hasLabels, judgedCheck } from "../../core/cases/case.ts";
import { checksDigest } from "../../core/cases/digests.ts";
import type { Definition } from "../../core/cases/schema.ts";
import type { Source } from "../../core/input/source.ts";
import { type JudgeSettings, USUAL_CALLS_PER_TURN } from "../../core/llm/settings.ts";
import { type Measure, metricsFor, parseMeasure } from "../../core/ranking/measure.ts";
import {
  MOST_TASKS,
  type Plan,
  type PlannedProfile,
  questionsIn,
  type Selection,
  type Shard,
} from "../../core/results/runs/plan.ts";
import { digestOf } from "../../core/stats/digest.ts";
import type { LiveSettings } from "../../core/suite/live/schema.ts";
import type { ServerSettings } from "../../core/suite/servers.ts";
import { dimensionNames, needsJudge, type Profile, type Target, type Task, tasksOf, type Work } from "./work.ts";

/** A sweep's config, or a suite's cases and targets in the same form. */
export interface Config extends LiveSettings {
  source: Source;
  suite?: string;
  judge?: JudgeSettings;
  targets: Target[];
  profiles: { name: string; load(): Promise<Profile> }[];
  /** What a sweep's models share. */
  mcp?: ServerSettings;
}

export interface PlannedWork extends Work {
  plan: Plan;
}

/** The plan has no gates yet, and no digest of the tools. */
export async function planWork(config: Config, selection: Selection, shard: Shard | null): Promise<PlannedWork> {
  const profiles = await loadProfiles(config, selection.profiles, selection.limit_questions);
  const targets = config.targets.slice(0, selection.limit_models);
  const judge = profiles.some(needsJudge) && !selection.no_judge ? config.judge : undefined;
  for (const { file, cases } of judge ? [] : profiles) {
    const asked = cases.find(judgedCheck);
    if (!asked) continue;
    const check = `the ${judgedCheck(asked)!.type} check of ${quote(asked.id)}`;
    throw new InputError(`${file}: ${check} needs a judge. Add one to the config, or drop --no-judge.`);
  }
  const { max_tool_iterations, temperature, max_tool_result_chars, max_calls_per_turn } = config.run;
  const servers = serversOf(config);
  const plan: Plan = {
    suite: config.suite,
    profiles: profiles.map((profile) => ({
      name: profile.name,
      questions: profile.cases.length,
      checked: profile.cases.some(hasChecks) || Boolean(profile.scorers?.length),
      has_snippets: profile.cases.some(hasLabels) || undefined,
      metrics: ownMetrics(profile),
      ...scoringOf(profile),
      prompt_digest: digestOf(profile.system_prompt ?? ""),
      questions_digest: digestOf(
        profile.cases.map((one) => [one.id, one.question, one.expectation ?? null, checksDigest(one)]),
      ),
      ...rubricOf(profile, judge),
    })),
    models: targets.map(({ label, id, digest }) => ({ label, id, digest })),
    repeats: selection.repeats ?? config.run.repeats,
    judge: judge?.id ?? null,
    gates: [],
    shard,
    selection,
    run_digest: digestOf({ max_tool_iterations, temperature, max_tool_result_chars }),
    tools_digest: "",
    // Shared state is looked for if any server leaves it open.
    isolate: servers.every(({ isolate }) => isolate) ? (config.mcp ?? servers[0])?.isolate : undefined,
    max_calls_per_turn: max_calls_per_turn === USUAL_CALLS_PER_TURN ? undefined : max_calls_per_turn,
  };

  const questions = profiles.reduce((sum, profile) => sum + profile.cases.length, 0);
  if (shard && shard.count > questions) {
    throw new InputError(`--shard: ${count(questions, "question")} cannot fill ${shard.count} shards. Use fewer.`);
  }
  if (questions * targets.length * plan.repeats > MOST_TASKS) {
    throw new InputError(
      `there are more tasks than the limit of ${MOST_TASKS}. Use fewer repeats, models or questions.`,
    );
  }
  return { plan, profiles, targets, judge };
}

function scoringOf({ commands, reading }: Profile): Pick<PlannedProfile, "commands" | "hit_fields"> {
  return {
    commands: commands && Object.fromEntries(Object.entries(commands).map(([name, one]) => [name, digestOf(one)])),
    hit_fields: reading && { docId: reading.docId, docText: reading.docText },
  };
}

function ownMetrics({ cases, measures = [], scorers = [] }: Profile): string[] | undefined {
  const names = new Set<string>();
  const add = ({ checks, expected_calls, turns }: Definition): void => {
    checks?.forEach(({ type }) => names.add(type));
    if (expected_calls) names.add("tool_calls");
    turns?.forEach(add);
  };
  for (const { definition } of cases) add(definition);
  const all = [...scorers, ...measures.map(({ name }) => name), ...names];
  return all.length > 0 ? all : undefined;
}

/** The retrieval metrics that the cases' labels can give: those asked for, or else the usual ones, and the `gated`. */
export function measuresFor(
  cases: readonly Case[],
  asked: Parameters<typeof metricsFor>[1],
  gated: readonly string[],
): Measure[] {
  if (!cases.some(hasLabels)) return [];
  const kind = cases.some(({ definition }) => definition.relevant_ids) ? "ids" : "snippets";
  const also = gated.filter((name) => kind === "ids" || parseMeasure(name).metric.takesSnippets);
  return [...new Set(metricsFor(kind, asked, also))].map(parseMeasure);
}

export async function loadProfiles(config: Config, names?: readonly string[], limit?: number): Promise<Profile[]> {
  const known = config.profiles.map(({ name }) => name);
  const unknown = names?.find((name) => !known.includes(name));
  if (unknown !== undefined) {
    throw new InputError(`${config.source.name}: unknown profile ${quote(unknown)}. ${suggest(unknown, known)}`);
  }
  const chosen = config.profiles.filter(({ name }) => names?.includes(name) ?? true);
  const profiles = await allOrProblems(chosen.map(({ load }) => load));
  return profiles.map((profile) => ({ ...profile, cases: profile.cases.slice(0, limit) }));
}

export function rubricOf(
  profile: Profile,
  judge: JudgeSettings | undefined,
): Pick<PlannedProfile, "dimensions" | "rubric_digest"> {
  const { dimensions = [], commands } = profile;
  // How a judge is tested does not change its votes.
  const voting = judge && { ...judge, controls: undefined, reviews: undefined };
  return { dimensions: dimensionNames(profile), rubric_digest: digestOf({ dimensions, judge: voting, commands }) };
}

export function plannedTasks({ plan, profiles, targets }: PlannedWork): Task[] {
  return profiles.flatMap((profile, position) =>
    tasksOf(profile, targets, { repeats: plan.repeats, positions: questionsIn(plan.profiles, position, plan.shard) })
  );
}

export function serversOf({ targets }: Pick<Work, "targets">): ServerSettings[] {
  return [...new Set(targets.flatMap((target) => target.kind === "model" && target.mcp || []))];
}

/** A shard's part of the questions, and so of the cost cap. */
export function shareOf({ profiles, shard }: Plan): number {
  const total = (of: Plan["shard"]): number => profiles.flatMap((_, index) => questionsIn(profiles, index, of)).length;
  return total(shard) / total(null);
}
