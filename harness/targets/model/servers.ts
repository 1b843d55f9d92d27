import { InputError } from "../../../core/base/error.ts";
import type { Tool } from "../../../core/llm/types.ts";
import type { Plan } from "../../../core/results/runs/plan.ts";
import type { Row } from "../../../core/results/runs/row.ts";
import { Session } from "../../run/session.ts";
import type { Model, Profile, Target, Task } from "../../run/work.ts";
import { Turns } from "../../servers/turns.ts";
import { BackEndWatch } from "./back_end_watch.ts";
import { requireNamedTools } from "./named_tools.ts";
import { Toolbox } from "./toolbox.ts";
/** One `mcp` section at work, and the models that use it. */
export interface Served {
  models: Model[];
  toolbox: Toolbox;
  watch: BackEndWatch;
}

/** A run's servers: the one that its models share, and those that they have to themselves. */
export class Servers implements AsyncDisposable {
  readonly all: Served[] = [];

  static async open(targets: readonly Target[], toAnswer: readonly Task[], session: Session): Promise<Servers> {
    const servers = new Servers();
    const { concurrency, outage_after } = session.run;
    const users = Map.groupBy(
      targets.filter((target) => target.kind === "model").filter(({ mcp }) => mcp),
      ({ mcp }) => mcp!,
    );
    const turns = users.size > 1 ? new Turns() : undefined;
    try {
      for (const [settings, models] of users) {
        const tasks = toAnswer.filter(({ target }) => models.includes(target as Model));
        const toolbox = await Toolbox.open(settings, session, { tasks: tasks.length, concurrency, turns });
        const size = { questions: new Set(tasks.map(({ asked }) => asked)).size, tools: toolbox.offered.length };
        servers.all.push({ models, toolbox, watch: new BackEndWatch(outage_after, size, session.stop) });
      }
      return servers;
    } catch (error) {
      await servers[Symbol.asyncDispose]();
      throw error;
    }
  }

  /** Refuses, before any model is asked, what would make the results mean nothing. */
  check(profiles: readonly Profile[], hasSeveralTasks: boolean): void {
    const toolboxes = this.all.map(({ toolbox }) => toolbox);
    if (hasSeveralTasks) {
      for (const toolbox of toolboxes) toolbox.forbidSharedWrites();
      const shared = toolboxes.find((toolbox) => toolbox.mayShareState);
      if (shared && profiles.some(({ cases }) => cases.some(({ verify }) => verify))) {
        throw new InputError(
          `${shared.context.source.name}: verify would also see what other tasks did, as all share one server. ` +
            "In the mcp section, set isolate: task to give each its own, or isolate: none to share it all the same.",
        );
      }
    }
    requireNamedTools(profiles, toolboxes);
  }

  of(model: Model): Served {
    return this.all.find(({ models }) => models.includes(model))!;
  }

  /** Where servers differ, a tool is given with the labels of the models that are offered it. */
  get offered(): (Tool & { models?: string[] })[] {
    return this.all.flatMap(({ toolbox, models }) => {
      const labels = this.all.length > 1 ? { models: models.map(({ label }) => label) } : {};
      return toolbox.offered.map((tool) => ({ ...tool, ...labels }));
    });
  }

  /** The plan, with what the servers offer. */
  filledIn(plan: Plan): Plan {
    let filled = plan;
    for (const { models: [model], toolbox } of this.all) {
      const offer = toolbox.planned(model.mcp!.instructions);
      const models = filled.models.map((entry) => entry.label === model.label ? { ...entry, ...offer } : entry);
      filled = model.sharesServer ? { ...filled, ...offer } : { ...filled, models };
    }
    return filled;
  }

  /** Learns from a stored row which tools can work. */
  recall(row: Row): void {
    this.all.find(({ models }) => models.some(({ label }) => label === row.model))?.watch.recall(row);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await Promise.all(this.all.map(({ toolbox }) => toolbox[Symbol.asyncDispose]()));
  }
}
