import { clip, count } from "../../../core/base/text.ts";
import type { Case } from "../../../core/cases/case.ts";
import type { Stop } from "../../run/stop.ts";
import type { Task } from "../../run/work.ts";

/** One question may be meant to make a tool fail, for every model and repeat. */
const TELLING_QUESTIONS = 3;

/**
 * Notices a server that still answers while what is behind it is down, so that no model is scored on its errors. It
 * goes by a run of failing tasks, and is for the failures that no read-only call can test.
 */
export class BackEndWatch {
  /** The tools that are known to be able to work. */
  readonly worked = new Set<string>();
  /** Those that failed since the last success. Once there is a `#reason`, they were in the outage. */
  readonly #tasks = new Set<Task>();
  readonly #questions = new Set<Case>();
  readonly #tools = new Set<string>();
  #lastFailure = "";
  #reason: string | undefined;

  /** `outageAfter` failing tasks in a row make an outage. */
  constructor(readonly outageAfter: number, readonly size: { questions: number; tools: number }, readonly stop: Stop) {}

  succeeded(tool: string): void {
    this.worked.add(tool);
    if (!this.#reason) [this.#tasks, this.#questions, this.#tools].forEach((failed) => failed.clear());
  }

  failed(task: Task, tool: string, text: string): void {
    this.#tasks.add(task);
    this.#questions.add(task.asked);
    this.#tools.add(tool);
    this.#lastFailure = `${tool}: ${clip(text, 200)}`;
    // One tool that has never worked may just be broken, which is for the scores to show.
    const isTelling = this.worked.has(tool) || this.#tools.size > 1 || this.size.tools === 1;
    if (this.#isLong() && isTelling) this.#declareOutage();
  }

  /** Why a task's answer came during an outage, once all tasks are done. A short run in which nothing worked had one. */
  outageOf(task: Task): string | undefined {
    if (!this.#tasks.has(task)) return undefined;
    const isEnough = this.#tools.size > 1 ? this.#tasks.size >= this.outageAfter / 2 : this.#isLong();
    if (this.worked.size === 0 && isEnough) this.#declareOutage();
    return this.#reason;
  }

  #isLong(): boolean {
    const least = this.outageAfter;
    return this.#tasks.size >= least && this.#questions.size >= Math.min(TELLING_QUESTIONS, this.size.questions, least);
  }

  #declareOutage(): void {
    this.#reason ??= `the MCP server's back end seems to be down: its calls failed in ` +
      `${count(this.#tasks.size, "task")} in a row (${this.#lastFailure}). ` +
      "If these errors are meant, mark a tool as read-only, or raise run.outage_after";
    this.stop.request(this.#reason);
  }
}
