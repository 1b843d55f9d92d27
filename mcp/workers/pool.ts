import PQueue from "p-queue";
import { systemReason } from "../../core/base/error.ts";
import { MCP_LIMITS } from "../limits.ts";
import { type Answer, toolError } from "../tools/tool.ts";
import { WorkerProcess } from "./process.ts";

/** Workers for short calls. One core is left to the server itself. */
const USUAL_WORKERS = Math.max(1, Math.min(4, navigator.hardwareConcurrency - 1));
/** A call that runs this long stops counting towards `USUAL_WORKERS`, so that those behind it get a worker. */
export const SLOW_MS = 100;
const SPARE_IDLE_MS = 30_000;

export const BUSY = `the server has its limit of ${MCP_LIMITS.callsInFlight} calls in flight. Try again shortly.`;

/** Runs tool calls outside the server's process, so that no call can stall it. */
export class WorkerPool {
  readonly #queue = new PQueue({ concurrency: USUAL_WORKERS });
  readonly #idle: WorkerProcess[];
  readonly #busy = new Set<WorkerProcess>();
  #slowCalls = 0;
  #isStopped = false;
  #retireSpares?: ReturnType<typeof setTimeout>;

  constructor(readonly root: string, readonly callSeconds: number, readonly isLive: boolean) {
    this.#idle = [new WorkerProcess(root, isLive)];
  }

  /** `args` is JSON. Aborting `signal` ends the call's work. */
  async call(name: string, args: string, signal: AbortSignal): Promise<Answer> {
    try {
      if (this.#queue.size + this.#queue.pending >= MCP_LIMITS.callsInFlight) throw new Error(BUSY);
      return await this.#queue.add(() => this.#run(name, args, signal));
    } catch (error) {
      const isStopped = this.#isStopped || signal.aborted;
      return toolError("InternalError", isStopped ? "the call was stopped. Send it again." : systemReason(error));
    }
  }

  drained(): Promise<void> {
    return this.#queue.onIdle();
  }

  /** Ends every worker. Calls still in flight are answered with an error. */
  stop(): void {
    this.#isStopped = true;
    clearTimeout(this.#retireSpares);
    for (const worker of [...this.#idle.splice(0), ...this.#busy]) worker.kill();
  }

  async #run(name: string, args: string, signal: AbortSignal): Promise<Answer> {
    if (signal.aborted || this.#isStopped) throw new Error("stopped");
    let worker = this.#idle.pop();
    if (!worker?.isAlive) worker = new WorkerProcess(this.root, this.isLive);
    this.#busy.add(worker);
    const kill = (): void => worker.kill();
    signal.addEventListener("abort", kill);
    await worker.ready;
    let reason = "the call's worker ended early, perhaps out of memory";
    let isSlow = false;
    const slow = setTimeout(() => {
      isSlow = true;
      this.#countSlow(+1);
    }, SLOW_MS);
    const late = setTimeout(() => {
      reason = `the call ran past the limit of ${this.callSeconds} s (EVALSMITH_CALL_TIMEOUT)`;
      kill();
    }, this.callSeconds * 1000);
    const answer = await worker.ask(name, args).catch(kill);
    [slow, late].forEach(clearTimeout);
    signal.removeEventListener("abort", kill);
    this.#busy.delete(worker);
    if (isSlow) this.#countSlow(-1);
    if (!answer) throw new Error(`${reason}. Use less data, or the command line.`);
    this.#idle.push(worker);
    return answer;
  }

  #countSlow(change: number): void {
    this.#slowCalls += change;
    this.#queue.concurrency = Math.min(MCP_LIMITS.workers, USUAL_WORKERS + this.#slowCalls);
    clearTimeout(this.#retireSpares);
    this.#retireSpares = setTimeout(() => {
      for (const worker of this.#idle.splice(USUAL_WORKERS)) worker.kill();
    }, SPARE_IDLE_MS);
  }
}
