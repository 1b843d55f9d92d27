import type { ServerSettings } from "../../core/suite/servers.ts";
import { McpSession, type ToolResult } from "./mcp_session.ts";
import type { ServerContext } from "./settings.ts";
import type { Listed } from "./tools.ts";

/** One server, or several that act as one. */
export type ServerSession = Pick<
  McpSession,
  "name" | "taskDir" | "instructions" | "start" | "tools" | "call" | "close"
>;

export function sessionOf(settings: ServerSettings, context: ServerContext, taskDir?: string): ServerSession {
  if (!settings.group) return new McpSession(settings, context, taskDir);
  const members = settings.group.map((address) => [address.name!, new McpSession(address, context, taskDir)] as const);
  return members.length === 1 ? members[0][1] : new SessionGroup(new Map(members), taskDir);
}

/** Offers several servers' tools together, and sends each call to the server that has the tool. */
class SessionGroup implements ServerSession {
  readonly name: string;
  /** Names are never removed, so that a tool keeps its prefix when the other server's tool goes. */
  readonly #clashing = new Set<string>();
  readonly #routes = new Map<string, { session: McpSession; tool: string }>();
  #lists: Listed[] = [];
  #merged: Listed = new Map();

  constructor(private readonly members: Map<string, McpSession>, readonly taskDir?: string) {
    this.name = `the group of MCP servers (${[...members.keys()].join(", ")})`;
  }

  async start(): Promise<void> {
    // All must have ended starting before any is closed.
    const starts = await Promise.allSettled(this.members.values().map((session) => session.start()));
    for (const start of starts) if (start.status === "rejected") throw start.reason;
  }

  get instructions(): string {
    return [...this.members.values()].map(({ instructions }) => instructions).filter(Boolean).join("\n\n");
  }

  async tools(onRestart?: () => void): Promise<Listed> {
    const lists = await Promise.all(this.members.values().map((session) => session.tools(onRestart)));
    if (lists.some((list, index) => list !== this.#lists[index])) this.#merge(lists);
    return this.#merged;
  }

  async call(name: string, args: Record<string, unknown>, onRestart?: () => void): Promise<ToolResult> {
    await this.tools(onRestart);
    const route = this.#routes.get(name);
    const unknown = `unknown tool ${JSON.stringify(name)}`;
    if (!route) return { text: unknown, raw: unknown, isError: true, seconds: 0 };
    return await route.session.call(route.tool, args, onRestart);
  }

  async close(): Promise<void> {
    await Promise.all(this.members.values().map((session) => session.close()));
  }

  #merge(lists: Listed[]): void {
    const seen = new Set<string>();
    for (const tool of lists.flatMap((list) => [...list.keys()])) {
      if (seen.has(tool)) this.#clashing.add(tool);
      seen.add(tool);
    }
    this.#lists = lists;
    this.#merged = new Map();
    for (const [index, [server, session]] of [...this.members].entries()) {
      for (const [tool, listed] of lists[index]) {
        const name = this.#clashing.has(tool) ? prefixed(server, tool) : tool;
        this.#merged.set(name, { ...listed, definition: { ...listed.definition, name } });
        this.#routes.set(name, { session, tool });
      }
    }
  }
}

/** `forbid` and `expected_calls` ignore this prefix, so a ban on a tool holds for every server. */
function prefixed(server: string, tool: string): string {
  return `mcp__${server.replace(/_(?=_|$)/g, "-")}__${tool}`;
}
