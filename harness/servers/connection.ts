import { Client } from "@modelcontextprotocol/sdk/client";
import { getDefaultEnvironment } from "@modelcontextprotocol/sdk/client/stdio.js";
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport";
// @ts-types="@modelcontextprotocol/sdk/types"
import { ToolListChangedNotificationSchema } from "@modelcontextprotocol/sdk/types.js";
import { VERSION } from "../../core/base/version.ts";
import type { Redact } from "../../core/llm/secrets.ts";
import type { Address } from "../../core/suite/servers.ts";
import { fieldsOf } from "../../core/trials/traces/fields.ts";
import { retryAfterMs } from "../providers/failure.ts";
import { networkFetch, networkReason } from "../providers/network.ts";
import { Child } from "./child.ts";
import { type Listed, listTools } from "./tools.ts";

const LONGEST_MESSAGE = 32 * 2 ** 20;
/** How long a server gets to end its session, or to exit once its stdin is closed, and again after SIGTERM. */
const GRACE_MS = 2000;

/** The SDK's own error for a 429 has lost the headers that say how long to wait. */
export class TooManyRequests extends Error {
  constructor(readonly waitMs: number | undefined) {
    super("HTTP 429");
  }
}

/** One server process, or one HTTP session. A restart makes a new one. */
export class Connection {
  readonly client: Client;
  readonly ready: Promise<void>;
  readonly inFlight = new Set<Promise<unknown>>();
  closed = false;
  readonly #child: Child | undefined;
  readonly #transport: Promise<Transport & { terminateSession?(): Promise<void> }>;
  #closing: Promise<void> | undefined;
  #tools: Promise<Listed> | undefined;

  /** The address has its variables filled in. */
  constructor({ stdio, http }: Address, timeout: number) {
    // First, so that the server starts up while the client is made.
    this.#child = stdio && new Child(stdio, getDefaultEnvironment());
    this.client = new Client({ name: "evalsmith", version: VERSION });
    this.client.setNotificationHandler(ToolListChangedNotificationSchema, () => this.#tools = undefined);
    this.client.onclose = () => this.closed = true;
    this.#child?.process.once("exit", () => this.close());
    this.#transport = this.#child ? Promise.resolve(stdioTransport(this.#child)) : httpTransport(http!);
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

  /** Why a request failed, with the server's own last words. */
  explain(error: unknown, redact: Redact): string {
    const { code } = fieldsOf(error);
    if (code === 401) {
      return "it wants a token (HTTP 401). Give it in headers, as in Authorization: Bearer ${MCP_TOKEN}";
    }
    // The SDK's message leaves the status out.
    const said = networkReason(error).replace(/^Streamable HTTP error: Error POSTing to endpoint:/, `HTTP ${code}`)
      .trim();
    const reason = this.#child?.killed?.fault ?? redact(said).slice(0, 300);
    return reason + (this.#child?.lastWords(redact) ?? "");
  }

  close(): Promise<void> {
    this.closed = true;
    return this.#closing ??= this.#transport.then(async (transport) => {
      await withinGrace(transport.terminateSession?.().catch(() => {}));
      await transport.close();
    });
  }
}

/** The SDK's transport cannot start a process group, and so leaves what a server started running. */
function stdioTransport(child: Child): Transport {
  const { process } = child;
  const exited = new Promise((resolve) => process.once("exit", resolve));
  const closed = new Promise((resolve) => process.once("close", resolve));
  const transport: Transport = {
    async start(): Promise<void> {
      if (process.pid === undefined) await child.started;
      closed.then(() => transport.onclose?.());
      child.readLines(LONGEST_MESSAGE, (line) => {
        try {
          transport.onmessage?.(JSON.parse(line));
        } catch {
          // Servers print logs to stdout too.
        }
      });
    },
    send: (message) => new Promise((resolve) => process.stdin.write(`${JSON.stringify(message)}\n`, () => resolve())),
    async close(): Promise<void> {
      if (process.pid === undefined) return;
      process.stdin.end();
      await withinGrace(exited);
      await child.signal("SIGTERM");
      await withinGrace(closed);
      await child.kill();
    },
  };
  return transport;
}

async function httpTransport({ url, headers }: NonNullable<Address["http"]>): Promise<Transport> {
  const { StreamableHTTPClientTransport } = await import("@modelcontextprotocol/sdk/client/streamableHttp.js");
  const fetch: typeof networkFetch = async (url, init) => {
    const response = await networkFetch(url, init);
    if (response.status !== 429 || init?.method !== "POST") return response;
    await response.body?.cancel();
    throw new TooManyRequests(retryAfterMs(response.headers));
  };
  return new StreamableHTTPClientTransport(new URL(url), { fetch, requestInit: { headers } });
}

async function withinGrace(work: Promise<unknown> | undefined): Promise<void> {
  let timer;
  await Promise.race([work, new Promise((resolve) => timer = setTimeout(resolve, GRACE_MS))]);
  clearTimeout(timer);
}
