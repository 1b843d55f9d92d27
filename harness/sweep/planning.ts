import { allOrProblems, InputError, quote } from "../../core/base/error.ts";
import { suggest } from "../../core/base/suggest.ts";
import { count } from "../../core/base/text.ts";
import { relativeTo } from "../../core/input/source.ts";
import {
  MOST_TASKS,
  type Plan,
  type PlannedProfile,
  questionsIn,
  type Selection,
  type Shard,
} from "../../core/sections/sweep/plan.ts";
import type { TaskId } from "../../core/sections/sweep/row.ts";
import { digestOf } from "../../core/stats/digest.ts";
import { type Config, type Judge, type Model, type Profile, serversOf, USUAL_CALLS_PER_TURN } from "./config.ts";
import { hasModelChecks, requireJudge } from "./model_checks.ts";
import { hasChecks, loadQuestions, type Question } from "./questions.ts";

export type LoadedProfile = Omit<Profile, "questions"> & { file: string; questions: Question[] };

/** The part of a config that one run works on. */
export interface Work {
  plan: Plan;
  profiles: LoadedProfile[];
  models: Model[];
  judge: Judge | undefined;
}

export interface Task {
  id: TaskId;
  profile: LoadedProfile;
  model: Model;
  question: Question;
  questionIndex: number;
}

/** The plan has no gates yet, and no digest of the tools. */
export async function planWork(config: Config, selection: Selection, shard: Shard | null): Promise<Work> {
  const profiles = await loadProfiles(config, selection.profiles, selection.limit_questions);
  const models = config.models.slice(0, selection.limit_models);
  const judge = judgeFor(profiles, selection.no_judge ? undefined : config.judge);
  requireJudge(profiles, judge);
  const { max_tool_iterations, temperature, max_tool_result_chars, max_calls_per_turn } = config.run;
  const plan: Plan = {
    profiles: profiles.map((profile) => ({
      name: profile.name,
      questions: profile.questions.length,
      checked: profile.questions.some(hasChecks),
      has_snippets: profile.questions.some(({ snippets }) => snippets) || undefined,
      prompt_digest: digestOf(profile.system_prompt),
      questions_digest: digestOf(
        profile.questions.map((
          { id, question, expectation, checksDigest },
        ) => [id, question, expectation, checksDigest]),
      ),
      ...rubricOf(profile, judge),
    })),
    models: models.map(({ label, id, provider, params, system_prompt, mcp }) => ({
      label,
      id,
      digest: digestOf({ id, provider, params, system_prompt, isolated: mcp && mcp.isolate === "task" }),
    })),
    repeats: selection.repeats ?? config.run.repeats,
    judge: judge?.id ?? null,
    gates: [],
    shard,
    selection,
    run_digest: digestOf({ max_tool_iterations, temperature, max_tool_result_chars }),
    tools_digest: "",
    // Shared state is looked for if any server leaves it open.
    isolate: serversOf(config).every(({ isolate }) => isolate) ? config.mcp.isolate : undefined,
    max_calls_per_turn: max_calls_per_turn === USUAL_CALLS_PER_TURN ? undefined : max_calls_per_turn,
  };
  const questions = profiles.reduce((sum, profile) => sum + profile.questions.length, 0);
  if (shard && shard.count > questions) {
    throw new InputError(`--shard: ${count(questions, "question")} cannot fill ${shard.count} shards. Use fewer.`);
  }
  if (questions * models.length * plan.repeats > MOST_TASKS) {
    throw new InputError(
      `the sweep has more tasks than the limit of ${MOST_TASKS}. Use fewer repeats, models or questions.`,
    );
  }
  return { plan, profiles, models, judge };
}

export async function loadProfiles(
  config: Config,
  names?: readonly string[],
  limit?: number,
): Promise<LoadedProfile[]> {
  const known = config.profiles.map(({ name }) => name);
  const unknown = names?.find((name) => !known.includes(name));
  if (unknown !== undefined) {
    throw new InputError(`${config.source.name}: unknown profile ${quote(unknown)}. ${suggest(unknown, known)}`);
  }
  return await allOrProblems(
    config.profiles.filter(({ name }) => names?.includes(name) ?? true).map((profile) => async () => {
      const source = relativeTo(config.source, profile.questions);
      const { forbid, ignore, maxCalls } = profile;
      const questions = await loadQuestions(source, { forbid, ignore, maxCalls });
      return { ...profile, file: source.name, questions: questions.slice(0, limit) };
    }),
  );
}

/** A judge has nothing to do without dimensions or checks that need a model. */
export function judgeFor(profiles: readonly LoadedProfile[], judge: Judge | undefined): Judge | undefined {
  const hasWork = profiles.some(({ dimensions, questions }) => dimensions.length > 0 || questions.some(hasModelChecks));
  return hasWork ? judge : undefined;
}

export function rubricOf(
  { dimensions }: LoadedProfile,
  judge: Judge | undefined,
): Pick<PlannedProfile, "dimensions" | "rubric_digest"> {
  return { dimensions: dimensions.map(({ name }) => name), rubric_digest: digestOf({ dimensions, judge }) };
}

/** Question by question across the models, so that a sweep stopped at any point still compares them fairly. */
export function* tasksOf({ plan, profiles, models }: Work): Generator<Task> {
  for (const [position, profile] of profiles.entries()) {
    for (const questionIndex of questionsIn(plan.profiles, position, plan.shard)) {
      const question = profile.questions[questionIndex];
      for (let repeat = 1; repeat <= plan.repeats; repeat++) {
        for (const model of models) {
          const id = { profile: profile.name, model: model.label, qid: question.id, repeat };
          yield { id, profile, model, question, questionIndex };
        }
      }
    }
  }
}
