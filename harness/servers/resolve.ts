import type { Source } from "../../core/input/source.ts";
import type { Problem } from "../../core/input/validate.ts";
import type { ServerSettings } from "../../core/suite/servers.ts";
import { checkServer, isolationProblems } from "./settings.ts";

/** Problems have paths from the top of the section. Those of a `config` file are thrown. */
export async function resolveServer(
  written: ServerSettings,
  source: Source,
): Promise<{ settings: ServerSettings; problems: Problem[] }> {
  const refusal = (key: string, message: string): { settings: ServerSettings; problems: Problem[] } => ({
    settings: written,
    problems: [{ path: [key], message }],
  });
  if (written.config === undefined) {
    return written.servers ? refusal("servers", "names servers of mcp.config. Add that.") : checkServer(written);
  }
  const rival = (["stdio", "http", "transport"] as const).find((key) => written[key]);
  if (rival) return refusal(rival, "cannot be used with config, which says how to reach the servers. Remove one.");
  const { readClientConfig } = await import("./client_config.ts");
  const settings = { ...written, group: await readClientConfig(source, written.config, written.servers) };
  return { settings, problems: isolationProblems(settings) };
}
