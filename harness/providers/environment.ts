import { existsSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { parseEnv } from "node:util";
import { InputError } from "../../core/base/error.ts";
import { readText } from "../../core/input/bytes.ts";
import { pathSource, type Source } from "../../core/input/source.ts";
import { type Redact, redactor } from "../../core/llm/secrets.ts";
import type { Config } from "../sweep/config.ts";

const REFERENCE = /\$\{([A-Za-z_]\w*)\}|(?<=^|^Bearer )\$([A-Za-z_]\w*)$/g;
const SECRET_NAME = /key|token|secret|password|credential|authorization|cookie/i;

/** The process's variables, then those of `.env` files. They stay here, so that no child process inherits them. */
export interface Environment {
  get(name: string): string | undefined;
  /** Fills in `${NAME}`. `where` is the setting's path, for the error. */
  expand(values: Record<string, string>, where: string): Record<string, string>;
  secrets: string[];
  redact: Redact;
}

export function variablesIn(values: Record<string, string>): string[] {
  return Object.values(values).flatMap((value) => [...value.matchAll(REFERENCE)].map((match) => match[1] ?? match[2]));
}

export function envFilesFor(config: Source): string[] {
  const folders = new Set([resolve(config.kind === "file" ? dirname(config.path) : "."), resolve(".")]);
  return [...folders].map((folder) => join(folder, ".env"));
}

export async function loadEnvironment({ source, providers, mcp }: Config): Promise<Environment> {
  const stored = new Map<string, string | undefined>();
  for (const path of envFilesFor(source)) {
    // A folder of that name is a Python environment.
    if (!existsSync(path) || statSync(path).isDirectory()) continue;
    for (const [name, value] of Object.entries(parseEnv(await readText(pathSource(path))))) {
      if (value) stored.set(name, value);
    }
  }
  const get = (name: string): string | undefined => Deno.env.get(name)?.trim() || stored.get(name)?.trim() || undefined;

  const keyNames = Object.values(providers).flatMap(({ api_key_env }) => api_key_env || []);
  const forServer = mcp.stdio?.env ?? mcp.http!.headers;
  const shared = variablesIn(forServer).find((name) => keyNames.includes(name));
  if (shared) {
    throw new InputError(
      `${source.name}: mcp names ${shared}, a provider's key, which is never given to the MCP server. ` +
        "Give the server a variable of its own.",
    );
  }

  const settings = [
    forServer,
    ...Object.values(providers).flatMap(({ extra_headers, query }) => [extra_headers, query]),
  ];
  const sensitive = settings.flatMap(Object.entries<string>).filter(([name]) => SECRET_NAME.test(name));
  const secretNames = [
    ...keyNames,
    ...sensitive.flatMap(([, value]) => variablesIn({ value })),
    ...[...settings.flatMap(variablesIn), ...stored.keys()].filter((name) => SECRET_NAME.test(name)),
  ];
  const secrets = [
    ...secretNames.flatMap((name) => [get(name), stored.get(name)]),
    ...sensitive.map(([, value]) => value.includes("$") ? undefined : value.replace(/^(?:Bearer|Basic) /i, "")),
  ].filter((secret) => secret !== undefined);

  const expand: Environment["expand"] = (values, where) => {
    const missing = variablesIn(values).filter((name) => get(name) === undefined);
    if (missing.length > 0) throw new InputError(missing.map((name) => notSet(name, where)));
    const filled = (value: string): string => value.replace(REFERENCE, (_, braced, bare) => get(braced ?? bare)!);
    return Object.fromEntries(Object.entries(values).map(([name, value]) => [name, filled(value)]));
  };
  return { get, expand, secrets, redact: redactor(secrets) };
}

export function notSet(name: string, neededBy: string): string {
  return `${name} is not set, and ${neededBy} needs it. Set it in the environment or in .env.`;
}
