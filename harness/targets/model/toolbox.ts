import { InputError, quote } from "../../../core/base/error.ts";
import { suggest } from "../../../core/base/suggest.ts";
import { someOf } from "../../../core/base/text.ts";
import type { Tool } from "../../../core/llm/types.ts";
import type { Plan } from "../../../core/results/runs/plan.ts";
import { digestOf } from "../../../core/stats/digest.ts";
import { TASK_DIR } from "../../providers/environment.ts";
import { type Offer, offerOf, USUAL_TOOL_LIMIT } from "../../providers/tools.ts";
import { Outage } from "../../run/stop.ts";
import type { Session } from "../../run/session.ts";
import type { Model, Task } from "../../run/work.ts";
import type { ServerPool } from "../../servers/pool.ts";
import { usesTaskDir, withText } from "../../servers/settings.ts";
import type { Listed } from "../../servers/tools.ts";
import { BackEndWatch } from "./back_end_watch.ts";

/** A started `mcp` section: the tools that it offers to its models, and a session for each task. */
export class Toolbox {
  /** The tools on offer when the run began. */
  readonly offered: Tool[];
  /** The offered tools that are not marked as read-only. */
  readonly mayWrite: string[];
  /** Absent when `run.outage_after` is null. */
  readonly watch: BackEndWatch | undefined;
  /** The arguments of a read-only call that worked, by tool. */
  readonly probes = new Map<string, Record<string, unknown>>();
  /** The texts behind the plan's digests. */
  readonly wordings: Record<string, string>;
  /** With the tools that are listed only later. */
  readonly names: { all: string[]; offered: string[] };
  readonly #offers = new WeakMap<Listed, Offer>();
  /** What a plan records of the server. */
  readonly planned: Pick<Plan, "tools" | "tools_digest" | "instructions_digest">;
  readonly settings: ServerPool["settings"];
  #mustNotWrite = false;

  constructor(
    readonly models: Model[],
    tasks: readonly Task[],
    readonly context: Session,
    readonly pool: ServerPool,
    private readonly listed: Listed,
  ) {
    const { settings } = pool;
    this.settings = settings;
    const { later_tools: later } = settings;
    this.offered = this.#allowed(listed);
    this.mayWrite = this.offered.map(({ name }) => name).filter((name) => listed.get(name)!.effect !== "reads");
    const size = { questions: new Set(tasks.map(({ asked }) => asked)).size, tools: this.offered.length };
    if (context.run.outage_after) this.watch = new BackEndWatch(context.run.outage_after, size, context.stop);
    this.names = {
      all: [...listed.keys(), ...later],
      offered: [...this.offered.map(({ name }) => name), ...later.filter((name) => this.#isAllowed(name))],
    };
    this.#requireTools();
    this.#giveNotices();
    const { instructions, taskDir } = pool.first;
    // A server may name its task's folder, which differs every time.
    const tools = withText(this.offered, taskDir, TASK_DIR);
    this.wordings = Object.fromEntries(tools.flatMap(({ description = "", parameters }) => [
      [digestOf(description), description],
      [digestOf(parameters), JSON.stringify(parameters)],
    ]));
    this.planned = {
      tools: tools.map((tool) => ({
        name: tool.name,
        size: JSON.stringify(tool).length,
        description_digest: digestOf(tool.description ?? ""),
        schema_digest: digestOf(tool.parameters),
      })),
      tools_digest: toolsDigest(tools),
      instructions_digest: instructions && settings.instructions
        ? digestOf(withText(instructions, taskDir, TASK_DIR))
        : undefined,
    };
  }

  /** `mcp.isolate` is unset, so tasks share the server without the user having chosen that. */
  get isSharedByDefault(): boolean {
    return this.settings.isolate === undefined;
  }

  /** For several tasks: refuses tools that write, now or later. A `verify` would also see what undeclared ones did. */
  forbidSharedWrites(verifies: boolean): void {
    this.#mustNotWrite = this.isSharedByDefault;
    const refusal = this.#refusal(this.listed, verifies);
    if (refusal) throw new InputError(`${refusal}.`);
  }

  hasDrifted(listed: Listed): boolean {
    return this.isSharedByDefault && listed !== this.listed &&
      toolsDigest(this.#allowed(listed)) !== this.planned.tools_digest;
  }

  offerOf(listed: Listed): Offer {
    return this.#offers.getOrInsertComputed(listed, () => {
      const refusal = this.#refusal(listed);
      if (!refusal) return offerOf(this.#allowed(listed));
      this.context.stop.request(refusal);
      throw new Outage(refusal);
    });
  }

  #isAllowed(name: string): boolean {
    return this.settings.tools?.includes(name) ?? true;
  }

  /** A plain call to a tool that needs an MCP task always fails, and the model would get the blame. */
  #allowed(listed: Listed): Tool[] {
    return [...listed].filter(([name, { needsTask }]) => !needsTask && this.#isAllowed(name))
      .map(([, { definition }]) => definition);
  }

  #refusal(listed: Listed, verifies = false): string | undefined {
    const names = this.#allowed(listed).map(({ name }) => name);
    const writing = verifies ? this.mayWrite : names.filter((name) => listed.get(name)!.effect === "writes");
    if (!this.#mustNotWrite || writing.length === 0) return undefined;
    const file = this.context.source.name;
    return `${file}: ${this.pool.first.name} has tools that may write (${someOf(writing)}), so each ` +
      `${verifies ? "verify" : "task"} would find what earlier tasks left. ` +
      "In the mcp section, set isolate: task to give each task its own server, " +
      "set isolate: none to share one all the same, or list only tools that read in mcp.tools";
  }

  #requireTools(): void {
    const { name: file } = this.context.source;
    const usable = this.names.all.filter((name) => !this.listed.get(name)?.needsTask);
    const unknown = this.settings.tools?.filter((tool) => !usable.includes(tool)) ?? [];
    if (usable.length > 0 && unknown.length > 0) {
      throw new InputError(
        unknown.map((tool) => `${file}: mcp.tools: unknown tool ${quote(tool)}. ${suggest(tool, usable)}`),
      );
    }
    if (this.offered.length === 0) {
      throw new InputError(`${file}: ${this.pool.first.name} has no tools. Check the mcp section.`);
    }
  }

  #giveNotices(): void {
    const { settings, offered, context: { display } } = this;
    for (const [name, { needsTask }] of this.listed) {
      if (needsTask) display.note(`left out ${name}: it runs only as an MCP task`);
    }
    if (offered.length > USUAL_TOOL_LIMIT) {
      display.note(
        `warning: some providers refuse over ${USUAL_TOOL_LIMIT} tools, and there are ${offered.length}. ` +
          "Choose with mcp.tools.",
      );
    }
    if (settings.isolate === "task" && !usesTaskDir(settings) && !settings.setup && !settings.teardown) {
      display.note(
        "warning: each task has its own process, but files and databases are still shared. " +
          "If the server has any, point it at ${TASK_DIR} or reset them with mcp.setup.",
      );
    }
  }
}

function toolsDigest(tools: readonly Tool[]): string {
  return digestOf(tools.toSorted((a, b) => a.name < b.name ? -1 : 1));
}
