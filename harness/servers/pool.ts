import { InputError } from "../../core/base/error.ts";
import type { ServerSettings } from "../../core/suite/servers.ts";
import { Outage } from "../run/outage.ts";
import type { ServerContext } from "./context.ts";
import { type Session, sessionOf } from "./session_group.ts";
import { usesHttp, usesTaskDir } from "./settings.ts";
import { type Lease, startTaskServer } from "./task_server.ts";
import { Turns } from "./turns.ts";

/** Each server that waits for its task takes memory. */
const MOST_AHEAD = 4;

/** Gives each task a session with one configured server: a shared one, or its own. */
export interface ServerPool {
  /** A started session that no task has used yet. Read its tools and instructions before the first lease. */
  first: Session;
  /** Call it once `first` has been read, if the demand has `turns`. */
  makeWay(): Promise<void>;
  /** Throws `Outage` when the task's server cannot be started. */
  lease(): Promise<Lease>;
  /** Ends every server and removes every folder. Release the leases first. */
  close(): Promise<void>;
}

/** How many leases will be asked for, and how many at once. */
export interface Demand {
  tasks: number;
  concurrency: number;
  /** Shared with other pools, whose commands may reset the same state. */
  turns?: Turns;
}

/** Throws `InputError` when the server cannot be started. */
export async function openPool(settings: ServerSettings, context: ServerContext, demand: Demand): Promise<ServerPool> {
  if (settings.isolate === "task") {
    return new IsolatedPool(settings, context, demand, await startTaskServer(settings, context));
  }
  const session = sessionOf(settings, context);
  await session.start().catch(async (error) => {
    await session.close();
    throw error;
  });
  const shared: Lease = { session, release: () => Promise.resolve() };
  return {
    first: session,
    makeWay: () => Promise.resolve(),
    lease: () => Promise.resolve(shared),
    close: () => session.close(),
  };
}

class IsolatedPool implements ServerPool {
  readonly first: Session;
  /** Servers that no task has yet, or why they did not start. */
  readonly #spares: Promise<Lease | Error>[];
  readonly #releasing = new Set<Promise<void>>();
  readonly #hasHooks: boolean;
  /** Present when tasks run one at a time. */
  readonly #turns: Turns | undefined;
  readonly #sharesWithOthers: boolean;
  readonly #ahead: number;
  #unstarted: number;

  constructor(readonly settings: ServerSettings, readonly context: ServerContext, demand: Demand, first: Lease) {
    this.first = first.session;
    this.#spares = [Promise.resolve(first)];
    this.#unstarted = demand.tasks - 1;
    this.#hasHooks = settings.setup !== undefined || settings.teardown !== undefined;
    // If the server is not told its task's folder, the commands must be resetting something that all tasks share.
    const sharesState = usesHttp(settings) || (this.#hasHooks && !usesTaskDir(settings));
    const isOneAtATime = sharesState || (this.#hasHooks && demand.concurrency === 1);
    this.#turns = isOneAtATime ? demand.turns ?? new Turns() : undefined;
    this.#sharesWithOthers = isOneAtATime && demand.turns !== undefined;
    this.#ahead = isOneAtATime ? 0 : Math.min(demand.concurrency, MOST_AHEAD);
  }

  /** Another pool's task could spoil what the first server's setup made. */
  async makeWay(): Promise<void> {
    if (this.#sharesWithOthers) await this.close();
  }

  async lease(): Promise<Lease> {
    const endTurn = await this.#turns?.take() ?? ((): void => {});
    try {
      const { session, release } = await this.#next();
      const end = (): Promise<void> => {
        const ending = release().finally(() => {
          this.#releasing.delete(ending);
          endTurn();
        });
        this.#releasing.add(ending);
        // The next task need not wait for a process to end, but teardowns must not pile up.
        return this.#hasHooks ? ending : Promise.resolve();
      };
      return { session, release: end };
    } catch (error) {
      endTurn();
      throw error instanceof InputError ? new Outage(error.message) : error;
    }
  }

  async close(): Promise<void> {
    const unused = this.#spares.splice(0).map(async (spare) => {
      const lease = await spare;
      if (!(lease instanceof Error)) await lease.release();
    });
    await Promise.all([...unused, ...this.#releasing]);
  }

  async #next(): Promise<Lease> {
    const { reason } = this.context.stop;
    if (reason) throw new Outage(reason);
    const own = this.#spares.shift() ?? this.#start();
    // These start while the models are answering.
    while (this.#spares.length < this.#ahead && this.#unstarted > 0) {
      this.#spares.push(this.#start());
    }
    const lease = await own;
    if (lease instanceof Error) throw lease;
    return lease;
  }

  #start(): Promise<Lease | Error> {
    this.#unstarted--;
    return startTaskServer(this.settings, this.context).catch((error: Error) => error);
  }
}
