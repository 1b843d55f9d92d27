import { allOrProblems, InputError } from "../../core/base/error.ts";
import { someOf } from "../../core/base/text.ts";
import { type Case, hasChecks, hasLabels } from "../../core/cases/case.ts";
import { readCases } from "../../core/cases/read.ts";
import { casesResultOf } from "../../core/results/cases/evaluate.ts";
import { type CasesResult, tableOfRows } from "../../core/results/cases/result.ts";
import { retrieval } from "../../core/results/retrieval/section.ts";
import { withDecisions } from "../../core/results/runs/gates.ts";
import { type Plan, shardOf } from "../../core/results/runs/plan.ts";
import { rowOf } from "../../core/results/runs/row.ts";
import { inPlanOrder } from "../../core/results/runs/row_summary.ts";
import { metricsOf } from "../../core/results/runs/scores.ts";
import { digestOf } from "../../core/stats/digest.ts";
import { gatedIn } from "../../core/suite/gates.ts";
import { outageLines, targetTally } from "../../core/suite/live/result.ts";
import type { CasesJob } from "../../core/suite/live/schema.ts";
import { isTarget } from "../../core/suite/live/targets.ts";
import { SECTION_KEYS } from "../../core/suite/schema.ts";
import { trialOf } from "../../core/trials/output_line.ts";
import { followUpRows } from "../run/follow_up.ts";
import { type Config, measuresFor, shareOf } from "../run/plan.ts";
import { IN_MEMORY, Runner } from "../run/runner.ts";
import { RunsFile } from "../run/runs_file.ts";
import { scheduleOf } from "../run/schedule.ts";
import { storeIn } from "../run/stored_run.ts";
import { keyOfTask, needsJudge, type Profile, type Store, type Target, type Task, tasksOf } from "../run/work.ts";
import { fileTarget, readWithOutputs } from "./file_target.ts";
import { saveAnswers, savedLine } from "./saved.ts";
import { type Evaluation, judgeOf, offersOf, SectionRun, type SuiteRun } from "./section_run.ts";
import { targetOf } from "./targets.ts";

/** A suite's own cases and targets, which are planned, resumed and sharded as a sweep's are. */
export async function prepareCases(job: CasesJob, run: SuiteRun): Promise<Evaluation<CasesResult>> {
  const { suite, options, harness } = run;
  const resumed = options.resume === undefined ? undefined : run.resources.use(new RunsFile(options.resume));
  const { profile, targets, outputsDigest } = await readWork(job, run);
  if (run.context.onlyValidates) await requireAnswers(profile, targets.filter(({ kind }) => kind === "file"), run);
  const config: Config = {
    source: harness.settings.source,
    suite: suite.name,
    providers: suite.providers!,
    run: { ...suite.run!, repeats: job.samples ?? suite.run!.repeats },
    judge: needsJudge(profile) ? await judgeOf(run) : undefined,
    targets,
    profiles: [{ name: profile.name, load: () => Promise.resolve(profile) }],
  };
  const shard = options.shard === undefined ? undefined : shardOf(options.shard);
  const others = SECTION_KEYS.filter((key) => key !== "cases" && Reflect.get(suite, key));
  if (shard && others.length > 0) {
    throw new InputError(
      `--shard splits only "cases", so no merged result would have ${someOf(others)}. Give "cases" a suite of its own.`,
    );
  }
  const schedule = await scheduleOf(config, {
    selection: {},
    shard,
    maxCost: options.maxCost,
    resume: options.resume,
    commit: options.commit,
  });
  const [planned] = schedule.plan.profiles;
  const has = (metric: string): boolean =>
    metricsOf(planned).some(({ name, appliesTo }) => name === metric && appliesTo(planned));
  const dropGates = suite.failOnDrop.filter(({ metric }) => has(metric));
  let plan: Plan = {
    ...withDecisions(schedule.plan, undefined, { margin: options.margin, acceptChanges: suite.acceptChanges }, []),
    gates: suite.gates.filter(({ metric }) => has(metric)),
    drop_gates: dropGates.length > 0 ? dropGates : undefined,
    outputs_digest: outputsDigest,
    other_sections: others.length > 0 ? others : undefined,
  };
  const section = await SectionRun.prepare(run, schedule.profiles[0], targets);
  const { runner } = section;
  if (options.live && plan.max_cost) {
    const { costCap } = await harness.session();
    costCap.cap = plan.max_cost * shareOf(plan);
    costCap.carryOver(schedule.paidFor);
  }
  const resultOf = (tasks: readonly Task[]): CasesResult => {
    const rows = tasks.map((task) => rowOf(task, task.trial!));
    return casesResultOf(plan, rows.sort(inPlanOrder(plan)), plan.shard);
  };
  let tasks: Task[];

  async function evaluate(): Promise<CasesResult> {
    await section.start(schedule.toAnswer, profile.cases.length * targets.length * plan.repeats);
    plan = runner.servers?.filledIn(plan) ?? plan;
    const outdir = options.outdir ?? (shard && USUAL_OUTDIR);
    const file = resumed ?? (outdir === undefined ? undefined : run.resources.use(RunsFile.create(outdir)));
    const store = file ? await storeIn(file, schedule, plan, runner, config.run) : IN_MEMORY;
    tasks = file ? await askInto(store) : await section.ask(schedule.toAnswer);
    // A file's errors are outages too, and the verdict must name them.
    for (const { target, asked, trial } of tasks) {
      if (target.kind === "file" && trial!.status === "infra_error") {
        run.asked.getOrInsert(target, []).push([asked.id, trial!]);
      }
    }
    await saveAnswers(run, tasks, savedLine);
    const result = await followedUp(resultOf(tasks), store);
    if (file) {
      await file.compact(plan);
      (await harness.session()).display.note(`wrote ${file.path}`);
    }
    const isWorthResuming = options.live && result.problem &&
      tasks.some(({ target, trial }) => target.kind !== "file" && trial!.status === "ok");
    if (isWorthResuming) run.unfinished = (file ?? await keepForResume(result)).path;
    return result;
  }

  async function askInto(store: Store): Promise<Task[]> {
    const answered = await runner.run(schedule.toAnswer, schedule.toScore, store);
    const byKey = new Map([...schedule.tasks, ...answered].map((task) => [keyOfTask(task), task]));
    return section.counted([...byKey.values()], store);
  }

  async function followedUp(result: CasesResult, store: Store): Promise<CasesResult> {
    const baseline = run.baseline?.cases;
    if (!baseline || result.problem) return result;
    const { fresh } = await followUpRows(runner, baseline, [tableOfRows(plan, result.rows)], tasks, store);
    section.counted(fresh);
    for (const task of tasks) task.trial = store.get(task);
    return tasks.some(({ trial }) => trial!.as_baseline) || fresh.length > 0 ? resultOf(tasks) : result;
  }

  /** Saves an unfinished run's rows, so that paid answers are not lost. */
  async function keepForResume({ rows }: CasesResult): Promise<RunsFile> {
    const file = run.resources.use(RunsFile.create(USUAL_OUTDIR));
    await file.start(rows.map((row) => ({ ...row, sweep: plan })));
    return file;
  }

  return { offers: offersOf(profile.cases, has), run: evaluate };
}

const USUAL_OUTDIR = "results";

/** Throws the outages that a run would find in files of outputs. It starts no scorer and asks no judge. */
async function requireAnswers(profile: Profile, files: Target[], { harness }: SuiteRun): Promise<void> {
  const unscored = { ...profile, commands: undefined };
  await using runner = await Runner.prepare({ profiles: [unscored], targets: files }, harness);
  const tasks = await runner.run(tasksOf(unscored, files));
  const problems = [...Map.groupBy(tasks, ({ target }) => target)].flatMap(([{ label, id }, own]) =>
    outageLines(targetTally(label, id, own.map(({ asked, trial }) => [asked.id, trial!])))
  );
  if (problems.length > 0) throw new InputError(problems);
}

async function readWork(
  job: CasesJob,
  run: SuiteRun,
): Promise<{ profile: Profile; targets: Target[]; outputsDigest?: string }> {
  const { context, suite } = run;
  const { scorers: commands, dimensions, docId, docText } = job;
  const isScored = Boolean(commands || dimensions?.length);
  const faultIn = (asked: Case): string | undefined =>
    isScored || hasChecks(asked) || hasLabels(asked)
      ? undefined
      : "there is no check or label, so the case cannot fail. Add one.";
  const read = (): Promise<Case[]> => readCases(job.cases, { defaults: job, faultIn }, context);
  const { cases, files } = await readWithOutputs(job.targets, read, context);
  const reading = { docId, docText, keepsResults: true };
  const measures = measuresFor(cases, job, gatedIn(suite, retrieval));
  const profile = {
    name: "cases",
    file: job.cases.name,
    cases,
    dimensions,
    measures,
    commands,
    scorers: commands && Object.keys(commands),
    forbid: job.forbid,
    reading,
  };
  const targets = await allOrProblems(
    Object.entries(job.targets).map(([name, source]) => async () => {
      if (isTarget(source)) return await targetOf(name, source.target, profile, run);
      return fileTarget(name, source, files.get(name)!, cases, (line, asked) => trialOf(line, asked, reading));
    }),
  );
  const lines = [...files.values()].map((outputs) => [...outputs]);
  return { profile, targets, outputsDigest: files.size > 0 ? digestOf(JSON.stringify(lines)) : undefined };
}
