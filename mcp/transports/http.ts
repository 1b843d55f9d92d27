import { Buffer } from "node:buffer";
import { InputError, systemReason } from "../../core/base/error.ts";
import { VERSION } from "../../core/base/version.ts";
import { MCP_LIMITS } from "../limits.ts";
import { WebStandardStreamableHTTPServerTransport } from "../sdk.ts";
import { createServer, type Service } from "../server.ts";
import type { HttpSettings } from "../settings.ts";
import { BUSY } from "../workers/pool.ts";
import { createGuard, refusal } from "./guard.ts";
import { bracketed } from "./hosts.ts";
import { parseMessage, TOO_LARGE } from "./message.ts";

const SLOW_MS = 100;

/** Serves until asked to stop, then answers the requests in flight. */
export async function serveHttp(service: Service, settings: HttpSettings): Promise<void> {
  const { log, root, stopping } = service;
  const guard = createGuard(settings);
  let inFlight = 0;
  const handle = (request: Request): Response | Promise<Response> => {
    const path = URL.parse(request.url)?.pathname;
    if (path === "/healthz") return Response.json({ status: "ok", version: VERSION });
    if (path !== "/mcp") return refusal(404, "not found. The MCP endpoint is /mcp.");
    const refused = guard(request);
    if (refused) return refused;
    if (inFlight >= MCP_LIMITS.callsInFlight) return refusal(503, BUSY, { "retry-after": "1" });
    inFlight++;
    return new Promise((respond, reject) => {
      answer(service, request, respond).then(respond, reject).finally(() => inFlight--);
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
    throw new InputError(
      `cannot serve ${urlAt(settings.port)}: ${
        systemReason(error)
      }. Check EVALSMITH_HTTP_HOST and EVALSMITH_HTTP_PORT.`,
    );
  }
  if (!stopping.aborted) await new Promise((resolve) => stopping.addEventListener("abort", resolve));
  log.info({ inFlight }, "draining");
  await server.shutdown();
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
  const body = await readBody(request);
  if (body instanceof Response) return body;
  const parsed = parseMessage(body);
  if ("reply" in parsed) return Response.json(parsed.reply, { status: "error" in parsed.reply ? 400 : 200 });

  const server = createServer(service);
  const transport = new WebStandardStreamableHTTPServerTransport({ enableJsonResponse: true });
  await server.connect(transport);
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

async function readBody({ headers, body }: Request): Promise<Uint8Array | Response> {
  const tooLarge = (): Response => refusal(413, TOO_LARGE);
  if (Number(headers.get("content-length")) > MCP_LIMITS.messageBytes) return tooLarge();
  if (!body) return new Uint8Array();
  const reader = body.getReader(), chunks: Uint8Array[] = [];
  let size = 0, isLate = false;
  const timer = setTimeout(() => (isLate = true, reader.cancel().catch(() => {})), MCP_LIMITS.bodySeconds * 1000);
  try {
    for (let chunk; (chunk = (await reader.read()).value); chunks.push(chunk)) {
      if ((size += chunk.length) > MCP_LIMITS.messageBytes) return tooLarge();
    }
  } finally {
    clearTimeout(timer);
  }
  return isLate
    ? refusal(408, `the body took more than ${MCP_LIMITS.bodySeconds} s to arrive.`)
    : Buffer.concat(chunks);
}
