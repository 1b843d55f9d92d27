import { InputError } from "../../core/base/error.ts";
import { type Case, compileCase } from "../../core/cases/case.ts";
import type { Definition } from "../../core/cases/schema.ts";
import type { RunContext } from "../../core/input/context.ts";
import { MissingReply, UntrustedJudge } from "../../core/llm/failure.ts";
import type { JudgeSettings } from "../../core/llm/settings.ts";
import { mapGuarded } from "../../core/matching/guard.ts";
import type { Sections } from "../../core/results/table.ts";
import { hasOpenChecks, regraded } from "../../core/scorers/grade.ts";
import { FRESH_REPEATS } from "../../core/scores/baseline/drop_gate.ts";
import type { BaselineResult } from "../../core/scores/baseline/result.ts";
import type { ScoreTable } from "../../core/scores/table.ts";
import type { Suite } from "../../core/suite/suite.ts";
import { outage } from "../../core/trials/exchanges.ts";
import type { Trial } from "../../core/trials/trial.ts";
import type { Harness } from "../run/harness.ts";
import { IN_MEMORY, Runner } from "../run/runner.ts";
import type { LiveOptions } from "../run/settings.ts";
import { askAgain } from "../run/stored_run.ts";
import { needsJudge, type Profile, type Target, type Task } from "../run/work.ts";

/** A section whose files are read and whose targets are checked. Nothing has been asked yet. */
export interface Evaluation<Part = unknown> {
  /** The tags and metrics of a section that asks a target, so that gates can be checked before any call. */
  offers?: { tags: string[]; has(metric: string): boolean };
  /** Gives nothing when outages left nothing to score. */
  run(): Promise<Part | undefined>;
  /** Scores fresh repeats of the suspects, which are ids by variant. A section with rows keeps those in them instead. */
  askAgain?(suspects: Map<string, Set<string>>): Promise<Part | undefined>;
  /**
   * Scores today's answers on the baseline's version of the edited cases. `edits` maps today's ids to the baseline's.
   */
  rescore?(baseline: Part, edits: Map<string, string>): Promise<Part | undefined>;
}

export interface SuiteBaseline {
  /** The ids of the cases that may have broken by chance, by variant. */
  suspectsIn(after: ScoreTable): Map<string, Set<string>> | undefined;
  /** Compares today's sections with it, after following up on what their tables alone cannot show. */
  compare(now: Sections, evaluations: ReadonlyMap<string, Evaluation>): Promise<BaselineResult | undefined>;
}

/** What the flags add to `LiveOptions` for a suite. */
export interface SuiteOptions extends LiveOptions {
  save?: string;
  /** These three keep the suite's own cases in a runs file. */
  outdir?: string;
  resume?: string;
  shard?: string;
  margin?: number;
  commit?: string;
}

/** What the sections of one run of a suite share. */
export interface SuiteRun {
  suite: Suite;
  options: SuiteOptions;
  context: RunContext;
  harness: Harness;
  baseline?: SuiteBaseline;
  /** The trials of each target that was asked, with their cases' ids. */
  asked: Map<Target, [string, Trial][]>;
  /** A runs file that a resume has work to do on. */
  unfinished?: string;
  /** Ends with the run. */
  resources: AsyncDisposableStack;
}

/** The judge of a suite's checks, dimensions and pairs. */
export async function judgeOf(
  { suite, harness }: { suite: Partial<Suite>; harness: Harness },
): Promise<JudgeSettings> {
  const { providerOf, VARIABLES_PROVIDER, variablesJudge } = await import("../providers/judge_variables.ts");
  if (suite.judge?.id === undefined) return { ...variablesJudge(), ...suite.judge, provider: VARIABLES_PROVIDER };
  if (!harness.recordsJudge) return variablesJudge();
  const { id } = suite.judge;
  const refuse = (message: string): never => {
    throw new InputError(`${harness.settings.source.name}: judge: ${message}`);
  };
  return { ...suite.judge, id, provider: providerOf(suite.judge.provider, suite.providers!, refuse) };
}

/** Wraps a `Runner` for one section of a suite. */
export class SectionRun {
  static async prepare(run: SuiteRun, profile: Profile, targets: Target[]): Promise<SectionRun> {
    const { harness, context, options } = run;
    const judge = needsJudge(profile) ? await judgeOf(run) : undefined;
    if (judge && !harness.access.openDisplay && !harness.access.allowsJudge) {
      throw new InputError(
        `${profile.file}: the checks rubric, grounded and correct need a judge model. ` +
          "Set judge.enabled to true in this call's arguments: a suite file alone cannot call it.",
      );
    }
    if (options.save !== undefined) profile.reading = { ...profile.reading, keepsLine: true };
    const runner = run.resources.use(await Runner.prepare({ profiles: [profile], targets, judge }, harness));
    const models = targets.filter((target) => target.kind === "model");
    if (models.length > 0) await (await harness.session()).connect(models);
    if (judge && context.onlyValidates) context.onRead?.("judge", `${(await harness.judge(judge)).name}, not called`);
    return new SectionRun(run, runner, profile);
  }

  #isStarted = false;

  private constructor(readonly run: SuiteRun, readonly runner: Runner, readonly profile: Profile) {}

  async start(tasks: readonly Task[], planned?: number): Promise<void> {
    if (this.#isStarted) return;
    this.#isStarted = true;
    await this.runner.start(tasks, planned);
    const { gates, failOnDrop } = this.run.suite;
    // Of several targets side by side, a failed case decides nothing by itself.
    const failsCases = this.profile.name !== "cases" || this.runner.work.targets.length === 1;
    const refusal = await this.runner.trust?.test([...gates, ...failOnDrop], failsCases);
    if (refusal) throw new UntrustedJudge(`${refusal}.`);
  }

  /** Gives the tasks with their trials. One that was not tried has an outage. */
  async ask(tasks: readonly Task[]): Promise<Task[]> {
    await this.start(tasks);
    return this.counted(await this.runner.run(tasks));
  }

  /**
   * Asks the suspects among `tasks` again, unless they were repeated enough already. Gives nothing where a replay has no
   * such replies, as when its recording is from before they were asked for.
   */
  async askAgain(
    tasks: readonly Task[],
    isSuspect: (task: Task) => unknown,
    repeatsSoFar: number,
    repeats?: number,
  ): Promise<Task[] | undefined> {
    const asked = tasks.filter((task) => task.repeat === 1 && task.target.kind !== "file" && isSuspect(task));
    if (asked.length === 0 || (repeats === undefined && repeatsSoFar >= FRESH_REPEATS)) return undefined;
    const fresh = await askAgain(this.runner, asked, repeatsSoFar, repeats);
    return repeats === undefined && await this.#missedReply() ? undefined : this.counted(fresh);
  }

  /** The tasks as they score on another version of their cases, bar those that cannot be scored on it. */
  async rescore(tasks: readonly Task[], storedOf: (id: string) => Definition | undefined): Promise<Task[]> {
    const rescored: Task[] = [];
    for (const task of tasks) {
      const definition = storedOf(task.asked.id);
      if (definition) rescored.push({ ...task, asked: await compileCase(task.asked, definition) });
    }
    const was = new Map(tasks.map(({ asked }) => [asked.id, asked.definition]));
    const trials = mapGuarded(
      rescored,
      ({ asked, trial, profile }) => regraded(asked, trial!, was.get(asked.id), profile),
    );
    rescored.forEach((task, index) => {
      const trial = trials[index];
      task.trial = trial && hasOpenChecks(trial) ? { ...trial, judging: "pending" } : trial;
    });
    await this.runner.run([], rescored.filter(({ trial }) => trial?.judging === "pending"));
    await this.#missedReply();
    const isLost = ({ trial }: Task): boolean => !trial || trial.status === "infra_error" || hasOpenChecks(trial);
    const lost = new Set(rescored.filter(isLost).map(({ asked }) => asked.id));
    return rescored.filter(({ asked }) => !lost.has(asked.id));
  }

  /** Gives each task its trial from the store, and counts it in the run's table of targets. */
  counted(tasks: Task[], store = IN_MEMORY): Task[] {
    if (this.runner.fault) throw this.runner.fault;
    for (const task of tasks) {
      const { target, asked } = task;
      task.trial = store.get(task) ?? outage(this.runner.whyStopped(target) ?? "it was not asked");
      if (target.kind !== "file") this.run.asked.getOrInsert(target, []).push([asked.id, task.trial]);
    }
    return tasks;
  }

  /** Lets the run go on after a reply that its recording lacks. */
  async #missedReply(): Promise<boolean> {
    if (!(this.runner.fault instanceof MissingReply)) return false;
    this.runner.fault = undefined;
    (await this.run.harness.session()).stop.reason = undefined;
    return true;
  }
}

export function offersOf(cases: readonly Case[], has: (metric: string) => unknown): Evaluation["offers"] {
  return { tags: [...new Set(cases.flatMap(({ tags = [] }) => tags))], has: (metric) => Boolean(has(metric)) };
}
