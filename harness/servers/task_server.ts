import { getDefaultEnvironment } from "@modelcontextprotocol/sdk/client/stdio.js";
import type { SpawnOptions } from "node:child_process";
import { chmod, cp, readdir, rm } from "node:fs/promises";
import type { Socket } from "node:net";
import { join } from "node:path";
import { InputError, systemReason } from "../../core/base/error.ts";
import { relativeTo } from "../../core/input/source.ts";
import type { Hook, Program, ServerSettings } from "../../core/suite/servers.ts";
import { type Environment, variablesIn } from "../providers/environment.ts";
import { Child } from "./child.ts";
import { type ServerSession, sessionOf } from "./session_group.ts";
import { FOLDER_REFERENCE, type ServerContext, startTimeoutMs } from "./settings.ts";

/** A session for as long as one task needs it. */
export interface Lease {
  session: ServerSession;
  /** Never throws: a failure to clean up stops the run. */
  release(): Promise<void>;
}

/** For an isolated task, a new folder, the fixture and the setup command come first. If a step fails, all are undone. */
export async function startServer(settings: ServerSettings, context: ServerContext): Promise<Lease> {
  const steps = new AsyncDisposableStack();
  const undoWith = (step: () => Promise<void>): void =>
    steps.defer(() =>
      step().catch((error) => {
        // The next task would find what this one left.
        context.stop.request(systemReason(error));
        context.display.note(`warning: ${systemReason(error)}`);
      })
    );
  try {
    const folder = settings.isolate === "task" ? await newFolder() : undefined;
    if (folder) {
      undoWith(() => removeFolder(folder));
      await copyFixture(settings, folder, context);
      // Even a setup that fails may have made something.
      undoWith(() => runHook("teardown", settings, folder, context));
      await runHook("setup", settings, folder, context);
    }
    const session = sessionOf(settings, context, folder);
    undoWith(() => session.close());
    await session.start();
    return { session, release: () => steps.disposeAsync() };
  } catch (error) {
    await steps.disposeAsync();
    throw error;
  }
}

async function newFolder(): Promise<string> {
  try {
    // Servers compare real paths, and the temporary folder is often behind a link.
    return await Deno.realPath(await Deno.makeTempDir({ prefix: "evalsmith-task-" }));
  } catch (error) {
    throw new InputError(`cannot make a task's folder: ${systemReason(error)}. Check TMPDIR and the free space.`);
  }
}

async function copyFixture({ fixture }: ServerSettings, folder: string, { source }: ServerContext): Promise<void> {
  if (fixture === undefined) return;
  const { name: path } = relativeTo(source, fixture);
  try {
    if (!(await Deno.stat(path)).isDirectory) throw new Error("it is not a folder");
    // Through a copied link, a task could change the original.
    await cp(path, folder, { recursive: true, dereference: true, preserveTimestamps: true });
  } catch (error) {
    throw new InputError(`${source.name}: mcp.fixture: cannot copy ${path}: ${systemReason(error)}. Check the path.`);
  }
}

async function runHook(
  which: "setup" | "teardown",
  settings: ServerSettings,
  taskDir: string,
  context: ServerContext,
): Promise<void> {
  const hook = settings[which];
  if (hook === undefined) return;
  const { source, environment, stop } = context;
  const { command, ...written } = programOf(hook, environment);
  const env = { ...settings.stdio?.env, ...written.env, TASK_DIR: FOLDER_REFERENCE };
  const program = { command, ...environment.expand({ ...written, env }, `mcp.${which}`, taskDir) };
  const options: SpawnOptions = { shell: typeof hook === "string", stdio: ["ignore", "ignore", "pipe"] };
  const child = new Child(program, getDefaultEnvironment(), options);
  const timeoutMs = startTimeoutMs(context);
  child.killAfter(timeoutMs, `did not end within ${timeoutMs / 1000} s`);
  // Ctrl-C does not cut a teardown short.
  const fault = await child.fault("exit", which === "setup" ? stop : undefined);
  // A service that the command left running may hold the pipe open.
  if (child.process.pid !== undefined) (child.process.stderr as Socket).unref();
  if (fault) throw new InputError(`${source.name}: mcp.${which} ${fault}${child.lastWords(environment.redact) || "."}`);
}

/** A shell line gets its variables through the environment, so that no value is read as shell code. */
function programOf(hook: Hook, { get }: Environment): Program {
  if (Array.isArray(hook)) return { command: hook[0], args: hook.slice(1), env: {} };
  if (typeof hook !== "string") return hook;
  const named = variablesIn(hook).filter(get);
  return { command: hook, args: [], env: Object.fromEntries(named.map((name) => [name, `\${${name}}`])) };
}

async function removeFolder(folder: string): Promise<void> {
  await makeWritable(folder).catch(() => {});
  await rm(folder, { recursive: true, force: true, maxRetries: 3 });
}

/** Nothing can be removed from a read-only folder. Links are not followed. */
async function makeWritable(folder: string): Promise<void> {
  await chmod(folder, 0o700);
  for (const entry of await readdir(folder, { withFileTypes: true })) {
    if (entry.isDirectory()) await makeWritable(join(folder, entry.name));
  }
}
