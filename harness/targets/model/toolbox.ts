import { InputError, quote } from "../../../core/base/error.ts";
import { suggest } from "../../../core/base/suggest.ts";
import { someOf, withoutEscapes } from "../../../core/base/text.ts";
import { urlPasswordsIn } from "../../../core/llm/secrets.ts";
import type { Tool } from "../../../core/llm/types.ts";
import type { Plan, PlannedTool } from "../../../core/results/runs/plan.ts";
import { digestOf } from "../../../core/stats/digest.ts";
import type { ServerSettings } from "../../../core/suite/servers.ts";
import { type Offer, offerOf, USUAL_TOOL_LIMIT } from "../../providers/tools.ts";
import { Outage } from "../../run/outage.ts";
import type { ServerContext } from "../../servers/context.ts";
import type { ToolResult } from "../../servers/mcp_session.ts";
import type { Demand, ServerPool } from "../../servers/pool.ts";
import type { Session } from "../../servers/session_group.ts";
import { TASK_DIR, usesTaskDir } from "../../servers/settings.ts";
import type { ServerTool } from "../../servers/tool_list.ts";

type Listed = Map<string, ServerTool>;
type Planned = Pick<Plan, "tools" | "tools_digest" | "instructions_digest">;

export interface CallResult extends ToolResult {
  /** The session is shared, and nobody has said whether this tool has state or whether that matters. */
  mayShareState: boolean;
  isReadOnly: boolean;
  /** As the server listed it for the model's latest turn. */
  definition: Tool | undefined;
}

/** The tools as one task sees them. */
export interface TaskTools extends AsyncDisposable {
  instructions: string;
  /** Present when the task is isolated. */
  taskDir: string | undefined;
  /** The restarts that this task's requests led to. */
  restarts: number;
  /** Whether the task began with other tools than the sweep did, in a session that nobody chose to share. */
  foundOtherTools: boolean;
  /** The secrets that were removed from its results. */
  secretsSeen: Set<string>;
  /** Whether any of these tools, by default those on offer, is not marked as read-only. */
  mayWrite(names?: readonly string[]): boolean;
  /** Ask before each turn, as a server's tools can change. Throws `Outage`, as `call` does. */
  offer(): Promise<Offer>;
  /** Any tool of the server, offered or not. */
  call(name: string, args: Record<string, unknown>): Promise<CallResult>;
}

/** A sweep's server: what it offers to models, and a session for each task. */
export class Toolbox {
  /** As the sweep began. */
  readonly offered: Tool[];
  /** The texts behind the plan's digests. */
  readonly wordings: Record<string, string>;
  /** With the tools that are listed only later. */
  readonly names: { all: string[]; offered: string[] };
  readonly #offers = new WeakMap<Listed, Offer>();
  readonly #planned: Planned;
  #mustNotWrite = false;

  static async open(settings: ServerSettings, context: ServerContext, demand: Demand): Promise<Toolbox> {
    const { openPool } = await import("../../servers/pool.ts");
    const pool = await openPool(settings, context, demand);
    try {
      const toolbox = new Toolbox(settings, context, pool, await pool.first.tools());
      await pool.makeWay();
      return toolbox;
    } catch (error) {
      await pool.close();
      throw error instanceof Outage ? new InputError(`${error.message}.`) : error;
    }
  }

  private constructor(
    readonly settings: ServerSettings,
    readonly context: ServerContext,
    private readonly pool: ServerPool,
    private readonly listed: Listed,
  ) {
    const { later_tools: later } = settings;
    this.offered = this.#allowed(listed).map(({ definition }) => definition);
    this.names = {
      all: [...listed.keys(), ...later],
      offered: [...this.offered.map(({ name }) => name), ...later.filter((name) => this.#isAllowed(name))],
    };
    this.#requireTools();
    this.#giveNotices();
    const { instructions } = pool.first;
    const tools = withoutFolder(this.offered, pool.first) as Tool[];
    this.wordings = Object.fromEntries(tools.flatMap(({ description = "", parameters }) => [
      [digestOf(description), description],
      [digestOf(parameters), JSON.stringify(parameters)],
    ]));
    this.#planned = {
      tools: tools.map(plannedTool),
      tools_digest: toolsDigest(this.offered, pool.first),
      instructions_digest: instructions ? digestOf(withoutFolder(instructions, pool.first)) : undefined,
    };
  }

  /** What a plan records of the server. */
  planned(withInstructions: boolean): Planned {
    return withInstructions ? this.#planned : { ...this.#planned, instructions_digest: undefined };
  }

  /** Whether one task could change what another finds, with nobody having chosen that. */
  get mayShareState(): boolean {
    return this.settings.isolate === undefined && this.#allowed(this.listed).some(({ effect }) => effect !== "reads");
  }

  /** For a sweep of several tasks: refuses tools that write, now or later, unless the config says what to do. */
  forbidSharedWrites(): void {
    this.#mustNotWrite = this.settings.isolate === undefined;
    const refusal = this.#refusal(this.listed);
    if (refusal) throw new InputError(`${refusal}.`);
  }

  /** Throws `Outage` when the task's own server does not start. */
  async forTask(): Promise<TaskTools> {
    const { session, release } = await this.pool.lease();
    const isWatched = this.settings.isolate === undefined;
    const onRestart = (): void => void tools.restarts++;
    let listed: Listed | undefined;
    const tools: TaskTools = {
      instructions: session.instructions,
      taskDir: session.taskDir,
      restarts: 0,
      foundOtherTools: false,
      secretsSeen: new Set(),
      mayWrite: (names) =>
        this.#allowed(this.listed).some(({ definition: { name }, effect }) =>
          effect !== "reads" && (names?.includes(name) ?? true)
        ),
      offer: async () => {
        const isFirstTurn = listed === undefined;
        listed = await session.tools(onRestart);
        if (isFirstTurn && isWatched && listed !== this.listed) {
          const offered = this.#allowed(listed).map(({ definition }) => definition);
          tools.foundOtherTools = toolsDigest(offered, session) !== this.#planned.tools_digest;
        }
        return this.#offerOf(listed);
      },
      call: async (name, args) => {
        const result = await session.call(name, args, onRestart);
        const tool = listed?.get(name);
        const secrets = result.raw === result.text
          ? []
          : [...this.context.environment.secrets, ...urlPasswordsIn(result.raw)];
        for (const secret of secrets) if (withoutEscapes(result.raw).includes(secret)) tools.secretsSeen.add(secret);
        return {
          ...result,
          isReadOnly: tool?.effect === "reads",
          definition: tool?.definition,
          mayShareState: isWatched && tool?.effect === "undeclared",
        };
      },
      [Symbol.asyncDispose]: release,
    };
    return tools;
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.pool.close();
  }

  #isAllowed(name: string): boolean {
    return this.settings.tools?.includes(name) ?? true;
  }

  /** A plain call to a tool that needs an MCP task always fails, and the model would get the blame. */
  #allowed(listed: Listed): ServerTool[] {
    return [...listed.values()].filter(({ definition, needsTask }) => !needsTask && this.#isAllowed(definition.name));
  }

  #offerOf(listed: Listed): Offer {
    const known = this.#offers.get(listed);
    if (known) return known;
    const refusal = this.#refusal(listed);
    if (refusal) {
      this.context.stop.request(refusal);
      throw new Outage(refusal);
    }
    const offer = offerOf(this.#allowed(listed).map(({ definition }) => definition));
    this.#offers.set(listed, offer);
    return offer;
  }

  #refusal(listed: Listed): string | undefined {
    const writing = this.#allowed(listed).filter(({ effect }) => effect === "writes");
    if (!this.#mustNotWrite || writing.length === 0) return undefined;
    const names = someOf(writing.map(({ definition }) => definition.name));
    return `${this.context.source.name}: ${this.pool.first.name} has tools that write (${names}), so each task ` +
      "would find what earlier ones left. In the mcp section, set isolate: task to give each task its own server, " +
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

function plannedTool(tool: Tool): PlannedTool {
  return {
    name: tool.name,
    size: JSON.stringify(tool).length,
    description_digest: digestOf(tool.description ?? ""),
    schema_digest: digestOf(tool.parameters),
  };
}

function toolsDigest(tools: readonly Tool[], session: Session): string {
  return digestOf(withoutFolder(tools.toSorted((a, b) => a.name < b.name ? -1 : 1), session));
}

/** A server may name its task's folder, which differs every time. */
function withoutFolder(value: unknown, { taskDir }: Session): unknown {
  if (taskDir === undefined) return value;
  return JSON.parse(JSON.stringify(value).replaceAll(JSON.stringify(taskDir).slice(1, -1), TASK_DIR));
}
