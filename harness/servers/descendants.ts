/** The processes that `pid` started, at any depth. None where there is no `ps`, as on Windows. */
export async function descendantsOf(pid: number): Promise<number[]> {
  let table: string;
  try {
    const { stdout } = await new Deno.Command("ps", { args: ["-A", "-o", "pid=", "-o", "ppid="] }).output();
    table = new TextDecoder().decode(stdout);
  } catch {
    return [];
  }
  const children = Map.groupBy(table.matchAll(/(\d+) +(\d+)/g), ([, , parent]) => Number(parent));
  const family = new Set([pid]);
  for (const member of family) for (const [, child] of children.get(member) ?? []) family.add(Number(child));
  return [...family].slice(1);
}

export function signalAll(pids: readonly number[], signal: Deno.Signal): void {
  for (const pid of pids) {
    try {
      Deno.kill(pid, signal);
    } catch {
      // It has ended already.
    }
  }
}
