import { getDefaultEnvironment } from "@modelcontextprotocol/sdk/client/stdio.js";
import { ReadBuffer, serializeMessage } from "@modelcontextprotocol/sdk/shared/stdio.js";
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport";
import spawn from "cross-spawn";
import type { ChildProcessWithoutNullStreams } from "node:child_process";
import { once } from "node:events";
import type { Program } from "../../core/suite/servers.ts";
import { HAS_GROUPS, signalGroup, waitAtMost } from "./process_group.ts";

/** How long a server gets to end once its stdin is closed, and again after SIGTERM. */
const GRACE_MS = 2000;

/** The SDK's transport cannot start a process group, and so leaves what a server started running. */
export function stdioTransport(
  { command, args, env, cwd }: Program,
  maxBufferSize: number,
  onStderr: (text: string) => void,
): Transport {
  const buffer = new ReadBuffer({ maxBufferSize });
  let child: ChildProcessWithoutNullStreams;
  let end: (() => Promise<void>) | undefined;
  let ending: Promise<void> | undefined;
  const report = (error: unknown): void => transport.onerror?.(error as Error);

  function read(chunk: Parameters<ReadBuffer["append"]>[0]): void {
    try {
      buffer.append(chunk);
    } catch (error) {
      report(error);
      transport.close();
    }
    while (true) {
      try {
        const message = buffer.readMessage();
        if (!message) return;
        transport.onmessage?.(message);
      } catch (error) {
        report(error);
      }
    }
  }

  const transport: Transport = {
    async start() {
      const options = { cwd, env: { ...getDefaultEnvironment(), ...env }, detached: HAS_GROUPS, windowsHide: true };
      child = spawn(command, args, options);
      const started = once(child.on("error", report), "spawn");
      if (child.pid === undefined) return void await started;
      const exited = new Promise((resolve) => child.once("exit", resolve));
      const closed = new Promise((resolve) => child.once("close", resolve)).then(() => transport.onclose?.());
      end = async () => {
        child.stdin.end();
        await waitAtMost(GRACE_MS, exited);
        await signalGroup(child, "SIGTERM");
        await waitAtMost(GRACE_MS, closed);
        await signalGroup(child, "SIGKILL");
        // A process that left the group may hold the pipes open.
        child.stdout.destroy();
        child.stderr.destroy();
      };
      exited.then(transport.close);
      child.stdin.on("error", report);
      child.stdout.on("error", report).on("data", read);
      child.stderr.setEncoding("utf8").on("data", onStderr);
      await started;
    },
    send: (message) => new Promise((resolve) => child.stdin.write(serializeMessage(message), () => resolve())),
    close: () => ending ??= end?.() ?? Promise.resolve(),
  };
  return transport;
}
