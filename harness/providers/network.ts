import { devNull } from "node:os";

const LOOPBACK = "localhost,127.0.0.0/8,::1,0.0.0.0";

let prepared = false;
/** What `SSL_CERT_FILE` named, if it could not be read. */
let staleCertFile: string | undefined;

/** `fetch` that trusts the system's certificates and follows the proxy variables, except to this machine. */
export function networkFetch(url: string | URL, init?: RequestInit): Promise<Response> {
  if (!prepared) prepare();
  return fetch(url, init);
}

/** Deno reads these once, at its first connection. */
function prepare(): void {
  prepared = true;
  if (!Deno.env.get("DENO_TLS_CA_STORE")) Deno.env.set("DENO_TLS_CA_STORE", "mozilla,system");
  const direct = Deno.env.get("NO_PROXY") || Deno.env.get("no_proxy");
  Deno.env.set("NO_PROXY", direct ? `${direct},${LOOPBACK}` : LOOPBACK);
  // Deno makes no request at all, even over plain HTTP, while this names a file that it cannot read.
  const certFile = Deno.env.get("SSL_CERT_FILE");
  if (certFile === "") Deno.env.delete("SSL_CERT_FILE");
  if (certFile && !isReadableFile(certFile)) {
    staleCertFile = certFile;
    Deno.env.set("SSL_CERT_FILE", devNull);
  }
}

function isReadableFile(path: string): boolean {
  try {
    return Deno.readFileSync(path) !== undefined;
  } catch {
    return false;
  }
}

export function isOpenRouter(url: string): boolean {
  return new URL(url).hostname === "openrouter.ai";
}

export function isLocal(url: string): boolean {
  return /^(?:(?:.*\.)?localhost|127(?:\.\d+){3}|0\.0\.0\.0|\[::1\])$/.test(new URL(url).hostname);
}

/** A URL without its user and query, where keys can hide. */
export function publicUrl(url: string): string {
  const { origin, pathname } = new URL(url);
  return origin + pathname.replace(/\/+$/, "");
}

/** Why a request got no answer. `fetch` keeps the reason in `cause`, and quotes the whole URL. */
export function networkReason(error: unknown): string {
  const root = error instanceof Error && error.cause instanceof Error ? error.cause : error;
  const reason = (root instanceof Error ? root.message : String(root))
    .replace(/^error sending request.*? for (?:url \(\S+\)|\S+(?: \(\S+\))?): /, "")
    .replace(/ \(os error \d+\)/g, "");
  const isForLackOfFile = staleCertFile !== undefined && /certificate/i.test(reason);
  return isForLackOfFile ? `${reason} (SSL_CERT_FILE names ${staleCertFile}, which cannot be read)` : reason;
}

/** Whether the reason for a failure shows that nothing was sent. */
export function wasUnreachable(reason: string): boolean {
  return /connection refused|actively refused|dns error/i.test(reason);
}
