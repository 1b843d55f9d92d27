import * as z from "zod";
import type { Source } from "../../core/input/source.ts";
import type { Problem } from "../../core/input/validate.ts";
import { nameField } from "../../core/llm/settings.ts";
import { checkServer, isolationProblems, mcp, type ServerSettings } from "../servers/settings.ts";

export const sweepMcp = mcp.extend({
  config: nameField.optional().describe("A host's list of servers, such as .mcp.json, relative to this file."),
  servers: z.array(nameField).min(1).optional().describe("Which servers of config to offer. Default: all."),
});

export type WrittenServer = z.output<typeof sweepMcp>;

/** No key has a default here, as one that is left out is inherited. */
export const modelMcp: z.ZodType<Record<string, unknown>> = z.strictObject(
  Object.fromEntries(
    Object.entries(sweepMcp.shape).map(([key, field]) => [key, field.unwrap().nullish()]),
  ),
).describe("Replaces these keys of the mcp section for this model. null removes one.");

const ADDRESS_KEYS = ["stdio", "http", "config"];

/** The `mcp` section with a model's own keys in place. Another server replaces all that says how to reach this one. */
export function overridden(shared: WrittenServer, own: Record<string, unknown>): WrittenServer {
  const dropped = ADDRESS_KEYS.some((key) => own[key]) ? [...ADDRESS_KEYS, "transport", "servers"] : [];
  const inherited = Object.entries(shared).filter(([key]) => !dropped.includes(key));
  const merged = Object.entries({ ...Object.fromEntries(inherited), ...own });
  return sweepMcp.parse(Object.fromEntries(merged.filter(([, value]) => value !== null)));
}

/** Problems have paths from the top of the section. Those of a `config` file are thrown. */
export async function resolveServer(
  written: WrittenServer,
  source: Source,
): Promise<{ settings: ServerSettings & WrittenServer; problems: Problem[] }> {
  const refusal = (key: string, message: string): { settings: WrittenServer; problems: Problem[] } => ({
    settings: written,
    problems: [{ path: [key], message }],
  });
  if (written.config === undefined) {
    return written.servers ? refusal("servers", "names servers of mcp.config. Add that.") : checkServer(written);
  }
  const rival = (["stdio", "http", "transport"] as const).find((key) => written[key]);
  if (rival) return refusal(rival, "cannot be used with config, which says how to reach the servers. Remove one.");
  const { readClientConfig } = await import("../servers/client_config.ts");
  const settings = { ...written, group: await readClientConfig(source, written.config, written.servers) };
  return { settings, problems: isolationProblems(settings) };
}
