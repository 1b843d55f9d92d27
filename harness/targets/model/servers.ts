import PQueue from "p-queue";
import { InputError } from "../../../core/base/error.ts";
import type { Tool } from "../../../core/llm/types.ts";
import { callsOf } from "../../../core/results/runs/call_records.ts";
import type { Plan } from "../../../core/results/runs/plan.ts";
import type { Row } from "../../../core/results/runs/row.ts";
import { Outage } from "../../run/stop.ts";
import type { Session } from "../../run/session.ts";
import type { Model, Profile, Target, Task } from "../../run/work.ts";
import type { ServerPool } from "../../servers/pool.ts";
import { requireNamedTools } from "./named_tools.ts";
import { Toolbox } from "./toolbox.ts";

/** A run's servers: the one that its models share, and those that they have to themselves. */
export class Servers implements AsyncDisposable {
  readonly all: Toolbox[] = [];
  readonly #pools: ServerPool[] = [];

  static async open(targets: readonly Target[], toAnswer: readonly Task[], session: Session): Promise<Servers> {
    const servers = new Servers();
    const models = targets.filter((target) => target.kind === "model");
    const users = Map.groupBy(models.filter(({ mcp }) => mcp), ({ mcp }) => mcp!);
    const turns = users.size > 1 ? new PQueue({ concurrency: 1 }) : undefined;
    try {
      for (const [settings, models] of users) {
        const tasks = toAnswer.filter(({ target }) => models.includes(target as Model));
        const demand = { tasks: tasks.length, concurrency: session.run.concurrency, turns };
        const pool = await (await import("../../servers/pool.ts")).ServerPool.open(settings, session, demand);
        servers.#pools.push(pool);
        servers.all.push(new Toolbox(models, tasks, session, pool, await pool.first.tools()));
        await pool.makeWay();
      }
      return servers;
    } catch (error) {
      await servers[Symbol.asyncDispose]();
      throw error instanceof Outage ? new InputError(`${error.message}.`) : error;
    }
  }

  /** Refuses, before any model is asked, what would make the results mean nothing. */
  check(profiles: readonly Profile[], hasSeveralTasks: boolean): void {
    const verifies = profiles.some(({ cases }) => cases.some(({ verify }) => verify));
    if (hasSeveralTasks) {
      for (const toolbox of this.all) toolbox.forbidSharedWrites(verifies);
    }
    requireNamedTools(profiles, this.all);
  }

  /** The server of the model with this label, if it has one. */
  of(model: string): Toolbox | undefined {
    return this.all.find(({ models }) => models.some(({ label }) => label === model));
  }

  /** Where servers differ, a tool is given with the labels of the models that are offered it. */
  get offered(): (Tool & { models?: string[] })[] {
    return this.all.flatMap(({ offered, models }) => {
      const labels = this.all.length > 1 ? { models: models.map(({ label }) => label) } : {};
      return offered.map((tool) => ({ ...tool, ...labels }));
    });
  }

  /** The plan, with what the servers offer. */
  filledIn(plan: Plan): Plan {
    const shared = this.all.find(({ models }) => models[0].sharesServer);
    const models = plan.models.map((model) => {
      const toolbox = this.of(model.label);
      return toolbox === shared ? model : { ...model, ...toolbox?.planned };
    });
    return { ...plan, ...shared?.planned, models };
  }

  /** Learns from a stored row which tools can work. */
  recall(row: Row): void {
    for (const { tool, outcome } of callsOf(row)) if (outcome === "ok") this.of(row.model)?.watch?.worked.add(tool);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await Promise.all(this.#pools.map((pool) => pool.close()));
  }
}
