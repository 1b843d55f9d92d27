import { InputError, quote } from "../../core/base/error.ts";
import { judgedCheck } from "../../core/cases/case.ts";
import type { Plan, Selection, Shard } from "../../core/results/runs/plan.ts";
import { type Row, taskKey } from "../../core/results/runs/row.ts";
import { type Collected, noRows } from "../../core/results/runs/row_index.ts";
import { digestOfQuestion, type RowSummary } from "../../core/results/runs/row_summary.ts";
import { currentRows, scanRuns } from "../../core/results/runs/runs_reader.ts";
import { carriedOver, rejudged } from "./carry_over.ts";
import { type Config, loadProfiles, plannedTasks, type PlannedWork, planWork, rubricOf } from "./plan.ts";
import { keyOfTask, needsJudge, type Target, type Task } from "./work.ts";

/** What is left to do, and what is kept from an earlier run. */
export interface Schedule extends PlannedWork {
  /** Every task, though it may be done. */
  tasks: Task[];
  toAnswer: Task[];
  /** Their answers are stored. */
  toScore: Task[];
  /** What the runs file held, if one is resumed or judged again. */
  stored?: Collected;
  /** The rows that earlier runs of this same sweep paid for. */
  paidFor: RowSummary[];
  /** The stored rows as they belong in `plan`, which by then has its tools' digest. Refuses unlike ones. */
  keptRows(plan: Plan): AsyncIterable<Row> | Row[];
}

export interface Choices {
  selection: Selection;
  shard?: Shard;
  maxCost?: number;
  resume?: string;
  commit?: string;
}

/** The flags that a resumed run started with still hold, unless they are given again. */
export async function scheduleOf(config: Config, choices: Choices): Promise<Schedule> {
  const { resume: path } = choices;
  const { stored, rows } = path === undefined ? {} : await storedRows(path);
  const given = Object.entries(choices.selection).filter(([, value]) => value !== undefined);
  const selection = { ...stored?.plan.selection, ...Object.fromEntries(given) };
  const work = await planWork(config, selection, choices.shard ?? stored?.plan.shard ?? null);
  work.plan.max_cost = choices.maxCost ?? stored?.plan.max_cost;
  work.plan.commit = stored ? stored.plan.commit : choices.commit;
  const hasMoved = choices.commit && work.plan.commit && choices.commit !== work.plan.commit;
  if (hasMoved && work.targets.some(({ kind }) => kind !== "model" && kind !== "file")) {
    throw new InputError(
      `${path}: cannot resume: its answers are from the commit ${work.plan.commit}, and the target may have changed ` +
        "unseen. Start a new run, or give that --commit if it has not.",
    );
  }
  const all = plannedTasks(work);
  if (!stored) return { ...work, tasks: all, toAnswer: all, toScore: [], paidFor: [], keptRows: () => [] };

  const { tools, tools_digest, instructions_digest, models } = stored.plan;
  Object.assign(work.plan, { tools, tools_digest, instructions_digest });
  work.plan.models = work.plan.models.map((model) =>
    models.find(({ label, digest }) => label === model.label && digest === model.digest) ?? model
  );
  // A model that was not told its server's instructions is not told them halfway through.
  for (const target of work.targets) {
    if (target.kind !== "model") continue;
    const server = target.sharesServer ? stored.plan : models.find(({ label }) => label === target.label);
    if (target.mcp && server?.tools_digest) target.mcp.instructions = server.instructions_digest !== undefined;
  }

  const tasks = new Map(all.map((task) => [keyOfTask(task), task]));
  // A file or a command may have given more samples than were asked for.
  for (const row of stored.summaries.filter(({ repeat }) => repeat > stored.plan.repeats)) {
    const first = tasks.get(taskKey({ ...row, repeat: 1 }));
    if (first) tasks.getOrInsert(taskKey(row), { ...first, repeat: row.repeat });
  }
  const summaries = new Map(stored.summaries.map((row) => [taskKey(row), row]));
  const having = (test: (row: RowSummary | undefined, task: Task) => boolean): Task[] =>
    [...tasks].filter(([key, task]) => test(summaries.get(key), task)).map(([, task]) => task);
  return {
    ...work,
    stored,
    tasks: [...tasks.values()],
    // Tasks that failed go last, so that one which fails every time cannot keep the others from running.
    toAnswer: [...having((row) => !row), ...having((row) => row?.status === "infra_error")],
    toScore: having((row, task) => row?.status === "ok" && needsScoring(row, task, work.judge !== undefined)),
    paidFor: stored.summaries,
    async *keptRows(plan): AsyncGenerator<Row> {
      for await (const row of rows!()) {
        const kept = carriedOver(row, tasks.get(taskKey(row)), plan, path!);
        if (kept) yield kept;
      }
    },
  };
}

function needsScoring(
  { judging, questionDigest: stored }: RowSummary,
  { profile, asked }: Task,
  hasJudge: boolean,
): boolean {
  if (profile.scorers?.length) return true;
  if (judging === "pending") return hasJudge;
  if (judging === "off" && profile.dimensions?.length) return hasJudge;
  return judgedCheck(asked) !== undefined && stored !== digestOfQuestion(asked);
}

/** The stored sweep as it was, but for its rubric. It has no gates yet. */
export async function rejudgeSchedule(config: Config, path: string, maxCost: number | undefined): Promise<Schedule> {
  const { stored, rows } = await storedRows(path);
  if (!stored) throw noRows([{ name: path }]);
  const profiles = await loadProfiles(config, stored.plan.profiles.map(({ name }) => name));
  const { judge } = config;
  if (!judge || !profiles.some(needsJudge)) {
    throw new InputError(`${config.source.name}: --rejudge needs a judge and dimensions or model checks. Add them.`);
  }
  const byName = new Map(profiles.map((profile) => [profile.name, profile]));
  const plan: Plan = {
    ...stored.plan,
    profiles: stored.plan.profiles.map((planned) => ({ ...planned, ...rubricOf(byName.get(planned.name)!, judge) })),
    judge: judge.id,
    selection: { ...stored.plan.selection, no_judge: undefined, rejudge: true },
    max_cost: maxCost,
  };
  const cases = new Map(profiles.map(({ name, cases }) => [name, new Map(cases.map((one) => [one.id, one]))]));
  const tasks = stored.summaries.map((row): Task => {
    // The judge reads the question from the row, so one that has left the file can still be scored.
    const gone = {
      id: row.qid,
      input: row.question,
      question: row.question,
      checks: [],
      calls: undefined,
      definition: {},
    };
    const target: Target = { kind: "file", label: row.model, id: "", digest: "", trialsOf: () => [] };
    const asked = cases.get(row.profile)!.get(row.qid) ?? gone;
    return { profile: byName.get(row.profile)!, target, asked, index: row.question_index, repeat: row.repeat };
  });
  return {
    plan,
    stored,
    profiles,
    targets: [],
    judge,
    tasks,
    toAnswer: [],
    toScore: tasks.filter(({ profile, asked }, at) =>
      stored.summaries[at].status === "ok" && (profile.dimensions?.length || judgedCheck(asked))
    ),
    paidFor: [],
    async *keptRows(plan): AsyncGenerator<Row> {
      for await (const row of rows()) yield rejudged(row, cases.get(row.profile)!.get(row.qid), plan, path);
    },
  };
}

async function storedRows(path: string): Promise<{ stored: Collected | undefined; rows(): AsyncIterable<Row> }> {
  const source = { kind: "file", name: path, path } as const;
  const rowIndex = await scanRuns([source]);
  const stored = rowIndex.result();
  if (stored && stored.shards.length > 1) {
    throw new InputError(
      `${path}: holds the shards ${quote(stored.shards.join(", "))}. Use each shard's own file.`,
    );
  }
  async function* rows(): AsyncGenerator<Row> {
    // The sweep stores its baseline anew when it ends.
    for await (const row of currentRows([source], rowIndex)) yield Object.assign(row, { baseline: undefined });
  }
  return { stored, rows };
}
