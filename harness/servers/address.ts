import { InputError } from "../../core/base/error.ts";
import { ownCommand } from "../../core/base/own_command.ts";
import { publicUrl } from "../providers/network.ts";
import { isHttpUrl, NOT_A_URL } from "../../core/llm/settings.ts";
import type { ServerContext } from "./context.ts";
import type { Address, Program } from "../../core/suite/servers.ts";

type Variables = Record<string, string>;

/** The address with its variables filled in. `extra` holds those that are not from the environment. */
export function filledAddress(address: Address, context: ServerContext, extra: Variables = {}): Address {
  const { name, stdio, http } = address;
  const { expand } = context.environment;
  const where = name === undefined ? `mcp.${stdio ? "stdio" : "http"}` : `mcp.config: ${name}`;
  if (stdio) {
    // Hosts fill in the command too.
    const command = name === undefined ? stdio.command : expand(stdio.command, `${where}.command`, extra);
    return { stdio: filledProgram({ ...stdio, command }, where, context, extra) };
  }
  const url = expand(http!.url, `${where}.url`, extra);
  if (!isHttpUrl(url)) {
    throw new InputError(`${context.source.name}: ${where}.url: with its variables filled in, it ${NOT_A_URL}`);
  }
  return { http: { url, headers: expand(http!.headers, `${where}.headers`, extra) } };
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
export function serverName({ name, stdio, http }: Address): string {
  if (name !== undefined) return `the MCP server (${name})`;
  if (stdio) return `the MCP server (${stdio.command})`;
  const { url } = http!;
  return `the MCP server (${url.includes("$") ? url.replace(/\?.*/, "") : publicUrl(url)})`;
}
