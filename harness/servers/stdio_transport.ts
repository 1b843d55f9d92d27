import { deserializeMessage, serializeMessage } from "@modelcontextprotocol/sdk/shared/stdio.js";
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport";
import { inMebibytes } from "../../core/input/limits.ts";
import { type Child, lineSplitter } from "./child.ts";

const LONGEST_MESSAGE = 32 * 2 ** 20;
/** How long a server gets to end once its stdin is closed, and again after SIGTERM. */
const GRACE_MS = 2000;

/** The SDK's transport cannot start a process group, and so leaves what a server started running. */
export class StdioTransport implements Transport {
  onmessage: Transport["onmessage"];
  onclose: Transport["onclose"];
  /** Why the server was cut off. */
  fault: string | undefined;
  #end: (() => Promise<void>) | undefined;
  #ending: Promise<void> | undefined;

  constructor(readonly child: Child) {}

  async start(): Promise<void> {
    const { process, started } = this.child;
    if (process.pid === undefined) return void await started;
    const exited = new Promise((resolve) => process.once("exit", resolve));
    const closed = new Promise((resolve) => process.once("close", resolve)).then(() => this.onclose?.());
    this.#end = async () => {
      process.stdin.end();
      await waitAtMost(GRACE_MS, exited);
      await this.child.signal("SIGTERM");
      await waitAtMost(GRACE_MS, closed);
      await this.child.kill();
    };
    exited.then(() => this.close());
    const read = lineSplitter((line) => {
      try {
        this.onmessage?.(deserializeMessage(line));
      } catch {
        // Servers print logs to stdout too.
      }
    });
    process.stdout.setEncoding("utf8").on("data", (text: string) => {
      if (this.fault || read(text) <= LONGEST_MESSAGE) return;
      this.fault = `it sent a message above the limit of ${inMebibytes(LONGEST_MESSAGE)}`;
      this.close();
    });
  }

  send(message: Parameters<Transport["send"]>[0]): Promise<void> {
    return new Promise((resolve) => this.child.process.stdin.write(serializeMessage(message), () => resolve()));
  }

  close(): Promise<void> {
    return this.#ending ??= this.#end?.() ?? Promise.resolve();
  }
}

export async function waitAtMost(ms: number, work: Promise<unknown> | undefined): Promise<void> {
  let timer;
  await Promise.race([work, new Promise((resolve) => timer = setTimeout(resolve, ms))]);
  clearTimeout(timer);
}
