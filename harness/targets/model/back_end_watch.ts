import { clip, count } from "../../../core/base/text.ts";
import type { Case } from "../../../core/cases/case.ts";
import { callsOf } from "../../../core/results/runs/call_records.ts";
import type { Row } from "../../../core/results/runs/row.ts";
import { refusesArguments } from "../../../core/trials/failure.ts";
import { Outage } from "../../run/outage.ts";
import type { Stop } from "../../run/stop.ts";
import type { Task } from "../../run/work.ts";
import { FOLDER_REFERENCE, withText } from "../../servers/settings.ts";
import type { Listed } from "../../servers/tools.ts";

/** The arguments of a read-only call that worked, by tool. */
type Probes = Map<string, Record<string, unknown>>;

interface WatchedCall {
  tool: string;
  args?: Record<string, unknown>;
  text: string;
  hasFailed: boolean;
}

/** One task's access to its server. */
interface Caller {
  task: Task;
  session: { taskDir?: string };
  listed?: Listed;
  call(tool: string, args: Record<string, unknown>): Promise<Pick<WatchedCall, "text" | "hasFailed">>;
}

interface Downtime {
  reason: string;
  affected: ReadonlySet<Task>;
}

/** One question may be meant to make a tool fail, for every model and repeat. */
const TELLING_QUESTIONS = 3;

/**
 * Notices a server that still answers while what is behind it is down, so that no model is scored on its errors. MCP
 * has one flag for every failure of a tool, so a failure is tested by sending again a read-only call that worked.
 */
export class BackEndWatch {
  /** Set once a run of failures that could not be tested has been taken for an outage. */
  #outage: Downtime | undefined;
  readonly #worked = new Set<string>();
  /** For a shared server, or an isolated task that has written nothing. A write may change what a read should give. */
  readonly #probes: Probes = new Map();
  readonly #afterWrite = new WeakMap<Caller, Probes>();
  /** The untested failures since the last success. */
  #streak = { tasks: new Set<Task>(), questions: new Set<Case>(), tools: new Set<string>() };
  #lastFailure = "";

  /** `outageAfter` failing tasks in a row make an outage. Null watches nothing. */
  constructor(
    readonly outageAfter: number | null,
    readonly size: { questions: number; tools: number },
    readonly stop: Stop,
  ) {}

  /** Learns from a stored row which tools can work. */
  recall(row: Row): void {
    for (const { tool, outcome } of callsOf(row)) if (outcome === "ok") this.#worked.add(tool);
  }

  /** Takes a call that fitted its tool. Throws `Outage` when it failed because the server is down. */
  async record(call: WatchedCall, tools: Caller, isMeantToFail = false): Promise<void> {
    if (this.outageAfter === null) return;
    const probes = this.#afterWrite.get(tools) ?? this.#probes;
    if (!call.hasFailed) return this.#succeeded(call, probes, tools);
    const tool = probes.has(call.tool) ? call.tool : probes.keys().next().value;
    const isExplained = isMeantToFail || refusesArguments(call.text);
    if (tool === undefined) return isExplained ? undefined : this.#extendStreak(tools.task, call);
    const again = await tools.call(tool, withText(probes.get(tool)!, FOLDER_REFERENCE, tools.session.taskDir));
    if (!again.hasFailed) return;
    const reason = `the MCP server's back end is down: a call of ${tool} that worked before now fails ` +
      `(${clip(again.text, 200)})`;
    this.stop.request(reason);
    throw new Outage(reason);
  }

  /** The outage that the failures amount to, once all tasks are done. A short run in which nothing worked had one. */
  conclude(): Downtime | undefined {
    const { tasks, tools } = this.#streak;
    const isEnough = tools.size > 1 ? tasks.size >= Math.ceil(this.outageAfter! / 2) : this.#isLong();
    if (this.#worked.size === 0 && tasks.size > 0 && isEnough) this.#declareOutage();
    return this.#outage;
  }

  #succeeded({ tool, args }: WatchedCall, probes: Probes, tools: Caller): void {
    this.#worked.add(tool);
    if (!this.#outage && this.#streak.tasks.size > 0) {
      this.#streak = { tasks: new Set(), questions: new Set(), tools: new Set() };
    }
    const { taskDir } = tools.session;
    if (tools.listed?.get(tool)?.effect === "reads") probes.set(tool, withText(args!, taskDir, FOLDER_REFERENCE));
    else if (taskDir === undefined) probes.clear();
    else this.#afterWrite.set(tools, new Map());
  }

  #extendStreak(task: Task, call: WatchedCall): void {
    const { tasks, questions, tools } = this.#streak;
    tasks.add(task);
    questions.add(task.asked);
    tools.add(call.tool);
    this.#lastFailure = `${call.tool}: ${clip(call.text, 200)}`;
    // One tool that has never worked may just be broken, which is for the scores to show.
    const isTelling = !tools.isDisjointFrom(this.#worked) || tools.size > 1 || this.size.tools === 1;
    if (this.#isLong() && isTelling) this.#declareOutage();
  }

  #isLong(): boolean {
    const { tasks, questions } = this.#streak;
    const least = this.outageAfter!;
    return tasks.size >= least && questions.size >= Math.min(TELLING_QUESTIONS, this.size.questions, least);
  }

  #declareOutage(): void {
    if (this.#outage) return;
    const { tasks } = this.#streak;
    const reason = `the MCP server's back end seems to be down: its calls failed in ${count(tasks.size, "task")} ` +
      `in a row (${this.#lastFailure}). If these errors are meant, mark a tool as read-only, or raise run.outage_after`;
    this.#outage = { reason, affected: tasks };
    this.stop.request(reason);
  }
}
