import * as z from "zod";

const LOOPBACK_NAMES = ["localhost", "127.0.0.1", "[::1]"];

export function isLoopback(host: string): boolean {
  const name = authorityOf(bracketed(host))?.name ?? "";
  return LOOPBACK_NAMES.includes(name) || name.startsWith("127.") && z.regexes.ipv4.test(name);
}

/** An address as it is written in a URL. */
export function bracketed(host: string): string {
  return host.includes(":") ? `[${host}]` : host;
}

/** The parts of `name` or `name:port`, or `undefined` for anything else. */
export function authorityOf(text: string): { name: string; port?: string } | undefined {
  const [, name, port] = /^([\w.-]+|\[[\da-f:.]+\])(?::(\d+))?$/.exec(text.toLowerCase()) ?? [];
  return name === undefined ? undefined : { name, port };
}

/** A test for the names that this server goes by. An entry without a port stands for every port. */
export function ownHostTest(bound: string, listed: readonly string[]): (authority: string) => boolean {
  const own = [...listed, ...isLoopback(bound) ? [...LOOPBACK_NAMES, bracketed(bound)] : []].map(authorityOf);
  return (authority) => {
    const given = authorityOf(authority);
    return given !== undefined &&
      own.some((entry) => entry?.name === given.name && (entry.port ?? given.port) === given.port);
  };
}
