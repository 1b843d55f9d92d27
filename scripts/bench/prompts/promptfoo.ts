import { join } from "node:path";
import type { Contender } from "../measure.ts";
import { npmPeer } from "../peers.ts";

/** A network namespace of its own, with no route out. */
const OFFLINE = ["unshare", "--map-root-user", "--net"];

/** promptfoo on a config, with no network. It is not measured where the network cannot be taken away. */
export async function promptfoo(config: string, passRate: number): Promise<Contender> {
  // It needs a newer Node than many machines have.
  const dir = await canGoOffline() ? await npmPeer("promptfoo", ["promptfoo@0.126.0", "node@24.11.1"]) : undefined;
  if (!dir) return { name: "promptfoo", command: undefined };
  const bin = (name: string): string => join(dir, "node_modules", ".bin", name);
  const flags = ["--no-cache", "--no-write", "--no-table", "--no-progress-bar", "--no-share"];
  return {
    name: "promptfoo",
    command: [...OFFLINE, bin("node"), bin("promptfoo"), "eval", "--config", config, ...flags],
    env: {
      PROMPTFOO_CONFIG_DIR: join(dir, "state"),
      PROMPTFOO_DISABLE_TELEMETRY: "1",
      PROMPTFOO_DISABLE_UPDATE: "1",
      NO_COLOR: "1",
      // After a long run it may exit before its summary is printed. Exit 0 then still shows that it did the work.
      PROMPTFOO_PASS_RATE_THRESHOLD: String(100 * passRate - 1e-6),
    },
  };
}

async function canGoOffline(): Promise<boolean> {
  try {
    return (await new Deno.Command(OFFLINE[0], { args: [...OFFLINE.slice(1), "true"] }).output()).success;
  } catch {
    return false;
  }
}
