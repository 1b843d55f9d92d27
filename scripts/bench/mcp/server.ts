import { readLines } from "../../../mcp/lines.ts";

export type Call = readonly [tool: string, args: Record<string, unknown>];

export interface Usage {
  cpuSeconds: number;
  residentMiB: number;
  peakMiB: number;
}

export interface HttpServer extends AsyncDisposable {
  url: string;
  /** The call's structured result. Any error throws. */
  call(call: Call): Promise<Record<string, unknown>>;
  usage(): Usage;
}

const HEADERS = { "content-type": "application/json", accept: "application/json, text/event-stream" };

export function requestOf([name, args]: Call): string {
  return JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params: { name, arguments: args } });
}

export function resultOf(reply: string): Record<string, unknown> {
  const result = JSON.parse(reply).result?.structuredContent;
  if (!result) throw new Error(`the call failed: ${reply.slice(0, 1000)}`);
  return result;
}

/** Starts a server on a free loopback port. Its first line on stderr gives its URL. */
export async function startHttp([program, ...args]: readonly string[], cwd: string): Promise<HttpServer> {
  const env = { EVALSMITH_HTTP_HOST: "127.0.0.1", EVALSMITH_HTTP_PORT: "0", EVALSMITH_HTTP_TOKEN: "", LOG_LEVEL: "" };
  const child = new Deno.Command(program, { args, cwd, env: { ...env, EVALSMITH_ROOT: cwd }, stderr: "piped" }).spawn();
  const log = readLines(child.stderr);
  const { url } = JSON.parse(String((await log.next()).value));
  const rest = Array.fromAsync(log);
  return {
    url,
    call: async (call) =>
      resultOf(await (await fetch(url, { method: "POST", headers: HEADERS, body: requestOf(call) })).text()),
    usage: () => usageOf(child.pid),
    async [Symbol.asyncDispose]() {
      child.kill();
      await Promise.all([child.status, rest]);
    },
  };
}

/** Summed over a process and its workers, from Linux's /proc. Pages that they share are counted for each. */
export function usageOf(pid: number): Usage {
  const read = (file: string): string => Deno.readTextFileSync(`/proc/${pid}/${file}`);
  const mebibytes = (field: string): number =>
    Number(new RegExp(`${field}:\\s*(\\d+)`).exec(read("status"))?.[1] ?? 0) / 1024;
  const [user, system] = read("stat").split(") ")[1].split(" ").slice(11, 13).map(Number);
  const own = { cpuSeconds: (user + system) / 100, residentMiB: mebibytes("VmRSS"), peakMiB: mebibytes("VmHWM") };
  return (read(`task/${pid}/children`).match(/\d+/g) ?? []).map(Number).map(usageOf).reduce((sum, child) => ({
    cpuSeconds: sum.cpuSeconds + child.cpuSeconds,
    residentMiB: sum.residentMiB + child.residentMiB,
    peakMiB: sum.peakMiB + child.peakMiB,
  }), own);
}
