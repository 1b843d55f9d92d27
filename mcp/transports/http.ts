// @ts-types="@modelcontextprotocol/sdk/server/webStandardStreamableHttp"
import { WebStandardStreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/webStandardStreamableHttp.js";
import { Buffer } from "node:buffer";
import { setTimeout as sleep } from "node:timers/promises";
import { InputError, systemReason } from "../../core/base/error.ts";
import { VERSION } from "../../core/base/version.ts";
import { MCP_LIMITS } from "../limits.ts";
import { createServer, type Service } from "../server.ts";
import type { Settings } from "../settings.ts";
import { BUSY, SLOW_MS } from "../workers/pool.ts";
import { createGuard, refusal } from "./guard.ts";
import { isToolCall, parseMessage, TOO_LARGE } from "./message.ts";

/** How long a stopping server waits for its connections to close, once every call is answered. */
const STOP_GRACE_MS = 1000;

/** Serves until asked to stop, then answers the requests in flight. */
export async function serveHttp(service: Service, env: Settings): Promise<void> {
  const { log, pool: { root }, stopping } = service;
  const { EVALSMITH_HTTP_HOST: hostname, EVALSMITH_HTTP_PORT: port } = env;
  const guard = createGuard(hostname, env.EVALSMITH_HTTP_ALLOWED_HOSTS, env.EVALSMITH_HTTP_TOKEN);
  const inFlight = new Set<Promise<unknown>>();
  const handle = (request: Request): Response | Promise<Response> => {
    const path = URL.parse(request.url)?.pathname;
    if (path === "/healthz") return Response.json({ status: "ok", version: VERSION });
    if (path !== "/mcp") return refusal(404, "not found. The MCP endpoint is /mcp.");
    const refused = guard(request);
    if (refused) return refused;
    if (inFlight.size >= MCP_LIMITS.callsInFlight) return refusal(503, BUSY, { "retry-after": "1" });
    return new Promise((respond, reject) => {
      const work: Promise<unknown> = answer(service, request, respond).catch(reject).then(() => inFlight.delete(work));
      inFlight.add(work);
    });
  };
  const onError = (error: unknown): Response => {
    log.debug({ reason: systemReason(error) }, "request failed");
    return refusal(400, "the request could not be read. Send it again.");
  };
  const urlAt = (port: number): string => `http://${hostname.includes(":") ? `[${hostname}]` : hostname}:${port}/mcp`;
  const onListen = ({ port }: Deno.NetAddr): void => log.info({ url: urlAt(port), root }, "serving MCP over HTTP");
  let server: Deno.HttpServer;
  try {
    server = Deno.serve({ hostname, port, onListen, onError }, handle);
  } catch (error) {
    const remedy = "Check EVALSMITH_HTTP_HOST and EVALSMITH_HTTP_PORT.";
    throw new InputError(`cannot serve ${urlAt(port)}: ${systemReason(error)}. ${remedy}`);
  }
  if (!stopping.aborted) await new Promise((resolve) => stopping.addEventListener("abort", resolve));
  log.info({ inFlight: inFlight.size }, "draining");
  // Deno's shutdown waits for every connection, even one whose client never ends its request.
  await Promise.race([server.shutdown(), Promise.all(inFlight).then(() => sleep(STOP_GRACE_MS))]);
}

/** Each request has a server and a transport of its own, so nothing passes from one to the next. */
async function answer(service: Service, request: Request, respond: (response: Response) => void): Promise<void> {
  const body = await readBody(request, service.stopping);
  if (body instanceof Response) return respond(body);
  const { message, reply } = parseMessage(body);
  if (reply) return respond(Response.json(reply, { status: 400 }));

  // Only an event stream can carry notifications before the answer.
  const hasProgress = [message].flat().some((one) => isToolCall(one) && "progressToken" in Object(one.params._meta));
  const transport = new WebStandardStreamableHTTPServerTransport({ enableJsonResponse: !hasProgress });
  await createServer(service).connect(transport);
  const answered = transport.handleRequest(request, { parsedBody: message });
  const slow = Promise.withResolvers<void>();
  const timer = setTimeout(slow.resolve, SLOW_MS);
  const quick = await Promise.race([answered, slow.promise]);
  clearTimeout(timer);
  if (quick && !(hasProgress && quick.body)) return respond(quick);

  // A stream's cancellation is Deno's only sure sign of a client that has gone.
  // The queue has no limit, so one that only stops reading holds nothing up. Closing the transport ends its calls.
  const gone = Promise.withResolvers<void>();
  const { readable, writable } = new TransformStream({ cancel: gone.resolve }, {}, { highWaterMark: Infinity });
  respond(new Response(readable, quick ?? { headers: { "content-type": "application/json" } }));
  await Promise.race([gone.promise, answered.then(({ body }) => body!.pipeTo(writable))]).finally(() =>
    transport.close()
  );
}

async function readBody({ headers, body }: Request, stopping: AbortSignal): Promise<Uint8Array | Response> {
  if (Number(headers.get("content-length")) > MCP_LIMITS.messageBytes) return refusal(413, TOO_LARGE);
  const read = async (): Promise<Uint8Array | Response> => {
    const chunks: Uint8Array[] = [];
    let size = 0;
    for await (const chunk of body?.values({ preventCancel: true }) ?? []) {
      size += chunk.length;
      if (size > MCP_LIMITS.messageBytes) return refusal(413, TOO_LARGE);
      chunks.push(chunk);
    }
    return Buffer.concat(chunks);
  };
  const { promise: refused, resolve } = Promise.withResolvers<Response>();
  const onStop = (): void => resolve(refusal(503, "the server is stopping. Send the request again."));
  const onLate = (): void => resolve(refusal(408, `the body took more than ${MCP_LIMITS.bodySeconds} s to arrive.`));
  const timer = setTimeout(onLate, MCP_LIMITS.bodySeconds * 1000);
  if (stopping.aborted) onStop();
  stopping.addEventListener("abort", onStop);
  try {
    return await Promise.race([refused, read()]);
  } finally {
    clearTimeout(timer);
    stopping.removeEventListener("abort", onStop);
  }
}
