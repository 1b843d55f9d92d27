import { Client } from "@modelcontextprotocol/sdk/client";
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport";
import pidtree from "pidtree";
import { ownCommand } from "../../core/base/own_command.ts";
import { VERSION } from "../../core/base/version.ts";
import { networkFetch, networkReason, publicUrl } from "../../core/llm/network.ts";
import type { Config } from "../sweep/config.ts";

/** The SDK's buffer is copied for every chunk, so it cannot be much larger. */
const LONGEST_MESSAGE_BYTES = 32 * 1024 * 1024;
const KEPT_STDERR = 2000;
const GOODBYE_MS = 1000;

/** `env` and `headers` have their variables filled in. */
export type Server = Pick<Config["mcp"], "stdio" | "http">;

export function serverName({ stdio, http }: Server): string {
  return `the MCP server (${stdio ? stdio.command : publicUrl(http!.url)})`;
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

  constructor(server: Server, timeout: number) {
    this.client.onclose = () => this.closed = true;
    this.client.onerror = (error) => this.#lastError = error.message;
    this.#transport = server.stdio ? this.#stdio(server.stdio) : httpTransport(server.http!);
    this.ready = this.#transport.then((transport) => this.client.connect(transport, { timeout }));
  }

  /** Why a request failed, with the server's own last words. */
  explain(error: unknown, redact: (text: string) => string): string {
    const reason = /ReadBuffer exceeded/.test(this.#lastError)
      ? `it sent a message above the limit of ${LONGEST_MESSAGE_BYTES / 2 ** 20} MiB`
      : redact(networkReason(error)).slice(0, 300);
    const said = redact(this.#stderr).trim().slice(-500);
    return said ? `${reason}. Its stderr ends: ${said.replace(/\s+/g, " ")}` : reason;
  }

  /** Ends the process: by closing its stdin, then by signals. */
  close(): Promise<void> {
    this.closed = true;
    return this.#closing ??= this.#transport.then(async (transport) => {
      await endsSoon(transport.terminateSession?.().catch(() => {}));
      await transport.close();
    });
  }

  async #stdio({ command, args, env, cwd }: NonNullable<Server["stdio"]>): Promise<Transport> {
    const { StdioClientTransport } = await import("@modelcontextprotocol/sdk/client/stdio.js");
    const isOwn = command === "evalsmith";
    const [program, ...leading] = isOwn ? ownCommand() : [command];
    const transport = new StdioClientTransport({
      command: program,
      args: [...leading, ...args],
      env: isOwn ? { DENO_NO_UPDATE_CHECK: "1", ...env } : env,
      cwd,
      stderr: "pipe",
      maxBufferSize: LONGEST_MESSAGE_BYTES,
    });
    transport.stderr!.on("data", (chunk: Uint8Array) => this.#stderr = (this.#stderr + chunk).slice(-KEPT_STDERR));
    // After a failed handshake the SDK starts closing without waiting, and a second close would return at once.
    const close = transport.close.bind(transport);
    let closing: Promise<void> | undefined;
    transport.close = () => closing ??= closeWithDescendants(transport.pid, close);
    return transport;
  }
}

/** The SDK signals only the process it started, which for `sh -c` or npx is not the server. */
async function closeWithDescendants(pid: number | null, close: () => Promise<void>): Promise<void> {
  const closed = close();
  if (pid === null || await endsSoon(closed)) return closed;
  const descendants = await pidtree(pid).catch(() => []);
  signalAll(descendants, "SIGTERM");
  await closed;
  signalAll(descendants, "SIGKILL");
}

function signalAll(pids: readonly number[], signal: Deno.Signal): void {
  for (const pid of pids) {
    try {
      Deno.kill(pid, signal);
    } catch {
      // It has ended already.
    }
  }
}

async function endsSoon(work: Promise<void> | undefined): Promise<boolean> {
  let timer;
  const isLate = await Promise.race([work, new Promise((resolve) => timer = setTimeout(resolve, GOODBYE_MS, true))]);
  clearTimeout(timer);
  return !isLate;
}

async function httpTransport({ url, headers }: NonNullable<Server["http"]>): Promise<Transport> {
  const { StreamableHTTPClientTransport } = await import("@modelcontextprotocol/sdk/client/streamableHttp.js");
  return new StreamableHTTPClientTransport(new URL(url), { fetch: networkFetch, requestInit: { headers } });
}
