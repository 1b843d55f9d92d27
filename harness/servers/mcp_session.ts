// @ts-types="@modelcontextprotocol/sdk/types"
import { CallToolResultSchema, ErrorCode, McpError } from "@modelcontextprotocol/sdk/types.js";
import { existsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { InputError } from "../../core/base/error.ts";
import { isHttpUrl, NOT_A_URL } from "../../core/llm/settings.ts";
import type { Address } from "../../core/suite/servers.ts";
import { fieldsOf } from "../../core/trials/traces/fields.ts";
import { networkReason, publicUrl, wasUnreachable } from "../providers/network.ts";
import { Outage } from "../run/stop.ts";
import { Connection, TooManyRequests } from "./connection.ts";
import { type ServerContext, startTimeoutMs } from "./settings.ts";
import { type Listed, resultText } from "./tools.ts";

const RESTARTS = 5;
/** A server that has answered this many calls since its last restart starts afresh with `RESTARTS`. */
const HEALTHY_CALLS = 100;
const PAUSE_MS = 100;
const LONGEST_WAIT_MINUTES = 10;
/** The first version with no `initialize` handshake. A server that refuses ours must name the one that it speaks. */
const NEWER_PROTOCOL = "2026-07-28";

export interface ToolResult {
  text: string;
  /** With its secrets, for checks alone. */
  raw: string;
  isError: boolean;
  seconds: number;
  /** The `structuredContent`, as JSON, also with its secrets. */
  structured?: string;
  /** The content as it came, with its secrets. */
  blocks?: unknown[];
  /** The tool gave no text, and `text` only says so. */
  isBlank?: boolean;
}

/** A session with one server, which outlives a few of its crashes. Any number of calls may be in flight. */
export class McpSession {
  readonly name: string;
  readonly #address: Address;
  readonly #abandon = (): Promise<void> => this.close();
  #connection: Connection | undefined;
  #restarting: Promise<void> | undefined;
  #restarts = 0;
  #closed = false;
  #heldUntil = 0;
  #answered = 0;
  #mayHoldState = false;

  /** The address still names its variables. A session with a `taskDir` belongs to that one task. */
  constructor({ name, stdio, http }: Address, private readonly context: ServerContext, readonly taskDir?: string) {
    const where = name === undefined ? `mcp.${stdio ? "stdio" : "http"}` : `mcp.config: ${name}`;
    this.#address = context.environment.expand({ stdio, http }, where, taskDir);
    if (http && !isHttpUrl(this.#address.http!.url)) {
      throw new InputError(`${context.source.name}: ${where}.url: with its variables filled in, it ${NOT_A_URL}`);
    }
    if (stdio?.cwd && !existsSync(this.#address.stdio!.cwd!)) {
      throw new InputError(`${context.source.name}: ${where}: its cwd ${stdio.cwd} does not exist. Correct it.`);
    }
    // From the address as it was written, since a variable in a URL may be a key.
    const url = http && (http.url.includes("$") ? http.url.replace(/\?.*/, "") : publicUrl(http.url));
    this.name = `the MCP server (${name ?? stdio?.command ?? url})`;
    context.stop.signal.addEventListener("abort", this.#abandon);
  }

  /** Call it first, and `close` even if it throws. */
  async start(): Promise<void> {
    const { source, stop, timeoutMs } = this.context;
    try {
      await this.#connect();
      await this.#withinRateLimit(() => this.#connection!.tools(timeoutMs));
    } catch (error) {
      if (stop.reason) throw new InputError(`${stop.reason}.`);
      const said = `${error} ${JSON.stringify(fieldsOf(error).data)}`;
      if (said.includes(NEWER_PROTOCOL) && /protocol|version|supported/i.test(said)) {
        throw new InputError(
          `${source.name}: ${this.name} speaks only protocol ${NEWER_PROTOCOL}, which evalsmith does not speak. ` +
            "Let the server also accept 2025-11-25 or an earlier version.",
        );
      }
      const reason = this.#explain(error);
      throw new InputError(`${source.name}: cannot list the tools of ${this.name}: ${reason}. Check the mcp section.`);
    }
  }

  /** What the server tells a model about using it, or "". */
  get instructions(): string {
    return this.context.environment.redact(this.#connection!.client.getInstructions()?.trim() ?? "");
  }

  /** All the server's tools: the same map until they change. Throws `Outage`. */
  tools(onRestart?: () => void): Promise<Listed> {
    return this.#request("tools/list", true, (connection) => connection.tools(this.context.timeoutMs), onRestart);
  }

  /** What the tool said, its errors included. Throws `Outage` when it said nothing. */
  async call(name: string, args: Record<string, unknown>, onRestart?: () => void): Promise<ToolResult> {
    const { environment: { redact }, timeoutMs: timeout } = this.context;
    const tool = (await this.tools(onRestart)).get(name);
    const send = async (connection: Connection): Promise<ToolResult> => {
      const started = performance.now();
      const answered = (text: string, isError: boolean): ToolResult => {
        this.#answered++;
        if (this.#answered === HEALTHY_CALLS) this.#restarts = 0;
        this.#mayHoldState ||= tool?.effect !== "reads";
        return { text: redact(text), raw: text, isError, seconds: (performance.now() - started) / 1000 };
      };
      try {
        const request = { method: "tools/call", params: { name, arguments: args } } as const;
        const result = await connection.client.request(request, CallToolResultSchema, { timeout });
        const { text, isBlank } = resultText(result);
        const structured = result.structuredContent && JSON.stringify(result.structuredContent);
        return { ...answered(text, result.isError === true), structured, blocks: result.content, isBlank };
      } catch (error) {
        if (error instanceof McpError && !connection.closed && !isTimeout(error)) return answered(error.message, true);
        throw error;
      }
    };
    return await this.#request(name, tool?.isRepeatable ?? false, send, onRestart);
  }

  async close(): Promise<void> {
    this.#closed = true;
    this.context.stop.signal.removeEventListener("abort", this.#abandon);
    await this.#connection?.close();
  }

  async #request<Result>(
    name: string,
    isRepeatable: boolean,
    send: (connection: Connection) => Promise<Result>,
    onRestart?: () => void,
  ): Promise<Result> {
    const failed = (why: string): Outage => new Outage(`${this.name} failed on ${name}: ${why}`);
    for (let attempt = 1;; attempt++) {
      let connection = this.#connection!;
      let wasSent = false;
      try {
        return await this.#withinRateLimit(async () => {
          await this.#restarting;
          if (this.context.stop.reason) throw new Outage(this.context.stop.reason);
          connection = this.#connection!;
          wasSent = !connection.closed;
          if (!wasSent) throw new Error("Connection closed");
          const sending = send(connection);
          connection.inFlight.add(sending);
          return await sending.finally(() => connection.inFlight.delete(sending));
        });
      } catch (error) {
        if (error instanceof Outage) throw error;
        if (isTimeout(error)) throw failed(`no reply within ${this.context.timeoutMs / 1000} s`);
        if (error instanceof Error && error.name.endsWith("ZodError")) throw failed("its result is not valid MCP");
        const reason = this.#explain(error, connection);
        if (this.taskDir !== undefined && this.#mayHoldState) {
          throw failed(`${reason}. It was not restarted, as it may have lost what this task had changed`);
        }
        if (connection === this.#connection) {
          this.#restarting ??= this.#restart(reason, onRestart).finally(() => this.#restarting = undefined);
        }
        await this.#restarting;
        if (wasSent && !isRepeatable && !wasTurnedAway(error)) {
          throw failed(
            `${reason}. The call may have taken effect, and was not sent again, ` +
              "because the tool is not marked read-only or idempotent",
          );
        }
        // Tried once more, because it may have been another task's call that brought the server down.
        if (attempt === 2) throw failed(reason);
      }
    }
  }

  /** A 429 holds back all requests. One that got it was not carried out, so it is safe to send again. */
  async #withinRateLimit<Result>(request: () => Promise<Result>): Promise<Result> {
    const { stop } = this.context;
    const deadline = performance.now() + LONGEST_WAIT_MINUTES * 60_000;
    for (let guessMs = 1000;; guessMs = Math.min(2 * guessMs, 30_000)) {
      while (!stop.reason && performance.now() < this.#heldUntil) await sleep(PAUSE_MS);
      if (stop.reason) throw new Outage(stop.reason);
      try {
        return await request();
      } catch (error) {
        if (!(error instanceof TooManyRequests)) throw error;
        this.#heldUntil = Math.max(this.#heldUntil, performance.now() + Math.max(error.waitMs ?? guessMs, PAUSE_MS));
        if (this.#heldUntil > deadline) {
          stop.request(`${this.name} answered 429, and needs a wait of over ${LONGEST_WAIT_MINUTES} minutes`);
        }
      }
    }
  }

  #connect(): Promise<void> {
    return this.#withinRateLimit(() => {
      if (this.#closed) throw new Outage(`${this.name} was closed`);
      this.#connection = new Connection(this.#address, startTimeoutMs(this.context));
      return this.#connection.ready;
    });
  }

  #explain(error: unknown, connection = this.#connection!): string {
    return connection.explain(error, this.context.environment.redact);
  }

  async #restart(reason: string, onRestart: (() => void) | undefined): Promise<void> {
    const { stop, display } = this.context;
    // Over HTTP, other calls can still be answered. Closing would lose results that cannot be asked for again.
    await Promise.allSettled(this.#connection!.inFlight);
    while (true) {
      await this.#connection!.close();
      await sleep(PAUSE_MS * (this.#restarts + 1));
      if (this.#restarts++ >= RESTARTS) stop.request(`${this.name} failed after ${RESTARTS} restarts: ${reason}`);
      if (stop.reason || this.#closed) return;
      display.note(`restarting ${this.name}: ${reason}`);
      onRestart?.();
      this.#answered = 0;
      try {
        return await this.#connect();
      } catch (error) {
        reason = this.#explain(error);
      }
    }
  }
}

function isTimeout(error: unknown): boolean {
  return error instanceof McpError && error.code === ErrorCode.RequestTimeout;
}

/** Whether an HTTP request cannot have reached its tool: nobody was listening, or its session was unknown. */
function wasTurnedAway(error: unknown): boolean {
  if (!(error instanceof Error) || error instanceof McpError) return false;
  if ("code" in error && (error.code === 400 || error.code === 404)) return true;
  return error instanceof TypeError && wasUnreachable(networkReason(error));
}
