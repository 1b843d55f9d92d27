import { Client } from "@modelcontextprotocol/sdk/client";
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport";
// @ts-types="@modelcontextprotocol/sdk/types"
import { McpError, ToolListChangedNotificationSchema } from "@modelcontextprotocol/sdk/types.js";
import { VERSION } from "../../core/base/version.ts";
import { networkReason } from "../providers/network.ts";
import { launchable } from "./address.ts";
import { waitAtMost } from "./process_group.ts";
import { fetchNoticingLimits } from "./rate_limit.ts";
import type { Address, Program } from "../../core/suite/servers.ts";
import { listTools, type ServerTool } from "./tool_list.ts";

/** The SDK's buffer is copied for every chunk, so it cannot be much larger. */
const LONGEST_MESSAGE_BYTES = 32 * 1024 * 1024;
const KEPT_STDERR = 2000;
const GOODBYE_MS = 1000;

/** The first version with no `initialize` handshake, which this SDK does not speak. */
export const NEWER_PROTOCOL = "2026-07-28";

/** Whether a failed handshake names that version, as a server must when it refuses ours. */
export function wantsNewerProtocol(error: unknown): boolean {
  const said = `${error} ${error instanceof McpError ? JSON.stringify(error.data) : ""}`;
  return said.includes(NEWER_PROTOCOL) && /protocol|version|supported/i.test(said);
}

/** One life of a server: a process, or a session over HTTP. */
export class Connection {
  readonly client: Client = new Client({ name: "evalsmith", version: VERSION });
  readonly ready: Promise<void>;
  closed = false;
  #transport: Promise<Transport & { terminateSession?(): Promise<void> }>;
  #closing: Promise<void> | undefined;
  #stderr = "";
  #lastError = "";
  #tools: Promise<Map<string, ServerTool>> | undefined;
  readonly #inFlight = new Set<Promise<unknown>>();

  /** `server` has its variables filled in. */
  constructor(server: Address, timeout: number) {
    this.client.setNotificationHandler(ToolListChangedNotificationSchema, () => {
      this.#tools = undefined;
    });
    this.client.onclose = () => this.closed = true;
    this.client.onerror = (error) => this.#lastError = error.message;
    this.#transport = server.stdio ? this.#stdio(server.stdio) : httpTransport(server.http!);
    this.ready = this.#transport.then((transport) => {
      if (this.closed) throw new Error("it was closed before it started");
      return this.client.connect(transport, { timeout });
    });
  }

  /** The same map until the server says that its tools changed. */
  tools(timeout: number): Promise<Map<string, ServerTool>> {
    return this.#tools ??= listTools(this.client, timeout).catch((error) => {
      this.#tools = undefined;
      throw error;
    });
  }

  /** Counts a request as in flight until it ends. */
  track<Result>(request: Promise<Result>): Promise<Result> {
    this.#inFlight.add(request);
    return request.finally(() => this.#inFlight.delete(request));
  }

  async idle(): Promise<void> {
    await Promise.allSettled(this.#inFlight);
  }

  /** Why a request failed, with the server's own last words. */
  explain(error: unknown, redact: (text: string) => string): string {
    const reason = /ReadBuffer exceeded/.test(this.#lastError)
      ? `it sent a message above the limit of ${LONGEST_MESSAGE_BYTES / 2 ** 20} MiB`
      : Reflect.get(Object(error), "code") === 401
      ? "it wants a token (HTTP 401). Give it in headers, as in Authorization: Bearer ${MCP_TOKEN}"
      : redact(networkReason(error)).slice(0, 300);
    const said = redact(this.#stderr).trim().slice(-500);
    return said ? `${reason}. Its stderr ends: ${said.replace(/\s+/g, " ")}` : reason;
  }

  /** Ends the process: by closing its stdin, then by signals. */
  close(): Promise<void> {
    this.closed = true;
    return this.#closing ??= this.#transport.then(async (transport) => {
      await waitAtMost(GOODBYE_MS, transport.terminateSession?.().catch(() => {}));
      await transport.close();
    });
  }

  async #stdio(program: Program): Promise<Transport> {
    const { stdioTransport } = await import("./stdio_transport.ts");
    const keep = (text: string): void => void (this.#stderr = (this.#stderr + text).slice(-KEPT_STDERR));
    return stdioTransport(launchable(program), LONGEST_MESSAGE_BYTES, keep);
  }
}

async function httpTransport({ url, headers }: NonNullable<Address["http"]>): Promise<Transport> {
  const { StreamableHTTPClientTransport } = await import("@modelcontextprotocol/sdk/client/streamableHttp.js");
  return new StreamableHTTPClientTransport(new URL(url), { fetch: fetchNoticingLimits, requestInit: { headers } });
}
