import { getDefaultEnvironment } from "@modelcontextprotocol/sdk/client/stdio.js";
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import type { Socket } from "node:net";
import { InputError, systemReason } from "../../core/base/error.ts";
import type { Hook, Program, ServerSettings } from "../../core/suite/servers.ts";
import { variablesIn } from "../providers/environment.ts";
import { filledProgram, launchable } from "./address.ts";
import { type ServerContext, startTimeoutMs } from "./context.ts";
import { HAS_GROUPS, signalGroup } from "./process_group.ts";
import { TASK_DIR } from "./settings.ts";

const KEPT_STDERR = 2000;

/** Runs the server's setup or teardown command, if it has one. Throws `InputError` when that fails. */
export async function runHook(
  which: "setup" | "teardown",
  settings: ServerSettings,
  taskDir: string,
  context: ServerContext,
): Promise<void> {
  const hook = settings[which];
  if (hook === undefined) return;
  const { source, environment, stop } = context;
  const own = { [TASK_DIR]: taskDir };
  const written = programOf(hook, context);
  const withServers = { ...written, env: { ...settings.stdio?.env, ...written.env } };
  const { command, args, env, cwd } = launchable(filledProgram(withServers, `mcp.${which}`, context, own));
  const child = spawn(command, args, {
    cwd,
    env: { ...getDefaultEnvironment(), ...env, ...own },
    shell: typeof hook === "string",
    stdio: ["ignore", "ignore", "pipe"],
    // In a group of its own, Ctrl-C does not cut a teardown short.
    detached: HAS_GROUPS,
  });
  let stderr = "";
  child.stderr?.on("data", (chunk: Uint8Array) => stderr = (stderr + chunk).slice(-KEPT_STDERR));

  const fault = await faultOf(child, startTimeoutMs(context), which === "setup" ? stop.signal : undefined);
  // A service that the command left running may hold the pipe open.
  if (child.pid !== undefined) (child.stderr as Socket).unref();
  if (fault === undefined) return;
  const said = environment.redact(stderr).trim().slice(-500).replace(/\s+/g, " ");
  throw new InputError(`${source.name}: mcp.${which} ${fault}.${said && ` Its stderr ends: ${said}`}`);
}

/** A shell line gets its variables through the environment, so that no value is read as shell code. */
function programOf(hook: Hook, { environment }: ServerContext): Program {
  if (Array.isArray(hook)) return { command: hook[0], args: hook.slice(1), env: {} };
  if (typeof hook !== "string") return hook;
  const named = variablesIn(hook).filter((name) => environment.get(name) !== undefined);
  return { command: hook, args: [], env: Object.fromEntries(named.map((name) => [name, `\${${name}}`])) };
}

async function faultOf(child: ChildProcess, timeoutMs: number, abandon?: AbortSignal): Promise<string | undefined> {
  const kill = (): void => void signalGroup(child, "SIGKILL");
  let isLate = false;
  const timer = setTimeout(() => {
    isLate = true;
    kill();
  }, timeoutMs);
  abandon?.addEventListener("abort", kill);
  try {
    const [code, signal] = await once(child, "exit");
    if (isLate) return `did not end within ${timeoutMs / 1000} s`;
    return code === 0 ? undefined : `ended with ${signal ?? `exit code ${code}`}`;
  } catch (error) {
    return `could not start: ${systemReason(error)}`;
  } finally {
    clearTimeout(timer);
    abandon?.removeEventListener("abort", kill);
  }
}
