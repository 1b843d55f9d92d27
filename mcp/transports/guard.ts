import { hash, timingSafeEqual } from "node:crypto";
import * as z from "zod";
import { InputError } from "../../core/base/error.ts";
import { errorReply } from "./message.ts";

const SERVER_ERROR = -32000;

export function refusal(status: number, message: string, headers?: Record<string, string>): Response {
  return Response.json(errorReply(null, SERVER_ERROR, message), { status, headers });
}

export function isLoopback(host: string): boolean {
  return host === "localhost" || host === "::1" || host.startsWith("127.") && z.regexes.ipv4.test(host);
}

/** Returns a check that refuses a request by its Origin, Host, token or method. The SDK checks none of these. */
export function createGuard(host: string, listed: string[], token?: string): (request: Request) => Response | void {
  if (!token && !isLoopback(host)) {
    throw new InputError(
      `EVALSMITH_HTTP_HOST: ${host} is not a loopback address, so anyone who reaches it could read your data. ` +
        "Set EVALSMITH_HTTP_TOKEN, or bind 127.0.0.1.",
    );
  }
  const own = new Set(isLoopback(host) ? [...listed, host, "localhost", "127.0.0.1", "[::1]"] : listed);
  // An entry without a port stands for every port.
  const isOwn = (name = ""): boolean => own.has(name) || own.has(name.replace(/:\d+$/, ""));
  // Digests all have one length, so the comparison does not leak the token's length.
  const expected = token && hash("sha256", token, "buffer");
  return ({ headers, method }) => {
    const origin = headers.get("origin")?.toLowerCase();
    if (origin !== undefined && !isOwn(/^https?:\/\/(.*)$/.exec(origin)?.[1])) {
      return refusal(403, "this Origin is not permitted. List it in EVALSMITH_HTTP_ALLOWED_HOSTS.");
    }
    if (own.size > 0 && !isOwn(headers.get("host")?.toLowerCase())) {
      return refusal(403, "this Host is not permitted. List it in EVALSMITH_HTTP_ALLOWED_HOSTS.");
    }
    const given = /^Bearer +(\S+)$/i.exec(headers.get("authorization") ?? "")?.[1] ?? "";
    if (expected && !timingSafeEqual(hash("sha256", given, "buffer"), expected)) {
      return refusal(401, 'send "Authorization: Bearer" with the server\'s token.', { "www-authenticate": "Bearer" });
    }
    if (method !== "POST") return refusal(405, "this server is stateless. Use POST.", { allow: "POST" });
  };
}
