import { allOrProblems } from "../../core/base/error.ts";
import type { RunContext } from "../../core/input/context.ts";
import type { Complete, ModelContext } from "../../core/llm/model.ts";
import type { Section } from "../../core/scores/section.ts";
import type { Jobs } from "../../core/sections/table.ts";
import type { LiveResult } from "../../core/suite/live/result.ts";
import { targetsIn } from "../../core/suite/live/targets.ts";
import { type Harness, notRun } from "../../core/suite/run.ts";
import type { Suite } from "../../core/suite/suite.ts";
import type { Display } from "../control/progress.ts";
import { checkOptions, type LiveOptions } from "./options.ts";
import type { Evaluation, LiveSection, Services } from "./sections/section.ts";
import type { Session } from "./session.ts";
import type { Tally } from "./tally.ts";

/** A section with no entry has no targets. */
const LIVE_SECTIONS: Partial<Record<keyof Jobs, () => Promise<LiveSection<never>>>> = {
  retrieval: async () => (await import("./sections/retrieval.ts")).liveRetrieval,
  compare: async () => (await import("./sections/retrieval.ts")).liveCompare,
  agent: async () => (await import("./sections/agent.ts")).liveAgent,
  prompts: async () => (await import("./sections/prompts.ts")).livePrompts,
};

/** Calls a suite's targets and its judge. It loads nothing more, and reads no variable, until one is needed. */
export class TargetHarness implements Harness {
  /** The context to run the suite in. */
  readonly context: ModelContext;
  readonly #evaluations = new Map<string, Evaluation>();
  readonly #tallies: Tally[] = [];
  readonly #filesRead: string[] = [];
  #session: Promise<Session> | undefined;
  #judge: Promise<Complete> | undefined;

  constructor(
    readonly suite: Suite,
    readonly options: LiveOptions,
    context: RunContext,
    readonly openDisplay: () => Promise<Display>,
  ) {
    checkOptions(options);
    // A model can be replayed. We cannot see what has changed inside anything else.
    const refused = targetsIn(suite).filter(({ target }) => !("model" in target));
    if (refused.length > 0 && !options.live && !context.onlyValidates) throw notRun(refused);
    const onRead = (name: string, description: string): void => {
      this.#filesRead.push(name);
      context.onRead?.(name, description);
    };
    const judgeClient = (): Promise<Complete> => this.#judge ??= this.#openJudge();
    this.context = { ...context, onRead, judgeClient, judgeConcurrency: options.concurrency };
  }

  async prepare(): Promise<void> {
    const targets = targetsIn(this.suite);
    if (targets.length === 0) return;
    const { System } = await import("./system.ts");
    const session = await this.#openSession();
    const prepare: Services["prepare"] = async (target, questions) => {
      const { name } = targets.find((one) => one.target === target)!;
      const system = await System.prepare(name, target, questions, session);
      this.#tallies.push(system.tally);
      return system;
    };
    await allOrProblems([...new Set(targets.map(({ section }) => section))].map((key) => async () => {
      const section = await LIVE_SECTIONS[key]!();
      this.#evaluations.set(key, await section(this.suite[key] as never, { context: this.context, prepare }));
    }));
    if (this.options.save !== undefined) {
      const { checkSaveFolder } = await import("./saved.ts");
      checkSaveFolder(this.options.save, this.suite, this.#filesRead);
    }
  }

  readonly evaluate = async ({ key }: Section, _job: unknown, gatedMetrics: readonly string[]): Promise<unknown> =>
    this.context.onlyValidates ? undefined : await this.#evaluations.get(key)!(gatedMetrics);

  result(): LiveResult | undefined {
    // A replay that had no vote of the judge's called nothing.
    const targets = this.#tallies.map((tally) => tally.result()).filter(({ name, calls }) =>
      calls > 0 || name !== "judge"
    );
    return targets.length === 0 ? undefined : { targets };
  }

  async [Symbol.asyncDispose](): Promise<void> {
    (await this.#session?.catch(() => undefined))?.[Symbol.dispose]();
  }

  #openSession(): Promise<Session> {
    return this.#session ??= import("./session.ts").then(async ({ Session }) =>
      await Session.open(this.suite, this.options, this.context, await this.openDisplay())
    );
  }

  async #openJudge(): Promise<Complete> {
    const { recordedJudge } = await import("./judge.ts");
    const { complete, tally } = await recordedJudge(await this.#openSession());
    this.#tallies.push(tally);
    return complete;
  }
}
