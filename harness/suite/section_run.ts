import { InputError, quote } from "../../core/base/error.ts";
import { count, someOf } from "../../core/base/text.ts";
import { type Case, compileCase } from "../../core/cases/case.ts";
import { NO_OUTPUT } from "../../core/cases/checks/list.ts";
import type { Definition } from "../../core/cases/schema.ts";
import type { RunContext } from "../../core/input/context.ts";
import type { Source } from "../../core/input/source.ts";
import { MissingReply, UntrustedJudge } from "../../core/llm/failure.ts";
import type { JudgeSettings } from "../../core/llm/settings.ts";
import { mapGuarded } from "../../core/matching/guard.ts";
import { hasOpenChecks, lacksContext, NO_CONTEXT, regraded } from "../../core/scorers/grade.ts";
import type { Sections } from "../../core/results/table.ts";
import { FRESH_REPEATS } from "../../core/scores/baseline/drop_gate.ts";
import type { BaselineResult } from "../../core/scores/baseline/result.ts";
import type { ScoreTable } from "../../core/scores/table.ts";
import type { Suite } from "../../core/suite/suite.ts";
import { joinTurns, outage } from "../../core/trials/exchanges.ts";
import type { OutputLine } from "../../core/trials/output_line.ts";
import { OUTPUT_FORMS, type Outputs } from "../../core/trials/outputs_file.ts";
import type { Trial } from "../../core/trials/trial.ts";
import { Harness } from "../run/harness.ts";
import { Runner } from "../run/runner.ts";
import type { LiveOptions } from "../run/settings.ts";
import { askAgain } from "../run/stored_run.ts";
import { description, needsJudge, type Profile, type Stored, type Target, type Task } from "../run/work.ts";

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
  { suite, harness }: { suite: Partial<SuiteRun["suite"]>; harness: Harness },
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
    for (const target of targets.filter(({ kind }) => kind !== "file")) {
      (await import("./fit.ts")).requireFit(target, profile, options);
      if (context.onlyValidates) {
        context.onRead?.(target.label, `${count(profile.cases.length, "input")} for ${description(target)}, not run`);
      }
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
    return this.#counted(await this.runner.run(tasks));
  }

  /**
   * Asks the suspects among `tasks` again, unless they were repeated enough already. Gives nothing where a replay has no
   * such replies, as when its recording is from before they were asked for.
   */
  async askAgain(
    tasks: readonly Task[],
    isSuspect: (task: Task) => boolean | undefined,
    repeatsSoFar: number,
    repeats?: number,
  ): Promise<Task[] | undefined> {
    const asked = tasks.filter((task) => task.repeat === 1 && task.target.kind !== "file" && isSuspect(task));
    if (asked.length === 0 || (repeats === undefined && repeatsSoFar >= FRESH_REPEATS)) return undefined;
    const fresh = await askAgain(this.runner, asked, repeatsSoFar, repeats);
    return repeats === undefined && await this.#missedReply() ? undefined : this.#counted(fresh);
  }

  /** The tasks as they score on another version of their cases, bar those that cannot be scored on it. */
  async rescore(tasks: readonly Task[], definitionOf: (task: Task) => Definition | undefined): Promise<Task[]> {
    const rescored: Task[] = [];
    for (const task of tasks) {
      const definition = definitionOf(task);
      if (!definition) continue;
      const asked = {
        ...task.asked,
        turns: undefined,
        verify: undefined,
        ...await compileCase(task.asked, definition),
      };
      rescored.push({ ...task, asked });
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

  /** Counts the trials in the run's table of targets. */
  tally(target: Target, id: string, trial: Trial): void {
    if (target.kind !== "file") this.run.asked.getOrInsert(target, []).push([id, trial]);
  }

  /** Lets the run go on after a reply that its recording lacks. */
  async #missedReply(): Promise<boolean> {
    if (!(this.runner.fault instanceof MissingReply)) return false;
    this.runner.fault = undefined;
    (await this.run.harness.session()).stop.reason = undefined;
    return true;
  }

  #counted(tasks: Task[]): Task[] {
    if (this.runner.fault) throw this.runner.fault;
    for (const task of tasks) {
      task.trial ??= outage(this.runner.whyStopped(task.target) ?? "it was not asked");
      this.tally(task.target, task.asked.id, task.trial);
    }
    return tasks;
  }
}

export function offersOf(cases: readonly Case[], has: (metric: string) => unknown): Evaluation["offers"] {
  return { tags: [...new Set(cases.flatMap(({ tags = [] }) => tags))], has: (metric) => Boolean(has(metric)) };
}

/** A target whose answers are the lines of a file. With `turns`, an id's lines are its turns, and otherwise its samples. */
export function fileTarget(
  label: string,
  source: Source,
  outputs: Outputs,
  cases: readonly Case[],
  read: (line: OutputLine, asked: Case) => Trial,
): Stored {
  const trials = new Map<Case, Trial[]>();
  const withoutContext: string[] = [];
  for (const asked of cases) {
    const own = outputs.get(asked.id)?.map((line) => read(line, asked)) ?? [noOutput()];
    if (own.some((trial) => !trial.trace && lacksContext(asked, trial))) withoutContext.push(quote(asked.id));
    if (asked.turns && outputs.has(asked.id) && own.length !== asked.turns.length) {
      throw new InputError(
        `${source.name}: ${quote(asked.id)} has ${count(asked.turns.length, "turn")}. Give a line for each, in order.`,
      );
    }
    trials.set(asked, asked.turns ? [joinTurns(asked.turns, own)] : own);
  }
  if (withoutContext.length > 0) throw new InputError(`${source.name}: ${someOf(withoutContext)}: ${NO_CONTEXT}`);
  if (!cases.some(({ id }) => outputs.has(id))) {
    throw new InputError(
      `${source.name}: shares no id with the cases, whose first is ${quote(cases[0].id)}. ${OUTPUT_FORMS}`,
    );
  }
  return { kind: "file", label, id: `the file ${source.name}`, digest: "", trialsOf: (asked) => trials.get(asked)! };
}

/** It fails every check, and has made no call and found nothing. */
export function noOutput(why = NO_OUTPUT): Trial {
  return { status: "model_error", answer: null, errors: [why], transcript: [] };
}
