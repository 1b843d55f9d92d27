import { chmod, cp, readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { InputError, systemReason } from "../../core/base/error.ts";
import { relativeTo } from "../../core/input/source.ts";
import type { ServerContext } from "./context.ts";
import { runHook } from "./hooks.ts";
import { type Session, sessionOf } from "./session_group.ts";
import type { ServerSettings } from "../../core/suite/servers.ts";

/** A session for as long as one task needs it. */
export interface Lease {
  session: Session;
  /** Never throws: a failure to clean up stops the run. */
  release(): Promise<void>;
}

/** A new folder, the fixture, the setup command and then the server. If a step fails, all are undone. */
export async function startTaskServer(settings: ServerSettings, context: ServerContext): Promise<Lease> {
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
    const folder = await newFolder();
    undoWith(() => removeFolder(folder));
    await copyFixture(settings, folder, context);
    // Even a setup that fails may have made something.
    undoWith(() => runHook("teardown", settings, folder, context));
    await runHook("setup", settings, folder, context);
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
