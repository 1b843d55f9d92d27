import type { Transport } from "@modelcontextprotocol/sdk/shared/transport";
// @ts-types="@modelcontextprotocol/sdk/types"
import { ErrorCode, JSONRPCMessageSchema } from "@modelcontextprotocol/sdk/types.js";
import { Buffer } from "node:buffer";
import { parsedOrNothing } from "../../core/base/values.ts";
import { MCP_LIMITS } from "../limits.ts";
import { readLines } from "../lines.ts";
import { createServer, type Service } from "../server.ts";
import { errorReply, parseMessage, TOO_LARGE } from "./message.ts";

/** How long calls may go on after stdin has closed, when nobody may be left to read their answers. */
const DRAIN_MS = 10_000;

/**
 * Serves until stdin closes. The SDK's stdio transport is not used: it parses with `JSON.parse`, and leaves a client
 * waiting for ever on a line that is too long or not valid.
 */
export async function serveStdio(service: Service): Promise<void> {
  const { log, pool, stopping } = service;
  const stdout = Deno.stdout.writable.getWriter();
  const ended = Promise.withResolvers<unknown>();
  let lastWrite = Promise.resolve();
  const send = (message: unknown): Promise<void> =>
    lastWrite = stdout.write(Buffer.from(`${JSON.stringify(message)}\n`)).catch(ended.resolve);
  const transport: Transport = { start: () => Promise.resolve(), close: () => Promise.resolve(), send };
  await createServer(service).connect(transport);
  log.info({ root: pool.root }, "serving MCP over stdio");

  const receive = (line: Buffer): unknown => {
    if (line.length > MCP_LIMITS.messageBytes) {
      return send(errorReply(parsedOrNothing(String(line)), ErrorCode.InvalidRequest, TOO_LARGE));
    }
    const { message, reply } = parseMessage(line);
    if (reply) return send(reply);
    const { data } = JSONRPCMessageSchema.safeParse(message);
    if (data) transport.onmessage!(data);
    else send(errorReply(message, ErrorCode.InvalidRequest, "not a JSON-RPC 2.0 message."));
  };
  const listen = async (): Promise<void> => {
    for await (const line of readLines(Deno.stdin.readable)) {
      if (stopping.aborted) return;
      if (line.some((byte) => byte > 0x20)) receive(line);
    }
  };
  listen().then(ended.resolve, ended.reject);
  stopping.addEventListener("abort", ended.resolve);
  if (!stopping.aborted) await ended.promise;

  const endCalls = (reason: string) => (): void => {
    log.info({ reason }, "ending the calls in flight");
    pool.stop();
  };
  // Clients close stdin, then send SIGTERM, then SIGKILL, which would leave a computing worker behind.
  stopping.addEventListener("abort", endCalls("signal"));
  const deadline = setTimeout(endCalls("deadline"), DRAIN_MS);
  log.info("draining");
  const nextTurn = (): Promise<void> => new Promise((resolve) => setTimeout(resolve));
  // The SDK takes some turns to pass a request to its handler, and as many to send the answer.
  for (const step of [nextTurn, () => pool.drained(), nextTurn, () => lastWrite]) await step();
  clearTimeout(deadline);
}
