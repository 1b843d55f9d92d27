import type { ChildProcess } from "node:child_process";

/** A child that is spawned `detached` leads a group, and so can be ended with all that it started. */
export const HAS_GROUPS = Deno.build.os !== "windows";

/** Windows has no groups, so there it reaches the descendants of a child that still runs. */
export async function signalGroup({ pid, exitCode }: ChildProcess, signal: Deno.Signal): Promise<void> {
  if (pid === undefined || (!HAS_GROUPS && exitCode !== null)) return;
  const pids = HAS_GROUPS ? [-pid] : [pid, ...await (await import("pidtree")).default(pid).catch(() => [])];
  for (const one of pids) {
    try {
      Deno.kill(one, signal);
    } catch {
      // It has ended already.
    }
  }
}

/** Waits for `work`, but no longer than `ms`. */
export async function waitAtMost(ms: number, work: Promise<unknown> | undefined): Promise<void> {
  let timer;
  await Promise.race([work, new Promise((resolve) => timer = setTimeout(resolve, ms))]);
  clearTimeout(timer);
}
