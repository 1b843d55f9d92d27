import { InputError } from "../../core/base/error.ts";
import type { Tool } from "../../core/llm/types.ts";
import type { Plan } from "../../core/sections/sweep/plan.ts";
import type { Row } from "../../core/sections/sweep/row.ts";
import type { ServerContext } from "../servers/context.ts";
import { Turns } from "../servers/turns.ts";
import { BackEndWatch } from "./back_end_watch.ts";
import type { Config, Model } from "./config.ts";
import { requireNamedTools } from "./named_tools.ts";
import type { Schedule } from "./schedule.ts";
import { Toolbox } from "./toolbox.ts";

/** One `mcp` section at work, and the models that use it. */
export interface Served {
  models: Model[];
  toolbox: Toolbox;
  watch: BackEndWatch;
}

/** A sweep's servers: the shared one, and those that models have to themselves. */
export class Servers implements AsyncDisposable {
  readonly all: Served[] = [];

  static async open(
    config: Config,
    { models, toAnswer }: Pick<Schedule, "models" | "toAnswer">,
    context: ServerContext,
    concurrency: number,
  ): Promise<Servers> {
    const servers = new Servers();
    const users = Map.groupBy(models, (model) => model.mcp ?? config.mcp);
    const turns = users.size > 1 ? new Turns() : undefined;
    try {
      for (const [settings, sharing] of users) {
        const tasks = toAnswer.filter(({ model }) => sharing.includes(model));
        const toolbox = await Toolbox.open(settings, context, { tasks: tasks.length, concurrency, turns });
        const watch = new BackEndWatch({
          tasks: config.run.outage_after,
          questions: new Set(tasks.map(({ question }) => question)).size,
          tools: toolbox.offered.length,
        }, (reason) => context.stop.request(reason));
        servers.all.push({ models: sharing, toolbox, watch });
      }
      return servers;
    } catch (error) {
      await servers[Symbol.asyncDispose]();
      throw error;
    }
  }

  /** Refuses, before any model is asked, what would make the results mean nothing. */
  check({ plan, profiles, toAnswer }: Schedule): void {
    if (this.all.length === 0) return;
    const toolboxes = this.all.map(({ toolbox }) => toolbox);
    const questions = profiles.flatMap((profile) => profile.questions);
    if (toAnswer.length > 0 && questions.length * plan.models.length * plan.repeats > 1) {
      for (const toolbox of toolboxes) toolbox.forbidSharedWrites();
      const shared = toolboxes.find((toolbox) => toolbox.mayShareState);
      if (shared && questions.some(({ verify }) => verify)) {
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

  /** The schedule's plan, with what the servers offer. */
  planOf({ plan, sendsInstructions }: Schedule): Plan {
    let filled = plan;
    for (const { models: [model], toolbox } of this.all) {
      const offer = toolbox.planned(sendsInstructions(model));
      const models = filled.models.map((entry) => entry.label === model.label ? { ...entry, ...offer } : entry);
      filled = model.mcp ? { ...filled, models } : { ...filled, ...offer };
    }
    return filled;
  }

  /** Passes stored rows on, and learns from them which tools can work. */
  async *recalling(rows: AsyncIterable<Row> | Row[]): AsyncGenerator<Row> {
    for await (const row of rows) {
      this.all.find(({ models }) => models.some(({ label }) => label === row.model))?.watch.recall(row);
      yield row;
    }
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await Promise.all(this.all.map(({ toolbox }) => toolbox[Symbol.asyncDispose]()));
  }
}
