import { Client } from "@modelcontextprotocol/sdk/client";
import { getDefaultEnvironment } from "@modelcontextprotocol/sdk/client/stdio.js";
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport";
// @ts-types="@modelcontextprotocol/sdk/types"
import { ToolListChangedNotificationSchema } from "@modelcontextprotocol/sdk/types.js";
import { VERSION } from "../../core/base/version.ts";
import type { Redact } from "../../core/llm/secrets.ts";
import type { Address } from "../../core/suite/servers.ts";
import { fieldsOf } from "../../core/trials/traces/fields.ts";
import { networkReason } from "../providers/network.ts";
import { Child } from "./child.ts";
import { fetchNoticingLimits } from "./rate_limit.ts";
import { StdioTransport, waitAtMost } from "./stdio_transport.ts";
import { type Listed, listTools } from "./tool_list.ts";

const GOODBYE_MS = 1000;

/** One life of a server: a process, or a session over HTTP. */
export class Connection {
  readonly client: Client = new Client({ name: "evalsmith", version: VERSION });
  readonly ready: Promise<void>;
  closed = false;
  #transport: Promise<Transport & { terminateSession?(): Promise<void> }>;
  #closing: Promise<void> | undefined;
  readonly #stdio: StdioTransport | undefined;
  #tools: Promise<Listed> | undefined;
  readonly #inFlight = new Set<Promise<unknown>>();

  /** The address has its variables filled in. */
  constructor({ stdio, http }: Address, timeout: number) {
    this.client.setNotificationHandler(ToolListChangedNotificationSchema, () => {
      this.#tools = undefined;
    });
    this.client.onclose = () => this.closed = true;
    this.#stdio = stdio && new StdioTransport(new Child(stdio, getDefaultEnvironment()));
    this.#transport = this.#stdio ? Promise.resolve(this.#stdio) : httpTransport(http!);
    this.ready = this.#transport.then((transport) => {
      if (this.closed && http) throw new Error("it was closed before it started");
      return this.client.connect(transport, { timeout });
    });
  }

  /** The same map until the server says that its tools changed. */
  tools(timeout: number): Promise<Listed> {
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
  explain(error: unknown, redact: Redact): string {
    if (fieldsOf(error).code === 401) {
      return "it wants a token (HTTP 401). Give it in headers, as in Authorization: Bearer ${MCP_TOKEN}";
    }
    const reason = this.#stdio?.fault ?? redact(networkReason(error)).slice(0, 300);
    return reason + (this.#stdio?.child.lastWords(redact) ?? "");
  }

  /** Ends the process: by closing its stdin, then by signals. */
  close(): Promise<void> {
    this.closed = true;
    return this.#closing ??= this.#transport.then(async (transport) => {
      await waitAtMost(GOODBYE_MS, transport.terminateSession?.().catch(() => {}));
      await transport.close();
    });
  }
}

async function httpTransport({ url, headers }: NonNullable<Address["http"]>): Promise<Transport> {
  const { StreamableHTTPClientTransport } = await import("@modelcontextprotocol/sdk/client/streamableHttp.js");
  return new StreamableHTTPClientTransport(new URL(url), { fetch: fetchNoticingLimits, requestInit: { headers } });
}
