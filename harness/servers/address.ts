import { InputError } from "../../core/base/error.ts";
import { ownCommand } from "../../core/base/own_command.ts";
import { publicUrl } from "../../core/llm/network.ts";
import { isHttpUrl, NOT_A_URL } from "../../core/llm/settings.ts";
import type { ServerContext } from "./context.ts";
import type { Address, Program } from "./settings.ts";

type Variables = Record<string, string>;

/** The address with its variables filled in. `extra` holds those that are not from the environment. */
export function filledAddress({ stdio, http }: Address, context: ServerContext, extra: Variables = {}): Address {
  if (stdio) return { stdio: filledProgram(stdio, "mcp.stdio", context, extra) };
  const { expand } = context.environment;
  const url = expand(http!.url, "mcp.http.url", extra);
  if (!isHttpUrl(url)) {
    throw new InputError(`${context.source.name}: mcp.http.url: with its variables filled in, it ${NOT_A_URL}`);
  }
  return { http: { url, headers: expand(http!.headers, "mcp.http.headers", extra) } };
}

export function filledProgram(program: Program, where: string, context: ServerContext, extra: Variables): Program {
  const { expand } = context.environment;
  return {
    command: program.command,
    args: expand(program.args, `${where}.args`, extra),
    env: expand(program.env, `${where}.env`, extra),
    cwd: expand(program.cwd, `${where}.cwd`, extra),
  };
}

/** The command `evalsmith` is the running program, whether or not that is on PATH. */
export function launchable(program: Program): Program {
  if (program.command !== "evalsmith") return program;
  const [command, ...leading] = ownCommand();
  const env = { DENO_NO_UPDATE_CHECK: "1", ...program.env };
  return { command, args: [...leading, ...program.args], env, cwd: program.cwd };
}

/** From the address as it was written, since a variable in a URL may be a key. */
export function serverName({ stdio, http }: Address): string {
  if (stdio) return `the MCP server (${stdio.command})`;
  const { url } = http!;
  return `the MCP server (${url.includes("$") ? url.replace(/\?.*/, "") : publicUrl(url)})`;
}
