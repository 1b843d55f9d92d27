import { MCP_LIMITS } from "../limits.ts";
import { type LongLine, readLines } from "../lines.ts";
import { ErrorCode, JSONRPCMessageSchema, type Transport } from "../sdk.ts";
import { createServer, type Service } from "../server.ts";
import { errorReply, idOf, parseMessage, type Reply, TOO_LARGE } from "./message.ts";

const ID = String.raw`"id"\s*:\s*(-?\d+|"[^"\\\p{Cc}]*")`;
const OTHER = String.raw`"(?:jsonrpc|method)"\s*:\s*"[^"]*"`;
const ID_FIRST = new RegExp(String.raw`^\s*\{\s*(?:${OTHER}\s*,\s*)*${ID}`, "u");
const ID_LAST = new RegExp(String.raw`,\s*${ID}(?:\s*,\s*${OTHER})*\s*\}\s*$`, "u");

/**
 * Serves until stdin closes. The SDK's stdio transport is not used: it parses with `JSON.parse`, and leaves a client
 * waiting for ever on a line that is too long or not valid.
 */
export async function serveStdio(service: Service): Promise<void> {
  const { log, root, pool, stopping } = service;
  const stdout = Deno.stdout.writable.getWriter();
  const encoder = new TextEncoder();
  const ended = Promise.withResolvers<unknown>();
  let lastWrite = Promise.resolve();
  const send = (message: unknown): Promise<void> =>
    lastWrite = stdout.write(encoder.encode(`${JSON.stringify(message)}\n`)).catch(ended.resolve);
  const transport: Transport = { start: () => Promise.resolve(), close: () => Promise.resolve(), send };
  await createServer(service).connect(transport);
  log.info({ root }, "serving MCP over stdio");

  const receive = (line: Uint8Array | LongLine): Reply | undefined => {
    if ("head" in line) return errorReply(idInEnds(line), ErrorCode.InvalidRequest, TOO_LARGE);
    if (line.every((byte) => byte <= 0x20)) return;
    const parsed = parseMessage(line);
    if ("reply" in parsed) return parsed.reply;
    const { data } = JSONRPCMessageSchema.safeParse(parsed.message);
    if (!data) return errorReply(idOf(parsed.message), ErrorCode.InvalidRequest, "not a JSON-RPC 2.0 message.");
    transport.onmessage!(data);
  };
  const listen = async (): Promise<void> => {
    for await (const line of readLines(Deno.stdin.readable, MCP_LIMITS.messageBytes)) {
      if (stopping.aborted) return;
      const reply = receive(line);
      if (reply) send(reply);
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
  const deadline = setTimeout(endCalls("deadline"), MCP_LIMITS.stdioDrainSeconds * 1000);
  log.info("draining");
  // The SDK takes some turns to pass a request to its handler, and as many to send the answer.
  for (const step of [nextTurn, () => pool.drained(), nextTurn, () => lastWrite]) await step();
  clearTimeout(deadline);
}

/** Clients write the id before or after the parameters, so the ends of a line are enough to address a refusal. */
function idInEnds({ head, tail }: LongLine): string | number | null {
  const id = (ID_FIRST.exec(head) ?? ID_LAST.exec(tail))?.[1];
  return id === undefined ? null : id.startsWith('"') ? id.slice(1, -1) : Number(id);
}

function nextTurn(): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve));
}
