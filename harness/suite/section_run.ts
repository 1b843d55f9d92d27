import { InputError } from "../../core/base/error.ts";
import { gathered } from "../../core/base/values.ts";
import type { Case } from "../../core/cases/case.ts";
import type { Definition } from "../../core/cases/schema.ts";
import type { RunContext } from "../../core/input/context.ts";
import { UntrustedJudge } from "../../core/llm/failure.ts";
import type { JudgeSettings } from "../../core/llm/settings.ts";
import type { Snapshot } from "../../core/results/runs/baseline/snapshot.ts";
import type { Sections } from "../../core/results/table.ts";
import { hasOpenChecks } from "../../core/scorers/grade.ts";
import type { BaselineResult } from "../../core/scores/baseline/result.ts";
import type { Suite } from "../../core/suite/suite.ts";
import { outage } from "../../core/trials/exchanges.ts";
import type { Trial } from "../../core/trials/trial.ts";
import { confirm, rescore } from "../run/follow_up.ts";
import type { Harness } from "../run/harness.ts";
import { IN_MEMORY, Runner } from "../run/runner.ts";
import type { LiveOptions } from "../run/settings.ts";
import { needsJudge, type Profile, type Target, type Task } from "../run/work.ts";

/** A section whose files are read and whose targets are checked. Nothing has been asked yet. */
export interface Evaluation<Part = unknown> {
  /** The tags and metrics of a section that asks a target, so that gates can be checked before any call. */
  offers?: { tags: string[]; has(metric: string): boolean };
  /** Gives nothing when outages left nothing to score. */
  run(): Promise<Part | undefined>;
  /**
   * Scores today's answers on the baseline's version of the edited cases. `edits` maps today's ids to the baseline's.
   */
  rescore?(baseline: Part, edits: Map<string, string>): Promise<Part | undefined>;
  /** Scores fresh repeats of the suspects, which are ids by variant. A section with rows keeps both of these in them. */
  askAgain?(suspects: Map<string, Set<string>>): Promise<Part | undefined>;
}

export interface SuiteBaseline {
  /** Its own `cases`, if they can be compared. */
  cases?: Snapshot;
  hasVotes: boolean;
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
    // An edit may have removed the last check that needs the judge, and the baseline's version still has it.
    const judgesEdits = run.baseline?.hasVotes && options.live &&
      (run.suite.judge ?? Deno.env.get("EVALSMITH_JUDGE_MODEL"));
    const judge = needsJudge(profile) || judgesEdits ? await judgeOf(run) : undefined;
    if (judge && !harness.access.openDisplay && !harness.access.allowsJudge) {
      throw new InputError(
        `${profile.file}: the checks rubric, grounded and correct need a judge model. ` +
          "Set judge.enabled to true in this call's arguments: a suite file alone cannot call it.",
      );
    }
    if (options.save !== undefined) profile.reading = { ...profile.reading, keepsLine: true };
    // The baseline's version of a case may read what today's does not.
    if (run.baseline) profile.reading = { ...profile.reading, keepsResults: true };
    const runner = run.resources.use(await Runner.prepare({ profiles: [profile], targets, judge }, harness));
    const models = targets.filter((target) => target.kind === "model");
    if (models.length > 0) await (await harness.session()).connect(models);
    if (judge && context.onlyValidates) context.onRead?.("judge", `${(await harness.judge(judge)).name}, not called`);
    return new SectionRun(run, runner, profile);
  }

  #isStarted = false;
  readonly #asBaseline = new Map<string, Case>();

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

  /** Confirms the suspects among `tasks`, each as the baseline had it if `rescore` has been given that. */
  async confirm(tasks: readonly Task[], ids: ReadonlySet<string> | undefined, repeatsSoFar: number): Promise<Task[]> {
    const suspects = tasks.filter(({ asked }) => ids?.has(asked.id))
      .map((task) => ({ ...task, asked: this.#asBaseline.get(task.asked.id) ?? task.asked }));
    return this.counted(await confirm(this.runner, suspects, repeatsSoFar));
  }

  /** Leaves out the cases of which some answer could not be scored on that version. */
  async rescore(tasks: readonly Task[], versionOf: (id: string) => Definition | undefined): Promise<Task[]> {
    const scored = (await rescore(this.runner, tasks, versionOf)).filter(({ trial }) => !hasOpenChecks(trial!));
    const [all, done] = [tasks, scored].map((some) => Map.groupBy(some, ({ asked }) => asked.id));
    const rescored = scored.filter(({ asked: { id } }) => done.get(id)!.length === all.get(id)!.length);
    for (const { asked } of rescored) this.#asBaseline.set(asked.id, asked);
    return rescored;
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
}

export function offersOf(cases: readonly Case[], has: (metric: string) => unknown): Evaluation["offers"] {
  return { tags: [...new Set(gathered(cases, ({ tags }) => tags))], has: (metric) => Boolean(has(metric)) };
}
