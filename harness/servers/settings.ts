import { resolve } from "node:path";
import { mapTexts } from "../../core/base/values.ts";
import type { Source } from "../../core/input/source.ts";
import type { Problem } from "../../core/input/validate.ts";
import { isHttpUrl, NOT_A_URL } from "../../core/llm/settings.ts";
import type { Address, ServerSettings } from "../../core/suite/servers.ts";
import { type Environment, TASK_DIR, variablesIn } from "../providers/environment.ts";
import type { Display } from "../run/progress.ts";
import type { Stop } from "../run/stop.ts";

export const FOLDER_REFERENCE = "${TASK_DIR}";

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
export function startTimeoutMs({ timeoutMs }: ServerContext): number {
  return Math.max(timeoutMs, 30_000);
}

/** The settings with only the transport in use, and their problems. Those of a `config` file are thrown. */
export async function resolveServer(
  written: ServerSettings,
  source: Source,
): Promise<{ settings: ServerSettings; problems: Problem[] }> {
  const { stdio, http, config, servers } = written;
  const transport = written.transport ?? (stdio && http ? undefined : http ? "http" : "stdio");
  const problem = transportProblem(written, transport);
  const settings = { ...written, [transport === "http" ? "stdio" : "http"]: undefined };
  if (problem) return { settings, problems: [problem] };
  if (config) settings.group = await (await import("./client_config.ts")).readClientConfig(source, config, servers);
  return { settings, problems: isolationProblems(settings) };
}

export function addressesOf({ group, stdio, http }: ServerSettings): Address[] {
  return group ?? [{ stdio, http }];
}

export function usesTaskDir(settings: ServerSettings): boolean {
  return variablesIn(addressesOf(settings)).includes(TASK_DIR);
}

/** Checked here and not by the schema, because the transport that is not in use often holds a placeholder. */
function transportProblem(written: ServerSettings, transport: ServerSettings["transport"]): Problem | undefined {
  if (written.config) {
    const rival = (["stdio", "http", "transport"] as const).find((key) => written[key]);
    return rival &&
      { path: [rival], message: "cannot be used with config, which says how to reach the servers. Remove one." };
  }
  if (written.servers) return { path: ["servers"], message: "names servers of mcp.config. Add that." };
  if (!transport) return { path: ["transport"], message: "missing. Valid choices: stdio, http." };
  if (!written[transport]) return { path: [transport], message: "missing. Add it." };
  if (transport === "stdio") {
    return written.stdio!.command ? undefined : { path: ["stdio", "command"], message: "must not be empty." };
  }
  // A URL with variables is checked once they are filled in.
  const { url } = written.http!;
  return url.includes("$") || isHttpUrl(url) ? undefined : { path: ["http", "url"], message: NOT_A_URL };
}

function isolationProblems(settings: ServerSettings): Problem[] {
  const { isolate, http, fixture, setup, teardown } = settings;
  if (isolate !== "task") {
    const remedy = 'Set "isolate": "task" in the mcp section, or remove it.';
    const problems = (["fixture", "setup", "teardown"] as const).filter((key) => settings[key] !== undefined)
      .map((key): Problem => ({ path: [key], message: `applies only to isolated tasks. ${remedy}` }));
    if (usesTaskDir(settings)) {
      const key = settings.group ? "config" : http ? "http" : "stdio";
      problems.push({ path: [key], message: `only isolated tasks have \${TASK_DIR}. ${remedy}` });
    }
    return problems;
  }
  if (setup || teardown) return [];
  if (addressesOf(settings).some(({ http }) => http && !variablesIn(http).includes(TASK_DIR))) {
    const message = "an HTTP server keeps its state between tasks. Add a setup or teardown command that resets it.";
    return [{ path: ["isolate"], message }];
  }
  const message = "the server would never see it. Use ${TASK_DIR} in its args, env or cwd.";
  return fixture && !usesTaskDir(settings) ? [{ path: ["fixture"], message }] : [];
}

/** A suite's server runs in the suite's folder. */
export function inFolder<Settings extends Address>(settings: Settings, folder: string): Settings {
  const { stdio } = settings;
  return stdio && !stdio.cwd?.includes("$")
    ? { ...settings, stdio: { ...stdio, cwd: resolve(folder, stdio.cwd ?? ".") } }
    : settings;
}

/** Replaces a text, such as a task's folder, in every string of a value. */
export function withText<Value>(value: Value, from: string | undefined, to = ""): Value {
  return from === undefined ? value : mapTexts(value, (text) => text.replaceAll(from, () => to));
}
