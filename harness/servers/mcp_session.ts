// @ts-types="@modelcontextprotocol/sdk/types"
import {
  type CallToolResult,
  CallToolResultSchema,
  ErrorCode,
  ListToolsResultSchema,
  McpError,
} from "@modelcontextprotocol/sdk/types.js";
import { InputError, quote } from "../../core/base/error.ts";
import { suggest } from "../../core/base/suggest.ts";
import type { Tool } from "../../core/llm/types.ts";
import type { Config } from "../sweep/config.ts";
import type { Environment } from "../providers/environment.ts";
import { Connection, type Server, serverName } from "./mcp_connection.ts";
import { Outage } from "../control/outage.ts";
import type { Display } from "../control/progress.ts";
import type { Stop } from "../control/stop.ts";

const RESTARTS = 5;
/** A server that has answered this many calls since its last restart starts afresh with `RESTARTS`. */
const HEALTHY_CALLS = 100;
const RESTART_PAUSE_MS = 100;
const MOST_TOOLS = 10_000;
/** A launcher such as npx may have to download the server first. */
const SHORTEST_START_MS = 30_000;

export interface ToolResult {
  text: string;
  isError: boolean;
  seconds: number;
}

/** The one session that a whole sweep shares. It outlives a few crashes of the server. */
export class McpSession {
  readonly #config: Config;
  readonly #server: Server;
  readonly #redact: Environment["redact"];
  readonly #timeout: number;
  #connection: Connection;
  #restarting: Promise<void> | undefined;
  #restarts = 0;
  #closed = false;
  #answered = 0;

  constructor(config: Config, { expand, redact }: Environment, readonly stop: Stop, readonly display: Display) {
    const { stdio, http } = config.mcp;
    this.#config = config;
    this.#server = {
      stdio: stdio && { ...stdio, env: expand(stdio.env, "mcp.stdio.env") },
      http: http && { ...http, headers: expand(http.headers, "mcp.http.headers") },
    };
    this.#redact = redact;
    this.#timeout = config.run.request_timeout_s * 1000;
    this.#connection = this.#connect();
    stop.signal.addEventListener("abort", () => this.close());
  }

  /** The tools that the config allows. Call it first. */
  async listTools(): Promise<Tool[]> {
    const { source, mcp: { tools: allowed } } = this.#config, name = serverName(this.#server);
    const tools = await this.#everyTool().catch((error) => {
      const reason = this.#connection.explain(error, this.#redact);
      throw new InputError(`${source.name}: cannot list the tools of ${name}: ${reason}. Check the mcp section.`);
    });
    if (tools.size === 0) throw new InputError(`${source.name}: ${name} has no tools. Check the mcp section.`);
    const unknown = allowed?.filter((tool) => !tools.has(tool)) ?? [];
    if (unknown.length > 0) {
      throw new InputError(
        unknown.map((tool) =>
          `${source.name}: mcp.tools: unknown tool ${quote(tool)}. ${suggest(tool, [...tools.keys()])}`
        ),
      );
    }
    return [...tools.values()].filter((tool) => allowed?.includes(tool.name) ?? true);
  }

  /** What the tool said, its errors included. Throws `Outage` when it said nothing. */
  async call(name: string, args: Record<string, unknown>): Promise<ToolResult> {
    for (let attempt = 1;; attempt++) {
      await this.#restarting;
      if (this.stop.reason) throw new Outage(this.stop.reason);
      const connection = this.#connection, started = performance.now();
      const answered = (text: string, isError: boolean): ToolResult => {
        if (++this.#answered === HEALTHY_CALLS) this.#restarts = 0;
        return { text: this.#redact(text), isError, seconds: (performance.now() - started) / 1000 };
      };
      try {
        const request = { method: "tools/call", params: { name, arguments: args } } as const;
        const result = await connection.client.request(request, CallToolResultSchema, { timeout: this.#timeout });
        return answered(resultText(result), result.isError === true);
      } catch (error) {
        const failed = (why: string): Outage => new Outage(`${serverName(this.#server)} failed on ${name}: ${why}`);
        if (error instanceof McpError && !connection.closed) {
          if (error.code === ErrorCode.RequestTimeout) throw failed(`no reply within ${this.#timeout / 1000} s`);
          return answered(error.message, true);
        }
        if (error instanceof Error && error.name.endsWith("ZodError")) throw failed("its result is not valid MCP");
        const reason = connection.explain(error, this.#redact);
        if (connection === this.#connection) {
          this.#restarting ??= this.#restart(reason).finally(() => this.#restarting = undefined);
        }
        // Tried once more, because it may have been another task's call that brought the server down.
        if (attempt === 2) throw failed(reason);
      }
    }
  }

  async close(): Promise<void> {
    this.#closed = true;
    await this.#connection.close();
  }

  #connect(): Connection {
    return new Connection(this.#server, Math.max(this.#timeout, SHORTEST_START_MS));
  }

  async #everyTool(): Promise<Map<string, Tool>> {
    const { client, ready } = this.#connection;
    await ready;
    const tools = new Map<string, Tool>(), seen = new Set<string | undefined>();
    // The last page has no cursor, as the first had none.
    let cursor: string | undefined;
    while (!seen.has(cursor)) {
      if (seen.add(cursor).size > MOST_TOOLS || tools.size > MOST_TOOLS) throw new Error("the list does not end");
      const request = { method: "tools/list", params: { cursor } } as const;
      const page = await client.request(request, ListToolsResultSchema, { timeout: this.#timeout });
      for (const { name, description, inputSchema, execution } of page.tools) {
        // A plain call to such a tool always fails, and the model would get the blame.
        if (execution?.taskSupport === "required") this.display.note(`left out ${name}: it runs only as an MCP task`);
        else tools.set(name, { name, description, parameters: inputSchema });
      }
      cursor = page.nextCursor || undefined;
    }
    return tools;
  }

  async #restart(reason: string): Promise<void> {
    const name = serverName(this.#server);
    while (true) {
      await this.#connection.close();
      await new Promise((resolve) => setTimeout(resolve, RESTART_PAUSE_MS * (this.#restarts + 1)));
      if (this.#restarts++ >= RESTARTS) this.stop.request(`${name} failed after ${RESTARTS} restarts: ${reason}`);
      if (this.stop.reason || this.#closed) return;
      this.display.note(`restarting ${name}: ${reason}`);
      this.#answered = 0;
      this.#connection = this.#connect();
      try {
        return await this.#connection.ready;
      } catch (error) {
        reason = this.#connection.explain(error, this.#redact);
      }
    }
  }
}

/** A result as text. Binary content is described, as its base64 would only fill the context. */
function resultText({ content, structuredContent }: CallToolResult): string {
  const described = (kind: string, mimeType: string | undefined, base64: string): string =>
    `[${kind}: ${mimeType ?? "unknown type"}, ${Math.floor(base64.replace(/==?$/, "").length * 3 / 4)} bytes]`;
  const parts = content.map((part) => {
    if (part.type === "text") return part.text;
    if (part.type === "resource_link") return `[resource ${part.name}: ${part.uri}]`;
    if (part.type !== "resource") return described(part.type, part.mimeType, part.data);
    const { resource } = part;
    return "text" in resource ? resource.text : described(`resource ${resource.uri}`, resource.mimeType, resource.blob);
  });
  const hasText = content.some((part) => part.type === "text" && part.text.trim() !== "");
  if (!hasText && structuredContent) parts.push(JSON.stringify(structuredContent));
  return parts.filter(Boolean).join("\n") || "[the tool returned nothing]";
}
