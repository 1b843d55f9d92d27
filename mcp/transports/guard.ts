import { createHash, timingSafeEqual } from "node:crypto";
import type { HttpSettings } from "../settings.ts";
import { isLoopback, ownHostTest } from "./hosts.ts";
import { errorReply } from "./message.ts";

const SERVER_ERROR = -32000;

export function refusal(status: number, message: string, headers?: Record<string, string>): Response {
  return Response.json(errorReply(null, SERVER_ERROR, message), { status, headers });
}

/** Gives the refusal that a request to /mcp has earned by its headers, if any. The SDK checks none of this. */
export function createGuard({ host, token, allowedHosts }: HttpSettings): (request: Request) => Response | undefined {
  const isOwn = ownHostTest(host, allowedHosts);
  const checksHost = isLoopback(host) || allowedHosts.length > 0;
  const expected = token === undefined ? undefined : digestOf(token);
  return ({ headers, method }) => {
    const origin = headers.get("origin");
    if (origin !== null && !isOwn(/^https?:\/\/(.*)$/i.exec(origin)?.[1] ?? "")) {
      return refusal(403, "this Origin is not permitted. List it in EVALSMITH_HTTP_ALLOWED_HOSTS.");
    }
    if (checksHost && !isOwn(headers.get("host") ?? "")) {
      return refusal(403, "this Host is not permitted. List it in EVALSMITH_HTTP_ALLOWED_HOSTS.");
    }
    const given = /^Bearer +(\S+)$/i.exec(headers.get("authorization") ?? "")?.[1] ?? "";
    if (expected && !timingSafeEqual(digestOf(given), expected)) {
      return refusal(401, 'send the header "Authorization: Bearer" with the server\'s token.', {
        "www-authenticate": "Bearer",
      });
    }
    if (method !== "POST") return refusal(405, "this server is stateless. Use POST.", { allow: "POST" });
  };
}

/** Digests have one length, so comparing them tells nothing of the token's. */
function digestOf(text: string): Uint8Array {
  return createHash("sha256").update(text).digest();
}
