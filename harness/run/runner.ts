import type { JudgeTrust } from "./judge_trust.ts";
import { allOrProblems, InputError, quote } from "../../core/base/error.ts";
import { hasLabels } from "../../core/cases/case.ts";
import { mapGuarded } from "../../core/matching/guard.ts";
import { graded, hasOpenChecks, withoutMarks } from "../../core/scorers/grade.ts";
import { unjudged } from "../../core/scorers/judge/votes.ts";
import { spendOf } from "../../core/trials/exchanges.ts";
import type { Trial } from "../../core/trials/trial.ts";
import type { Answerer } from "../targets/answerer.ts";
import { Servers } from "../targets/model/servers.ts";
import { Harness } from "./harness.ts";
import { Judge } from "./judge.ts";
import { Breaker, type Failure } from "./outage.ts";
import { Progress } from "./progress.ts";
import { type Answer, withVerdicts } from "./secrets.ts";
import { Session } from "./session.ts";
import { dimensionNames, idOfTask, type Store, type Target, type Task, type Work } from "./work.ts";
export const IN_MEMORY: Store = { get: (task) => task.trial, put: (task, trial) => task.trial = trial };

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
  #judge: Judge | undefined;
  /** Present with a judge, whose test comes before any task. */
  trust: JudgeTrust | undefined;

  /** Finds every fault that can be found before anything is started or sent. */
  static async prepare(work: Work, harness: Harness): Promise<Runner> {
    const runner = new Runner(work, harness);
    const isAsked = ({ kind }: Target): boolean => kind !== "file";
    const needsSession = work.targets.some(isAsked) || work.profiles.some(({ commands }) => commands);
    if (needsSession || (work.judge && harness.recordsJudge)) runner.#session = await harness.session();
    await allOrProblems(
      work.targets.filter(isAsked).map((target) => async () => {
        const { answererOf } = await import("../targets/kinds.ts");
        runner.#answerers.set(target, await answererOf(target, work, runner.#session!, () => runner.servers!));
      }),
    );
    if (work.judge) {
      runner.#judge = await harness.judge(work.judge);
      runner.trust = await (await import("./judge_trust.ts")).JudgeTrust.prepare(runner.#judge, work, harness);
    }
    return runner;
  }

  private constructor(readonly work: Work, readonly harness: Harness) {}

  /** Starts the models' MCP servers, and refuses what would make the results mean nothing. */
  async start(toAnswer: readonly Task[], plannedTasks = toAnswer.length): Promise<void> {
    if (!this.work.targets.some((target) => target.kind === "model" && target.mcp)) return;
    const { Servers } = await import("../targets/model/servers.ts");
    this.servers = await Servers.open(this.work.targets, toAnswer, this.#session!);
    this.servers.check(this.work.profiles, toAnswer.length > 0 && plannedTasks > 1);
  }

  /** Gives the tasks that now have an answer, with one more for each further sample that a target gave. */
  async run(toAnswer: readonly Task[], toScore: readonly Task[] = [], store: Store = IN_MEMORY): Promise<Task[]> {
    const session = this.#session;
    const hasScorers = this.work.profiles.some(({ commands }) => commands);
    const asked = toAnswer.filter(({ target }) => target.kind !== "file").length + (hasScorers ? 0 : toScore.length);
    // A replay is over at once.
    using progress = session?.options.live && asked > 0
      ? new Progress(asked, session.costCap, session.display)
      : undefined;
    const batched: Task[] = [];
    const single = toAnswer.filter(({ target }) => this.#answerers.get(target)?.answer);
    for (const [target, tasks] of Map.groupBy(toAnswer, ({ target }) => target)) {
      const { answer, answerAll } = this.#answerers.get(target) ?? {};
      if (answer) continue;
      const given = target.kind === "file"
        ? tasks.map(({ asked, repeat }) => repeat === 1 ? target.trialsOf(asked) : [])
        : await answerAll!(tasks, progress);
      for (const task of this.#keepAll(tasks, given, store)) batched.push(task);
    }

    const isPending = (task: Task): boolean => store.get(task)?.judging === "pending";
    if (!hasScorers) {
      await this.#workThrough(
        [...toScore, ...batched].filter(isPending),
        false,
        store,
        toScore.length > 0 ? progress : undefined,
      );
    }
    await this.#workThrough(single, true, store, progress, !hasScorers);
    this.#withdrawOutage(single, store);
    if (hasScorers) {
      const all = [...toScore, ...batched, ...single];
      const { runScorers } = await import("./scorers.ts");
      this.stops.push(...await runScorers(all.filter(isPending), store, session!));
      await this.#workThrough(all.filter(isPending), false, store);
    }
    const ended = [session?.stop.reason, session?.costCap.broken ?? session?.costCap.exhausted];
    this.stops.push(...ended.filter((reason) => reason !== undefined).filter((reason) => !this.stops.includes(reason)));
    const why = ended.find(Boolean);
    // A sweep lists its stops, but a suite's verdict is drawn from its trials.
    if (why && this.#judge?.sharesVotes) {
      for (const task of [...toScore, ...batched, ...single].filter(isPending)) {
        const trial = store.get(task)!;
        if (!trial.judge_error) store.put(task, { ...trial, judge_error: why });
      }
    }
    return [...batched, ...single];
  }

  /** Why a target's remaining tasks were not tried. */
  whyStopped(target: Target): string | undefined {
    return this.#breakers.get(target)?.stopped ?? this.stops.at(-1);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.servers?.[Symbol.asyncDispose]();
    for (const { close } of this.#answerers.values()) await close?.();
  }

  #keepAll(tasks: readonly Task[], given: readonly Answer[][], store: Store): Task[] {
    const answers: [Task, Answer][] = [];
    tasks.forEach((task, index) =>
      given[index].forEach((answer, more) =>
        answers.push([more === 0 ? task : { ...task, repeat: task.repeat + more }, answer])
      )
    );
    // A line may leave out an empty list. When no line has the field, the target does not report it.
    const reports = (field: "trace" | "retrieved"): boolean => answers.some(([, answer]) => answer[field]);
    const [hasTraces, hasHits] = [reports("trace"), reports("retrieved")];
    for (const [{ asked }, answer] of hasTraces || hasHits ? answers : []) {
      for (const trial of [answer, answer.raw ?? answer]) {
        if (hasTraces) trial.trace ??= [];
        if (hasHits && !trial.trace && hasLabels(asked)) trial.retrieved ??= [];
      }
    }
    const placeOf = ([{ profile, asked }]: [Task, Answer]): string => `${profile.file}: case ${quote(asked.id)}`;
    const trials = mapGuarded(answers, ([task, answer]) => this.#marked(task, answer, store.get(task)), placeOf);
    return answers.map(([task], index) => {
      store.put(task, trials[index]);
      return task;
    });
  }

  #keep(task: Task, answer: Answer, store: Store): void {
    const earlier = store.get(task);
    try {
      store.put(task, mapGuarded([answer], () => this.#marked(task, answer, earlier))[0]);
    } catch (error) {
      // A check that timed out stops the run, but the answer is kept for a resume.
      if (error instanceof InputError) {
        const unchecked = {
          ...answer,
          raw: undefined,
          passed: false,
          errors: [...answer.errors, error.message],
          checks_digest: "",
        };
        store.put(task, { ...unchecked, ...unjudged(answer, dimensionNames(task.profile), this.#judge !== undefined) });
      }
      throw error;
    }
  }

  #marked({ asked, profile }: Task, answer: Answer, earlier: Trial | undefined): Trial {
    let trial = graded(asked, answer, profile, earlier);
    if (answer.raw) {
      trial = withVerdicts({ ...trial, raw: undefined } as Trial, graded(asked, answer.raw, profile, earlier));
    }
    if (profile.dimensions?.length || hasOpenChecks(trial)) {
      Object.assign(trial, unjudged(trial, dimensionNames(profile), this.#judge !== undefined));
    }
    if (earlier) {
      const { spend, spendKnown } = spendOf(earlier);
      trial.earlier_cost_usd = spend;
      trial.has_unknown_spend ||= !spendKnown || undefined;
      trial.server_restarts = (earlier.server_restarts ?? 0) + (trial.server_restarts ?? 0) || undefined;
    }
    return trial;
  }

  /** Runs the tasks concurrently. Without `needAnswers` they are only judged. */
  async #workThrough(
    tasks: readonly Task[],
    needAnswers: boolean,
    store: Store,
    progress?: Progress,
    judges = true,
  ): Promise<void> {
    const session = this.#session;
    if (tasks.length === 0 || (!needAnswers && !this.#judge)) return;
    const queue = tasks.values();
    const work = async (): Promise<void> => {
      try {
        for (const task of queue) {
          if (this.fault || session?.stop.reason || session?.costCap.broken || session?.costCap.exhausted) return;
          const trial = await this.#runOne(task, needAnswers, judges, store);
          if (trial) progress?.finish(trial.status !== "infra_error" && !(judges && trial.judging === "pending"));
          else progress?.skip();
        }
      } catch (error) {
        // The other workers still store what they have paid for.
        session?.stop.request(error instanceof InputError ? error.message : "the run failed");
        if (!(error instanceof InputError)) throw error;
        this.fault ??= error;
      }
    };
    const concurrency = needAnswers ? session!.run.concurrency : this.#judge!.concurrency;
    const workers = await Promise.allSettled(Array.from({ length: concurrency }, work));
    for (const worker of workers) if (worker.status === "rejected") throw worker.reason;
  }

  /** Gives nothing for a task that was not tried. */
  async #runOne(task: Task, needsAnswer: boolean, judges: boolean, store: Store): Promise<Trial | undefined> {
    const { stop, costCap } = this.#session ?? {};
    const judge = this.#judge!;
    const isOff = (): boolean => Boolean(stop?.reason || this.#breakerOf(needsAnswer ? task.target : judge).stopped);
    if (isOff()) return undefined;
    const release = await costCap?.admit(idOfTask(task), needsAnswer);
    let trial: Trial | undefined;
    try {
      if ((costCap && !release) || isOff()) return undefined;
      if (needsAnswer) {
        let isAnswered = false;
        await this.#answerers.get(task.target)!.answer!(task, (answer, failure) => {
          isAnswered = true;
          this.#record(task.target, failure);
          this.#keep(task, answer, store);
        });
        if (!isAnswered) return undefined;
      }
      trial = store.get(task)!;
      if (!judges || trial.judging !== "pending" || this.#breakerOf(judge).stopped) return trial;
      const scored = await judge.score(task, trial);
      this.#record(judge, scored.failure);
      trial = this.trust!.marked(task, scored.trial);
      store.put(task, trial);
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

  /** Turns the answers that were given while a server's back end was down into outages. What they cost is kept. */
  #withdrawOutage(tasks: readonly Task[], store: Store): void {
    for (const { reason, affected } of this.servers?.all.flatMap(({ watch }) => watch.conclude() ?? []) ?? []) {
      for (const task of tasks.filter((one) => affected.has(one))) {
        const trial = store.get(task);
        if (!trial || trial.status === "infra_error") continue;
        const earlier_cost_usd = (trial.earlier_cost_usd ?? 0) + (trial.judge_cost_usd ?? 0);
        const withdrawn = withoutMarks({
          ...trial,
          status: "infra_error",
          withdrawn: true,
          errors: [...trial.errors, reason],
          earlier_cost_usd,
        });
        store.put(task, { ...withdrawn, ...unjudged(withdrawn, dimensionNames(task.profile), false) });
      }
    }
  }
}
