import type { Source } from "../../core/input/source.ts";
import type { Display } from "../run/progress.ts";
import type { Stop } from "../run/stop.ts";
import type { Environment } from "../providers/environment.ts";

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
