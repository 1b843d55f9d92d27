import { Buffer } from "node:buffer";
import { setTimeout as sleep } from "node:timers/promises";
import { InputError, systemReason } from "../../core/base/error.ts";
import { VERSION } from "../../core/base/version.ts";
import { MCP_LIMITS } from "../limits.ts";
import { WebStandardStreamableHTTPServerTransport } from "../sdk.ts";
import { createServer, type Service } from "../server.ts";
import type { HttpSettings } from "../settings.ts";
import { BUSY } from "../workers/pool.ts";
import { createGuard, refusal } from "./guard.ts";
import { bracketed } from "./hosts.ts";
import { isToolCall, parseMessage, TOO_LARGE } from "./message.ts";

const SLOW_MS = 100;
/** How long a stopping server waits for its connections to close, once every call is answered. */
const STOP_GRACE_MS = 1000;

/** Serves until asked to stop, then answers the requests in flight. */
export async function serveHttp(service: Service, settings: HttpSettings): Promise<void> {
  const { log, root, stopping } = service;
  const guard = createGuard(settings);
  const inFlight = new Set<Promise<unknown>>();
  const handle = (request: Request): Response | Promise<Response> => {
    const path = URL.parse(request.url)?.pathname;
    if (path === "/healthz") return Response.json({ status: "ok", version: VERSION });
    if (path !== "/mcp") return refusal(404, "not found. The MCP endpoint is /mcp.");
    const refused = guard(request);
    if (refused) return refused;
    if (inFlight.size >= MCP_LIMITS.callsInFlight) return refusal(503, BUSY, { "retry-after": "1" });
    return new Promise((respond, reject) => {
      const work = answer(service, request, respond).then(respond, reject);
      inFlight.add(work);
      work.finally(() => inFlight.delete(work));
    });
  };
  const onError = (error: unknown): Response => {
    log.debug({ reason: systemReason(error) }, "request failed");
    return refusal(400, "the request could not be read. Send it again.");
  };

  const urlAt = (port: number): string => `http://${bracketed(settings.host)}:${port}/mcp`;
  const onListen = ({ port }: Deno.NetAddr): void => log.info({ url: urlAt(port), root }, "serving MCP over HTTP");
  let server: Deno.HttpServer;
  try {
    server = Deno.serve({ hostname: settings.host, port: settings.port, onListen, onError }, handle);
  } catch (error) {
    const remedy = "Check EVALSMITH_HTTP_HOST and EVALSMITH_HTTP_PORT.";
    throw new InputError(`cannot serve ${urlAt(settings.port)}: ${systemReason(error)}. ${remedy}`);
  }
  if (!stopping.aborted) await new Promise((resolve) => stopping.addEventListener("abort", resolve));
  log.info({ inFlight: inFlight.size }, "draining");
  const drain = async (): Promise<void> => {
    await Promise.all(inFlight);
    await sleep(STOP_GRACE_MS, undefined, { ref: false });
  };
  // Deno's shutdown waits for every connection, even one whose client never ends its request.
  await Promise.race([server.shutdown(), drain()]);
}

/**
 * Each request has a server and a transport of its own, so nothing passes from one to the next. A slow answer starts
 * early, as a stream: its cancellation is the only sure sign that Deno gives of a client that has gone.
 */
async function answer(
  service: Service,
  request: Request,
  respondEarly: (response: Response) => void,
): Promise<Response> {
  const body = await readBody(request, service.stopping);
  if (body instanceof Response) return body;
  const parsed = parseMessage(body);
  if ("reply" in parsed) return Response.json(parsed.reply, { status: "error" in parsed.reply ? 400 : 200 });

  const server = createServer(service);
  // Only an event stream can carry notifications before the answer.
  const isStreamed = [parsed.message].flat().some((one) =>
    isToolCall(one) && Object(one.params._meta).progressToken !== undefined
  );
  const transport = new WebStandardStreamableHTTPServerTransport({ enableJsonResponse: !isStreamed });
  await server.connect(transport);
  if (isStreamed) {
    const response = await transport.handleRequest(request, { parsedBody: parsed.message });
    const { readable, writable } = new TransformStream();
    respondEarly(new Response(readable, response));
    // The pipe fails when the client goes, and closing the server then cancels its call.
    await response.body?.pipeTo(writable).catch(() => server.close());
    return response;
  }
  const { promise: answered, resolve, reject } = Promise.withResolvers<Response>();
  transport.handleRequest(request, { parsedBody: parsed.message }).then(resolve, reject);
  const timer = setTimeout(() => {
    const stream = new ReadableStream({
      async pull(controller) {
        controller.enqueue(await (await answered).bytes());
        controller.close();
      },
      // Closing the server cancels its calls, and the transport then never answers.
      cancel: () => server.close().then(() => reject(new Error("the client has gone"))),
    });
    respondEarly(new Response(stream, { headers: { "content-type": "application/json" } }));
  }, SLOW_MS);
  return await answered.finally(() => clearTimeout(timer));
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
