import PQueue from "p-queue";
import { InputError } from "../../core/base/error.ts";
import type { ServerSettings } from "../../core/suite/servers.ts";
import { Outage } from "../run/stop.ts";
import type { ServerSession } from "./session_group.ts";
import { addressesOf, type ServerContext, usesTaskDir } from "./settings.ts";
import { type Lease, startServer } from "./task_server.ts";

/** Each server that waits for its task takes memory. */
const MOST_AHEAD = 4;

/** How many leases will be asked for, and how many at once. */
interface Demand {
  tasks: number;
  concurrency: number;
  /** For tasks that run one at a time. It is shared with other pools, whose commands may reset the same state. */
  turns?: PQueue;
}

/** Gives each task a session with one configured server: a shared one, or its own. */
export class ServerPool {
  /** A started session that no task has used yet. Read its tools and instructions, then call `makeWay`. */
  readonly first: ServerSession;
  /** Servers that no task has yet, or why they did not start. */
  readonly #spares: Promise<Lease | Error>[];
  readonly #releasing = new Set<Promise<void>>();
  readonly #hasHooks: boolean;
  /** Present when tasks run one at a time. */
  readonly #turns: PQueue | undefined;
  #unstarted: number;

  /** Throws `InputError` when the server cannot be started. */
  static async open(settings: ServerSettings, context: ServerContext, demand: Demand): Promise<ServerPool> {
    return new ServerPool(settings, context, demand, await startServer(settings, context));
  }

  private constructor(
    readonly settings: ServerSettings,
    readonly context: ServerContext,
    readonly demand: Demand,
    first: Lease,
  ) {
    this.first = first.session;
    this.#spares = [Promise.resolve(first)];
    this.#unstarted = demand.tasks - 1;
    this.#hasHooks = settings.setup !== undefined || settings.teardown !== undefined;
    // If the server is not told its task's folder, the commands must be resetting something that all tasks share.
    const isOneAtATime = addressesOf(settings).some(({ http }) => http) ||
      (this.#hasHooks && (!usesTaskDir(settings) || demand.concurrency === 1));
    if (settings.isolate === "task" && isOneAtATime) this.#turns = demand.turns ?? new PQueue({ concurrency: 1 });
  }

  /** Closes the first server if pools take turns, since another pool's task could undo its setup. */
  async makeWay(): Promise<void> {
    if (this.#turns && this.demand.turns) await this.close();
  }

  /** Throws `Outage` when the task's server cannot be started. */
  async lease(): Promise<Lease> {
    if (this.settings.isolate !== "task") return { session: this.first, release: () => Promise.resolve() };
    const turn = Promise.withResolvers<void>();
    if (this.#turns) await new Promise<void>((begin) => this.#turns!.add(() => Promise.all([begin(), turn.promise])));
    const { reason } = this.context.stop;
    const lease = reason ? new Outage(reason) : await this.#next();
    if (lease instanceof Error) {
      turn.resolve();
      throw lease instanceof InputError ? new Outage(lease.message) : lease;
    }
    const release = async (): Promise<void> => {
      const ending = lease.release().finally(() => {
        this.#releasing.delete(ending);
        turn.resolve();
      });
      this.#releasing.add(ending);
      // The next task need not wait for a process to end, but teardowns must not pile up.
      if (this.#hasHooks) await ending;
    };
    return { session: lease.session, release };
  }

  /** Ends every server and removes every folder. Release the leases first. */
  async close(): Promise<void> {
    const unused = this.#spares.splice(0).map(async (spare) => {
      const lease = await spare;
      if (!(lease instanceof Error)) await lease.release();
    });
    await Promise.all([...unused, ...this.#releasing]);
  }

  #next(): Promise<Lease | Error> {
    const own = this.#spares.shift() ?? this.#start();
    // These start while the models are answering.
    const ahead = this.#turns ? 0 : Math.min(this.demand.concurrency, MOST_AHEAD);
    while (this.#spares.length < ahead && this.#unstarted > 0) this.#spares.push(this.#start());
    return own;
  }

  #start(): Promise<Lease | Error> {
    this.#unstarted--;
    return startServer(this.settings, this.context).catch((error: Error) => error);
  }
}
