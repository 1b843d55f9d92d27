import { InputError, quote } from "../../core/base/error.ts";
import { tagsOf } from "../../core/input/fields.ts";
import type { Source } from "../../core/input/source.ts";
import type { Baseline } from "../../core/sections/sweep/baseline/snapshot.ts";
import { type Decisions, withDecisions } from "../../core/sections/sweep/gates.ts";
import type { Plan, Selection, Shard } from "../../core/sections/sweep/plan.ts";
import { type Row, type TaskId, taskKey } from "../../core/sections/sweep/row.ts";
import { type Collected, noRows } from "../../core/sections/sweep/row_index.ts";
import { questionDigest, type RowSummary } from "../../core/sections/sweep/row_summary.ts";
import { currentLines, scanRuns } from "../../core/sections/sweep/runs_reader.ts";
import { baselineFor, baselineForStored } from "./baseline.ts";
import { carriedOver, rejudged } from "./carry_over.ts";
import type { Config, Model } from "./config.ts";
import { hasModelChecks } from "./model_checks.ts";
import { judgeFor, loadProfiles, planWork, rubricOf, type Task, tasksOf, type Work } from "./planning.ts";

/** What is left to do, and what is kept from an earlier run. */
export interface Schedule extends Work {
  toAnswer: Task[];
  /** Their answers are stored. */
  toJudge: TaskId[];
  /** The rows that earlier runs of this same sweep paid for. */
  paidFor: RowSummary[];
  /** Whether the instructions of a model's server, if it has any, join the system prompt. */
  sendsInstructions(model: Model): boolean;
  baseline: Baseline | undefined;
  /** The stored rows as they belong in `plan`, which by then has its tools' digest. Refuses unlike ones. */
  keptRows(plan: Plan): AsyncIterable<Row> | Row[];
}

export interface Choices extends Decisions {
  selection: Selection;
  shard?: Shard;
  maxCost?: number;
  baseline?: string;
}

export async function freshSchedule(config: Config, choices: Choices): Promise<Schedule> {
  const work = await planWork(config, choices.selection, choices.shard ?? null);
  work.plan = withDecisions(work.plan, undefined, choices, tagsIn(work.profiles));
  work.plan.max_cost = choices.maxCost;
  const baseline = await baselineFor(choices.baseline, work);
  return {
    ...work,
    toAnswer: [...tasksOf(work)],
    toJudge: [],
    paidFor: [],
    sendsInstructions: (model) => (model.mcp ?? config.mcp).instructions,
    baseline,
    keptRows: () => [],
  };
}

/** The flags that the sweep started with still hold, unless they are given again. */
export async function resumeSchedule(config: Config, choices: Choices, source: Source): Promise<Schedule> {
  const { stored, rows } = await storedRows(source);
  if (!stored) return await freshSchedule(config, choices);
  const given = Object.entries(choices.selection).filter(([, value]) => value !== undefined);
  const selection = { ...stored.plan.selection, ...Object.fromEntries(given) };
  const work = await planWork(config, selection, choices.shard ?? stored.plan.shard);
  work.plan = withDecisions(work.plan, stored.plan, choices, tagsIn(work.profiles));
  work.plan.tools_digest = stored.plan.tools_digest;
  work.plan.instructions_digest = stored.plan.instructions_digest;
  work.plan.tools = stored.plan.tools;
  const storedModel = (label: string): Plan["models"][number] | undefined =>
    stored.plan.models.find((model) => model.label === label);
  work.plan.models = work.plan.models.map((model) => {
    const earlier = storedModel(model.label);
    return earlier?.digest === model.digest ? earlier : model;
  });
  work.plan.max_cost = choices.maxCost ?? stored.plan.max_cost;

  const tasks = new Map(tasksOf(work).map((task) => [taskKey(task.id), task]));
  const summaries = new Map(stored.summaries.map((row) => [taskKey(row), row]));
  const having = (test: (row: RowSummary | undefined, task: Task) => boolean): Task[] =>
    [...tasks].filter(([key, task]) => test(summaries.get(key), task)).map(([, task]) => task);
  return {
    ...work,
    // Tasks that failed go last, so that one which fails every time cannot keep the others from running.
    toAnswer: [...having((row) => !row), ...having((row) => row?.status === "infra_error")],
    toJudge: having((row, task) => row?.status === "ok" && !!work.judge && needsJudge(row, task)).map(({ id }) => id),
    paidFor: stored.summaries,
    baseline: await baselineFor(choices.baseline, work, stored.baseline),
    sendsInstructions(model): boolean {
      const server = model.mcp ? storedModel(model.label) : stored.plan;
      return server?.tools_digest ? server.instructions_digest !== undefined : (model.mcp ?? config.mcp).instructions;
    },
    async *keptRows(plan): AsyncGenerator<Row> {
      for await (const row of rows()) {
        const kept = carriedOver(row, tasks.get(taskKey(row)), plan, source.name);
        if (kept) yield kept;
      }
    },
  };
}

function needsJudge({ judging, questionDigest: stored }: RowSummary, { profile, question }: Task): boolean {
  if (profile.dimensions.length > 0 && (judging === "pending" || judging === "off")) return true;
  if (!hasModelChecks(question)) return false;
  return judging === "pending" || stored !== questionDigest({ ...question, checks_digest: question.checksDigest });
}

/** The stored sweep as it was, but for its rubric and its gates. */
export async function rejudgeSchedule(config: Config, choices: Choices, source: Source): Promise<Schedule> {
  const { stored, rows } = await storedRows(source);
  if (!stored) throw noRows([source]);
  const profiles = await loadProfiles(config, stored.plan.profiles.map(({ name }) => name));
  const judge = judgeFor(profiles, config.judge);
  if (!judge) {
    throw new InputError(`${config.source.name}: --rejudge needs a judge and dimensions or model checks. Add them.`);
  }
  const byName = new Map(profiles.map((profile) => [profile.name, profile]));
  const plan: Plan = {
    ...stored.plan,
    profiles: stored.plan.profiles.map((planned) => ({ ...planned, ...rubricOf(byName.get(planned.name)!, judge) })),
    judge: judge.id,
    selection: { ...stored.plan.selection, no_judge: undefined, rejudge: true },
    max_cost: choices.maxCost,
  };
  const questions = new Map(
    profiles.map(({ name, questions }) => [name, new Map(questions.map((one) => [one.id, one]))]),
  );
  const gated = withDecisions(plan, undefined, choices, stored.summaries.flatMap(({ tags }) => tags ?? []));
  return {
    plan: gated,
    baseline: await baselineForStored(choices.baseline, gated, stored),
    profiles,
    models: [],
    judge,
    toAnswer: [],
    toJudge: stored.summaries.filter(({ status, profile, qid }) => {
      const question = questions.get(profile)!.get(qid);
      return status === "ok" && (byName.get(profile)!.dimensions.length > 0 || (question && hasModelChecks(question)));
    }),
    paidFor: [],
    sendsInstructions: () => false,
    async *keptRows(plan): AsyncGenerator<Row> {
      for await (const row of rows()) yield rejudged(row, questions.get(row.profile)!.get(row.qid), plan, source.name);
    },
  };
}

async function storedRows(source: Source): Promise<{ stored: Collected | undefined; rows(): AsyncIterable<Row> }> {
  const rowIndex = await scanRuns([source]);
  const stored = rowIndex.result();
  if (stored && stored.shards.length > 1) {
    throw new InputError(
      `${source.name}: holds the shards ${quote(stored.shards.join(", "))}. Use each shard's own file.`,
    );
  }
  async function* rows(): AsyncGenerator<Row> {
    for await (const line of currentLines([source], rowIndex)) {
      // The sweep stores its baseline anew when it ends.
      const { baseline: _baseline, ...row } = JSON.parse(line);
      yield row;
    }
  }
  return { stored, rows };
}

function tagsIn(profiles: Work["profiles"]): string[] {
  return profiles.flatMap(({ questions }) => questions.flatMap((question) => tagsOf(question) ?? []));
}
