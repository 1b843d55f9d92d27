import { InputError } from "../../core/base/error.ts";
import type { Complete } from "../../core/llm/model.ts";
import type { Caller } from "../../core/llm/settings.ts";
import { isFinished, type Row, type TaskId } from "../../core/sections/sweep/row.ts";
import { summariseRow } from "../../core/sections/sweep/row_summary.ts";
import { asFailure, Breaker, type Failure, isModelsFault } from "../control/outage.ts";
import type { Progress } from "../control/progress.ts";
import type { Stop } from "../control/stop.ts";
import type { CostCap } from "../spend/cost_cap.ts";
import { Meter } from "../spend/meter.ts";
import { type Prices, sumIfKnown } from "../spend/prices.ts";
import type { Recording } from "../spend/recording.ts";
import { answerRow, withdrawnRow } from "./answer_row.ts";
import type { WatchedCall } from "./back_end_watch.ts";
import type { Config } from "./config.ts";
import { checked, forbiddenCalls } from "./grading.ts";
import { judgeRow } from "./judge.ts";
import { withVotes } from "./model_checks.ts";
import { awaitsVote } from "./outcome.ts";
import type { Task } from "./planning.ts";
import { folderValues, sampleOf } from "./recording.ts";
import type { RunsFile } from "./runs_file.ts";
import type { Schedule } from "./schedule.ts";
import type { Servers } from "./servers.ts";
import { converse, emptyConversation } from "./tool_loop.ts";
import type { TaskTools } from "./toolbox.ts";
import { callToVerify, type Verified } from "./verify.ts";

export interface Services {
  run: Config["run"];
  clients: Map<Caller, Complete>;
  servers: Servers;
  recording: Recording | undefined;
  prices: Prices;
  costCap: CostCap;
  file: RunsFile;
  stop: Stop;
  progress: Progress;
}

/** Works through a schedule, storing each answer and each verdict the moment it has it. */
export class Runner {
  readonly #schedule: Schedule;
  readonly #services: Services;
  readonly #breakers = new Map<Caller, Breaker>();
  readonly #meter: Meter;
  readonly #stopped: string[] = [];

  constructor(schedule: Schedule, services: Services) {
    this.#schedule = schedule;
    this.#services = services;
    this.#meter = new Meter(services);
    for (const caller of services.clients.keys()) {
      const name = "label" in caller ? `the model ${caller.label}` : `the judge ${caller.id}`;
      const onStop = (reason: string): void => {
        this.#stopped.push(`${name} was stopped: ${reason}`);
        services.progress.note(this.#stopped.at(-1)!);
      };
      this.#breakers.set(caller, new Breaker(onStop));
    }
  }

  /** Gives the reasons, if any, why some of the work was not tried. */
  async run(concurrency: number): Promise<string[]> {
    const { toJudge, toAnswer } = this.#schedule;
    const { costCap, stop } = this.#services;
    const queue = [...toJudge, ...toAnswer].values();
    const work = async (): Promise<void> => {
      try {
        for (const item of queue) {
          if (stop.reason || costCap.broken || costCap.exhausted) return;
          await this.#runOne(item);
        }
      } catch (error) {
        // The other workers still store what they have paid for.
        stop.request(error instanceof InputError ? error.message : "the sweep failed");
        if (!(error instanceof InputError)) throw error;
      }
    };
    const workers = await Promise.allSettled(Array.from({ length: concurrency }, work));
    for (const worker of workers) if (worker.status === "rejected") throw worker.reason;
    this.#withdrawOutage();
    return [...this.#stopped, stop.reason, costCap.broken ?? costCap.exhausted].filter((reason) =>
      reason !== undefined
    );
  }

  async #runOne(item: Task | TaskId): Promise<void> {
    const { costCap, file, progress, stop } = this.#services;
    const { judge } = this.#schedule;
    const isNew = "id" in item;
    const id = isNew ? item.id : item;
    const isOff = (): boolean => Boolean(stop.reason || this.#breakers.get(isNew ? item.model : judge!)!.stopped);
    const release = isOff() ? undefined : await costCap.admit(id, isNew);
    let row: Row | undefined;
    try {
      if (!release || isOff()) return progress.skip();
      row = isNew ? await this.#answer(item) : file.read(id)!;
      if (!row) return progress.skip();
      if (row.judging === "pending" && !this.#breakers.get(judge!)!.stopped) row = await this.#judge(row);
      progress.finish(isFinished(row));
    } finally {
      release?.(row);
    }
  }

  /** Gives nothing if the sweep stopped while the task waited for its server. */
  async #answer(task: Task): Promise<Row | undefined> {
    const { servers, stop } = this.#services;
    let tools: TaskTools;
    try {
      tools = await servers.of(task.model).toolbox.forTask();
    } catch (error) {
      const failure = asFailure(error);
      if (stop.reason) return undefined;
      this.#record(task.model, failure);
      return this.#checkAndStore(task, answerRow(task, { ...emptyConversation(), failure }, [], this.#schedule.plan));
    }
    // The answer is stored before the server is released, and the judge needs no server.
    await using _held = tools;
    return this.#checkAndStore(task, await this.#ask(task, tools));
  }

  async #ask(task: Task, tools: TaskTools): Promise<Row> {
    const { run, servers } = this.#services;
    const { plan, models, sendsInstructions } = this.#schedule;
    const { id, model, profile, question } = task;
    const draw = { sample: sampleOf(model, id.repeat, models), values: folderValues(tools.taskDir) };
    const { complete, costs, isSpendKnown } = this.#meter.clientFor(model, draw);
    const onCall = (call: WatchedCall): void => servers.of(model).watch.record(id, call);
    const prompts = [model.system_prompt ?? profile.system_prompt, sendsInstructions(model) && tools.instructions];
    const conversation = await converse(complete, tools, {
      systemPrompt: prompts.filter(Boolean).join("\n\n"),
      questions: (question.turns ?? [question]).map((turn) => turn.question),
      onCall,
    }, run);
    let verified: Verified[] | undefined;
    if (question.verify && conversation.answers.length === (question.turns?.length ?? 1)) {
      try {
        verified = await callToVerify(question.verify, tools, onCall);
      } catch (error) {
        conversation.failure = asFailure(error);
      }
    }
    this.#record(model, conversation.failure);
    const row = answerRow(task, conversation, costs, plan);
    row.verify = verified;
    row.task_dir = tools.taskDir;
    row.has_unknown_spend = !isSpendKnown() || undefined;
    row.server_restarts = tools.restarts || undefined;
    row.found_other_tools = tools.foundOtherTools || undefined;
    return row;
  }

  #checkAndStore(task: Task, row: Row): Row {
    const earlier = this.#services.file.read(task.id);
    if (earlier) row.earlier_cost_usd = summariseRow(earlier).spend;
    row.forbidden_calls = forbiddenCalls(task.question, row, earlier);
    if (earlier && !summariseRow(earlier).spendKnown) row.has_unknown_spend = true;
    if (earlier?.server_restarts) row.server_restarts = earlier.server_restarts + (row.server_restarts ?? 0);
    try {
      Object.assign(row, checked(task.question, row));
      if (awaitsVote(row)) row.judging = "pending";
      return this.#store(row);
    } catch (error) {
      // A check that ran away stops the sweep, but the answer is kept for when it is mended.
      if (error instanceof InputError && row.checks_digest === "") {
        this.#store({ ...row, passed: false, errors: [...row.errors, error.message] });
      }
      throw error;
    }
  }

  async #judge(row: Row): Promise<Row> {
    const judge = this.#schedule.judge!;
    const { dimensions, questions } = this.#schedule.profiles.find(({ name }) => name === row.profile)!;
    const { complete, costs, replies, isSpendKnown } = this.#meter.clientFor(judge, {
      sample: row.repeat,
      values: folderValues(row.task_dir),
    });
    let failure: Failure | undefined;
    let outcome: Partial<Row>;
    try {
      if (awaitsVote(row)) row = await withVotes(complete, judge, questions.find(({ id }) => id === row.qid)!, row);
      outcome = await judgeRow(complete, judge, dimensions, row);
    } catch (error) {
      failure = asFailure(error);
      outcome = { judging: isModelsFault(failure) ? "unusable" : "pending", judge_error: failure.message };
    }
    this.#record(judge, failure);
    return this.#store({
      ...row,
      ...outcome,
      judge_replies: replies.map(({ text }) => text),
      judge_cost_usd: sumIfKnown(costs),
      has_unknown_spend: row.has_unknown_spend || !isSpendKnown() || undefined,
      judge_dropped_params: replies.at(-1)?.dropped,
    });
  }

  #withdrawOutage(): void {
    const { servers, file } = this.#services;
    for (const outage of servers.all.flatMap(({ watch }) => watch.conclude() ?? [])) {
      for (const task of outage.tasks) {
        const row = file.read(task);
        if (row && row.status !== "infra_error") this.#store(withdrawnRow(row, outage.reason));
      }
    }
  }

  #record(caller: Caller, failure: Failure | undefined): void {
    const { stop, costCap } = this.#services;
    if (!stop.reason && !costCap.broken) this.#breakers.get(caller)!.record(failure);
  }

  #store(row: Row): Row {
    const { save_transcripts, max_tool_result_chars } = this.#services.run;
    // The judge needs the transcript, even if that is only after a resume.
    const transcript = save_transcripts || row.judging === "pending" ? row.transcript : null;
    const verify = row.verify?.map((call) => {
      const isKept = save_transcripts && (call.result?.text.length ?? 0) <= max_tool_result_chars;
      return isKept ? call : { ...call, result: undefined };
    });
    this.#services.file.append({ ...row, transcript, verify });
    return row;
  }
}
