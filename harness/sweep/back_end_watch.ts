import { clip, count } from "../../core/base/text.ts";
import { type Row, type TaskId, taskKey } from "../../core/sections/sweep/row.ts";
import type { AnsweredCall } from "./tool_loop.ts";
import { isServersFault } from "./tool_errors.ts";

export type WatchedCall = Pick<AnsweredCall, "tool" | "args" | "text" | "isError" | "isInvalid">;

/** One question may be meant to make a tool fail, for every model and repeat. */
const TELLING_QUESTIONS = 3;

/** Server-side failures with no success between them. */
class Streak {
  readonly tasks = new Map<string, TaskId>();
  readonly questions = new Set<string>();
  readonly tools = new Set<string>();
  lastError = "";

  add(task: TaskId, { tool, text }: WatchedCall): void {
    this.tasks.set(taskKey(task), task);
    this.questions.add(JSON.stringify([task.profile, task.qid]));
    this.tools.add(tool);
    this.lastError = `${tool}: ${clip(text, 200)}`;
  }
}

export interface WatchSettings {
  /** How many tasks in a row make an outage. Null never does. */
  tasks: number | null;
  /** How many questions are to be asked, and how many tools offered. */
  questions: number;
  tools: number;
}

/** Notices a server that still answers while what is behind it is down, so that no model is scored on its errors. */
export class BackEndWatch {
  readonly #worked = new Set<string>();
  readonly #byTool = new Map<string, Streak>();
  #overall = new Streak();
  #reason: string | undefined;

  constructor(readonly settings: WatchSettings, readonly onOutage: (reason: string) => void) {}

  /** Learns from a stored row which tools can work. */
  recall(row: Row): void {
    // A row may have no transcript.
    for (const tool of row.n_tool_errors === 0 ? row.tools_used : []) this.#worked.add(tool);
    for (const message of row.transcript ?? []) {
      if (message.role === "tool" && !message.is_error) this.#worked.add(message.name);
    }
  }

  record(task: TaskId, call: WatchedCall): void {
    const { tasks } = this.settings;
    if (tasks === null || call.isInvalid) return;
    if (!call.isError) return this.#succeeded(call.tool);
    if (!isServersFault(call.text, call.args!)) return;
    const own = this.#byTool.get(call.tool) ?? new Streak();
    this.#byTool.set(call.tool, own);
    for (const streak of [own, this.#overall]) streak.add(task, call);
    this.#declare([own, this.#overall].find((streak) => this.#spans(streak, tasks) && this.#isTelling(streak)));
  }

  /** Call it when no task is left. Gives the tasks that ran into an outage, if there was one. */
  conclude(): { reason: string; tasks: TaskId[] } | undefined {
    const { tasks } = this.settings;
    if (tasks === null) return undefined;
    const streaks = [this.#overall, ...this.#byTool.values()];
    // Nothing more can clear a streak now, so a shorter one counts.
    const isLongEnough = (streak: Streak): boolean => this.#spans(streak, Math.ceil(tasks / 2), TELLING_QUESTIONS - 1);
    this.#declare(streaks.find((streak) => isLongEnough(streak) && this.#hasWorked(streak)));
    const isDead = this.#spans(this.#overall, tasks) || (isLongEnough(this.#overall) && this.#overall.tools.size > 1);
    if (this.#worked.size === 0 && isDead) this.#declare(this.#overall);
    if (this.#reason === undefined) return undefined;
    const affected = streaks.filter((streak) => streak === this.#overall || this.#hasWorked(streak));
    return { reason: this.#reason, tasks: [...new Map(affected.flatMap(({ tasks }) => [...tasks])).values()] };
  }

  #succeeded(tool: string): void {
    if (this.#reason) return;
    this.#worked.add(tool);
    this.#byTool.delete(tool);
    if (this.#overall.tasks.size > 0) this.#overall = new Streak();
  }

  #spans({ tasks, questions }: Streak, least: number, leastQuestions = TELLING_QUESTIONS): boolean {
    return tasks.size >= least && questions.size >= Math.min(leastQuestions, this.settings.questions, least);
  }

  #hasWorked({ tools }: Streak): boolean {
    return !tools.isDisjointFrom(this.#worked);
  }

  /** One tool that has never worked may just be broken, which is for the scores to show. */
  #isTelling(streak: Streak): boolean {
    return this.#hasWorked(streak) || streak.tools.size > 1 || this.settings.tools === 1;
  }

  #declare(streak: Streak | undefined): void {
    if (!streak || this.#reason) return;
    this.#reason = `the MCP server's back end seems to be down: its calls failed in ${
      count(streak.tasks.size, "task")
    } in a row (${streak.lastError}). If these errors are meant, raise run.outage_after`;
    this.onOutage(this.#reason);
  }
}
