import { allOrProblems, InputError, quote } from "../../core/base/error.ts";
import { hasLabels, limitsCalls } from "../../core/cases/case.ts";
import { MissingReply } from "../../core/llm/failure.ts";
import { mapGuarded } from "../../core/matching/guard.ts";
import { graded, hasOpenChecks, withoutMarks } from "../../core/scorers/grade.ts";
import { unjudged } from "../../core/scorers/judge/votes.ts";
import { spendOf } from "../../core/trials/exchanges.ts";
import type { Trial } from "../../core/trials/trial.ts";
import type { Answerer } from "../targets/answerer.ts";
import type { Servers } from "../targets/model/servers.ts";
import type { Harness } from "./harness.ts";
import type { Judge } from "./judge.ts";
import type { JudgeTrust } from "./judge_trust.ts";
import { Breaker, type Failure } from "./stop.ts";
import { Progress } from "./progress.ts";
import { type Answer, withVerdicts } from "./secrets.ts";
import type { Session } from "./session.ts";
import { dimensionNames, idOfTask, inParallel, type Store, type Target, type Task, type Work } from "./work.ts";

export const IN_MEMORY: Store = { get: (task) => task.trial, put: (task, trial) => task.trial = trial };

/** What is done for each task, in order. */
type Steps = readonly ("answer" | "judge")[];

/** Asks targets, scores what they give, and stores each answer and each verdict the moment it has it. */
export class Runner implements AsyncDisposable {
  /** Why some of the work was not tried. */
  readonly stops: string[] = [];
  /** A mistake in the cases or settings that ended the work. It is among `stops` too. */
  fault: InputError | undefined;
  servers: Servers | undefined;
  readonly #answerers = new Map<Target, Answerer>();
  readonly #breakers = new Map<Target | Judge, Breaker>();
  #session: Session | undefined;
  /** Present with a judge, whose test comes before any task. */
  trust: JudgeTrust | undefined;
  #store = IN_MEMORY;

  /** Finds every fault that can be found before anything is started or sent. */
  static async prepare(work: Work, harness: Harness): Promise<Runner> {
    const runner = new Runner(work, harness);
    const isAsked = ({ kind }: Target): boolean => kind !== "file";
    const needsSession = work.targets.some(isAsked) || runner.#hasScorers;
    if (needsSession || (work.judge && harness.recordsJudge)) runner.#session = await harness.session();
    await allOrProblems(
      work.targets.filter(isAsked).map((target) => async () => {
        const { answererOf } = await import("../targets/kinds.ts");
        runner.#answerers.set(target, await answererOf(target, work, runner.#session!, () => runner.servers!));
      }),
    );
    if (work.judge) runner.trust = await (await import("./judge_trust.ts")).JudgeTrust.prepare(work, harness);
    return runner;
  }

  private constructor(readonly work: Work, readonly harness: Harness) {}

  get #hasScorers(): boolean {
    return this.work.profiles.some(({ commands }) => commands);
  }

  /** Starts the models' MCP servers, and refuses what would make the results mean nothing. */
  async start(toAnswer: readonly Task[], plannedTasks = toAnswer.length): Promise<void> {
    if (!this.work.targets.some((target) => target.kind === "model" && target.mcp)) return;
    const { Servers } = await import("../targets/model/servers.ts");
    this.servers = await Servers.open(this.work.targets, toAnswer, this.#session!);
    this.servers.check(this.work.profiles, toAnswer.length > 0 && plannedTasks > 1);
  }

  /** Gives the tasks that now have an answer, with one more for each further sample that a target gave. */
  async run(toAnswer: readonly Task[], toScore: readonly Task[] = [], store: Store = IN_MEMORY): Promise<Task[]> {
    this.#store = store;
    const session = this.#session;
    // The judge comes after the user's scorers, which take all answers at once.
    const judgesLast = this.#hasScorers;
    const asked = toAnswer.filter(({ target }) => target.kind !== "file").length + (judgesLast ? 0 : toScore.length);
    // A replay is over at once.
    using progress = session?.options.live && asked > 0
      ? new Progress(asked, session.costCap, session.display)
      : undefined;
    const batched = await this.#askBatches(toAnswer, progress);
    const single = toAnswer.filter(({ target }) => this.#answerers.get(target)?.answer);
    const pending = (more: readonly Task[] = []): Task[] =>
      [...toScore, ...batched, ...more].filter((task) => store.get(task)?.judging === "pending");
    if (!judgesLast) await this.#workThrough(pending(), ["judge"], toScore.length > 0 ? progress : undefined);
    await this.#workThrough(single, judgesLast ? ["answer"] : ["answer", "judge"], progress);
    for (const task of single) this.#withdrawIfDown(task);
    if (judgesLast) {
      const { runScorers } = await import("./scorers.ts");
      this.stops.push(...await runScorers(pending(single), store, session!));
      await this.#workThrough(pending(single), ["judge"]);
    }
    const ended = this.#endings;
    this.stops.push(...ended.filter((reason) => !this.stops.includes(reason)));
    // A sweep lists its stops, but a suite's verdict is drawn from its trials.
    for (const task of ended.length > 0 && this.trust?.judge.sharesVotes ? pending(single) : []) {
      const trial = store.get(task)!;
      store.put(task, { ...trial, judge_error: trial.judge_error || ended[0] });
    }
    return [...batched, ...single];
  }

  /** Lets the run go on after a reply that its recording lacks, and says whether one was. */
  excuseMissingReply(): boolean {
    if (!(this.fault instanceof MissingReply)) return false;
    this.stops.splice(this.stops.indexOf(this.fault.message));
    this.fault = this.#session!.stop.reason = undefined;
    return true;
  }

  /** Why a target's remaining tasks were not tried. */
  whyStopped(target: Target): string | undefined {
    return this.#breakers.get(target)?.stopped ?? this.stops.at(-1);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.servers?.[Symbol.asyncDispose]();
    for (const { close } of this.#answerers.values()) await close?.();
  }

  /** Why nothing more may be sent. */
  get #endings(): string[] {
    const { stop, costCap } = this.#session ?? {};
    return [stop?.reason, costCap?.broken ?? costCap?.exhausted].filter((reason) => reason !== undefined);
  }

  /** Answers the tasks of the targets that take them all at once, which are files and commands. */
  async #askBatches(toAnswer: readonly Task[], progress: Progress | undefined): Promise<Task[]> {
    const batched: Task[] = [];
    for (const [target, tasks] of Map.groupBy(toAnswer, ({ target }) => target)) {
      const samples = target.kind === "file"
        ? tasks.map(({ asked, repeat }) => repeat === 1 ? target.trialsOf(asked) : [])
        : await this.#answerers.get(target)!.answerAll?.(tasks, progress) ?? [];
      const answers: { task: Task; answer: Answer }[] = [];
      samples.forEach((own, index) =>
        own.forEach((answer, more) => {
          const task = tasks[index];
          answers.push({ task: more === 0 ? task : { ...task, repeat: task.repeat + more }, answer });
        })
      );
      // A line may leave out an empty list. When no line has the field, the target does not report it.
      const hasTraces = answers.some(({ answer }) => answer.trace);
      const hasHits = !hasTraces && answers.some(({ answer }) => answer.retrieved);
      for (const { task, answer } of hasTraces || hasHits ? answers : []) {
        for (const trial of [answer, answer.raw ?? answer]) {
          if (hasTraces && !trial.trace && !limitsCalls(task.asked)) trial.trace = [];
          if (hasHits && hasLabels(task.asked)) trial.retrieved ??= [];
        }
      }
      const placeOf = ({ task }: { task: Task }): string => `${task.profile.file}: case ${quote(task.asked.id)}`;
      mapGuarded(answers, ({ task, answer }) => this.#marked(task, answer), placeOf).forEach((trial, index) => {
        this.#store.put(answers[index].task, trial);
        batched.push(answers[index].task);
      });
    }
    return batched;
  }

  /** Gives nothing if the run stopped before the task began. */
  async #askOne(task: Task): Promise<Trial | undefined> {
    let trial: Trial | undefined;
    await this.#answerers.get(task.target)!.answer!(task, (answer, failure) => {
      this.#record(task.target, failure);
      try {
        [trial] = mapGuarded([answer], () => this.#marked(task, answer));
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
        // A check that timed out stops the run, but the answer is kept for a resume.
        const errors = [...answer.errors, error.message];
        const unchecked = { ...answer, raw: undefined, passed: false, errors, checks_digest: "" };
        this.#store.put(task, this.#unjudged(task, unchecked));
        throw error;
      }
      this.#store.put(task, trial);
    });
    return trial;
  }

  #marked(task: Task, answer: Answer): Trial {
    const { asked, profile } = task;
    const earlier = this.#store.get(task);
    let trial = graded(asked, answer, profile, earlier);
    if (answer.raw) {
      trial = withVerdicts({ ...trial, raw: undefined } as Trial, graded(asked, answer.raw, profile, earlier));
    }
    if (profile.dimensions?.length || hasOpenChecks(trial)) this.#unjudged(task, trial);
    if (earlier) {
      const { spend, spendKnown } = spendOf(earlier);
      trial.earlier_cost_usd = spend;
      trial.has_unknown_spend ||= !spendKnown || undefined;
      trial.server_restarts = (earlier.server_restarts ?? 0) + (trial.server_restarts ?? 0) || undefined;
    }
    return trial;
  }

  #unjudged({ profile }: Task, trial: Trial): Trial {
    return Object.assign(trial, unjudged(trial, dimensionNames(profile), this.trust !== undefined));
  }

  async #workThrough(tasks: readonly Task[], steps: Steps, progress?: Progress): Promise<void> {
    const concurrency = steps[0] === "answer" ? this.#session?.run.concurrency : this.trust?.judge.concurrency;
    await inParallel(tasks.values(), concurrency ?? 0, () => this.fault ?? this.#endings[0], async (task) => {
      try {
        const trial = await this.#runOne(task, steps);
        const isOpen = steps.at(-1) === "judge" && trial?.judging === "pending";
        if (trial) progress?.finish(trial.status !== "infra_error" && !isOpen);
        else progress?.skip();
      } catch (error) {
        // The other workers still store what they have paid for.
        this.#session?.stop.request(error instanceof InputError ? error.message : "the run failed");
        if (!(error instanceof InputError)) throw error;
        this.fault ??= error;
      }
    });
  }

  /** Gives nothing for a task that was not tried. */
  async #runOne(task: Task, steps: Steps): Promise<Trial | undefined> {
    const { stop, costCap } = this.#session ?? {};
    const { trust } = this;
    const needsAnswer = steps[0] === "answer";
    const isOff = (): unknown => stop?.reason || this.#breakerOf(needsAnswer ? task.target : trust!.judge).stopped;
    if (isOff()) return undefined;
    const release = await costCap?.admit(idOfTask(task), needsAnswer);
    let trial: Trial | undefined;
    try {
      if ((costCap && !release) || isOff()) return undefined;
      trial = needsAnswer ? await this.#askOne(task) : this.#store.get(task);
      if (steps.at(-1) !== "judge" || trial?.judging !== "pending" || this.#breakerOf(trust!.judge).stopped) {
        return trial;
      }
      const scored = await trust!.judge.score(task, trial);
      this.#record(trust!.judge, scored.failure);
      trial = trust!.marked(task, scored.trial);
      this.#store.put(task, trial);
      return trial;
    } finally {
      release?.(trial);
    }
  }

  #breakerOf(asked: Target | Judge): Breaker {
    // One check with no vote leaves a suite undecided, so its judge is not asked again after an outage.
    return this.#breakers.getOrInsertComputed(asked, () => new Breaker("kind" in asked || !asked.sharesVotes));
  }

  #record(asked: Target | Judge, failure: Failure | undefined): void {
    const { stop, costCap, display } = this.#session ?? {};
    if (stop?.reason || costCap?.broken || !this.#breakerOf(asked).record(failure)) return;
    const name = "kind" in asked
      ? `the ${asked.kind === "model" ? "model" : "target"} ${asked.label}`
      : `the judge ${asked.settings.id}`;
    this.stops.push(`${name} was stopped: ${failure!.message}`);
    display?.note(this.stops.at(-1)!);
  }

  /** An answer that was given while its server's back end was down becomes an outage. What it cost is kept. */
  #withdrawIfDown(task: Task): void {
    const reason = this.servers?.of(task.target.label)?.watch?.outageOf(task);
    const trial = reason && this.#store.get(task);
    if (!trial || trial.status === "infra_error") return;
    const errors = [...trial.errors, reason];
    const earlier_cost_usd = (trial.earlier_cost_usd ?? 0) + (trial.judge_cost_usd ?? 0);
    const withdrawn = withoutMarks({ ...trial, status: "infra_error", withdrawn: true, errors, earlier_cost_usd });
    this.#store.put(task, this.#unjudged(task, withdrawn));
  }
}
