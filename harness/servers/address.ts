import { InputError } from "../../core/base/error.ts";
import type { Source } from "../../core/input/source.ts";
import { isHttpUrl, NOT_A_URL } from "../../core/llm/settings.ts";
import type { Address, Program } from "../../core/suite/servers.ts";
import type { Environment } from "../providers/environment.ts";
import { publicUrl } from "../providers/network.ts";
import type { Display } from "../run/progress.ts";
import type { Stop } from "../run/stop.ts";

/** The address with its variables filled in. */
export function filledAddress({ name, stdio, http }: Address, context: ServerContext, taskDir?: string): Address {
  const where = name === undefined ? `mcp.${stdio ? "stdio" : "http"}` : `mcp.config: ${name}`;
  const { expand } = context.environment;
  const extra = taskDir ? { TASK_DIR: taskDir } : undefined;
  if (stdio) {
    // Hosts fill in the command too.
    const command = name === undefined ? stdio.command : expand(stdio.command, `${where}.command`, extra);
    return { stdio: filledProgram({ ...stdio, command }, where, context, taskDir) };
  }
  const url = expand(http!.url, `${where}.url`, extra);
  if (!isHttpUrl(url)) {
    throw new InputError(`${context.source.name}: ${where}.url: with its variables filled in, it ${NOT_A_URL}`);
  }
  return { http: { url, headers: expand(http!.headers, `${where}.headers`, extra) } };
}

export function filledProgram(program: Program, where: string, context: ServerContext, taskDir?: string): Program {
  const filled = <Key extends keyof Program>(key: Key): Program[Key] =>
    context.environment.expand(program[key], `${where}.${key}`, taskDir ? { TASK_DIR: taskDir } : undefined);
  return { command: program.command, args: filled("args"), env: filled("env"), cwd: filled("cwd") };
}

/** From the address as it was written, since a variable in a URL may be a key. */
export function serverName({ name, stdio, http }: Address): string {
  if (name !== undefined) return `the MCP server (${name})`;
  if (stdio) return `the MCP server (${stdio.command})`;
  const { url } = http!;
  return `the MCP server (${url.includes("$") ? url.replace(/\?.*/, "") : publicUrl(url)})`;
}

/** What an MCP client needs from the run that uses it. */
export interface ServerContext {
  /** The file that configures the server. Errors name it, and a fixture is relative to it. */
  source: Source;
  environment: Environment;
  /** For each request. */
  timeoutMs: number;
  stop: Stop;
  display: Pick<Display, "note">;
}

/** A launcher such as npx may have to download its program first. */
const SHORTEST_START_MS = 30_000;

export function startTimeoutMs({ timeoutMs }: ServerContext): number {
  return Math.max(timeoutMs, SHORTEST_START_MS);
}
