import { existsSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { parseEnv } from "node:util";
import { InputError } from "../../core/base/error.ts";
import { mapTexts } from "../../core/base/values.ts";
import { readText } from "../../core/input/bytes.ts";
import { confinedSource, folderOf, pathSource, type Source } from "../../core/input/source.ts";
import { type Redact, redactor, urlPasswordsIn, withoutUrlPasswords } from "../../core/llm/secrets.ts";
import type { Provider } from "../../core/llm/settings.ts";

const REFERENCE = /\$\{([A-Za-z_]\w*)\}|(?<=^|^Bearer )\$([A-Za-z_]\w*)$/g;
export const SECRET_NAME = /key|token|secret|password|credential|authorization|cookie/i;

export const TASK_DIR = "TASK_DIR";
export const AWS_ACCOUNT = ["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN"];

/** The parts of a config or suite that may name variables. */
export interface EnvironmentSettings {
  /** The file itself. A `.env` beside it is read. */
  source: Source;
  providers?: Record<string, Provider>;
  /** An MCP server's settings, which may not name a provider's key. */
  mcp?: unknown;
  /** Settings of the user's own programs and services, which may name any variable. */
  targets?: unknown;
}

/** The process's variables, then those of `.env` files. They stay here, so that no child process inherits them. */
export interface Environment {
  get(name: string): string | undefined;
  /** Fills in `${NAME}` in every string of a value. `where` is the setting's path, for the error. */
  expand<Value>(value: Value, where: string, taskDir?: string): Value;
  secrets: string[];
  /** Removes the secrets, and the password of any URL. */
  redact: Redact;
}

/** The variables that a string names, or any string of a list or map. */
export function variablesIn(value: unknown): string[] {
  const matches = namedTexts(value).flatMap(([, text]) => [...text.matchAll(REFERENCE)]);
  return [...new Set(matches.map(([, braced, bare]) => braced ?? bare))];
}

export function envFilesFor(config: Source): string[] {
  const folders = new Set([resolve(folderOf(config)), resolve(".")]);
  return [...folders].map((folder) => join(folder, ".env"));
}

export async function loadEnvironment(settings: EnvironmentSettings): Promise<Environment> {
  const { source, providers = {}, mcp, targets } = settings;
  const stored = await readEnvFiles(source);
  const get = (name: string): string | undefined => Deno.env.get(name)?.trim() || stored.get(name)?.trim() || undefined;

  const keyNames = Object.values(providers).flatMap(({ api_key_env }) => api_key_env || []);
  const shared = variablesIn(mcp).find((name) => keyNames.includes(name));
  if (shared) {
    throw new InputError(
      `${source.name}: mcp names ${shared}, a provider's key, which is never given to the MCP server. ` +
        "Give the server a variable of its own.",
    );
  }

  const written = [mcp, targets, Object.values(providers).map(({ extra_headers, query }) => [extra_headers, query])];
  const secretNames = [
    ...keyNames,
    ...Object.values(providers).some(({ api }) => api === "bedrock")
      ? [...AWS_ACCOUNT, "AWS_BEARER_TOKEN_BEDROCK"]
      : [],
    ...variablesIn(written).filter((name) => name !== TASK_DIR),
    ...[...stored.keys()].filter((name) => SECRET_NAME.test(name)),
  ];
  const values = secretNames.flatMap((name) => [get(name), stored.get(name)]).filter((value) => value !== undefined);
  const secrets = [...values, ...values.flatMap(urlPasswordsIn), ...literalSecretsIn(written)];
  const withoutSecrets = redactor(secrets);

  function expand<Value>(value: Value, where: string, taskDir?: string): Value {
    const valueOf = (name: string): string | undefined => (name === TASK_DIR && taskDir) || get(name);
    const missing = variablesIn(value).filter((name) => valueOf(name) === undefined);
    if (missing.length > 0) throw new InputError(missing.map((name) => notSet(name, where)));
    return mapTexts(value, (text) => text.replace(REFERENCE, (_, braced, bare) => valueOf(braced ?? bare)!));
  }
  return { get, expand, secrets, redact: (text) => withoutUrlPasswords(withoutSecrets(text)) };
}

export function notSet(name: string, neededBy: string): string {
  return `${name} is not set, and ${neededBy} needs it. Set it in the environment or in .env.`;
}

async function readEnvFiles(source: Source): Promise<Map<string, string>> {
  const stored = new Map<string, string>();
  for (const path of envFilesFor(source)) {
    // A folder of that name is a Python environment.
    if (!existsSync(path) || statSync(path).isDirectory()) continue;
    const text = await readText(
      source.kind === "file" && source.root ? confinedSource(source.root, path) : pathSource(path),
    );
    for (const [name, value] of Object.entries(parseEnv(text.replace(/\r\n?/g, "\n")))) {
      if (value) stored.set(name, value);
    }
  }
  return stored;
}

/** Keys and passwords that were typed into the settings themselves. */
function literalSecretsIn(settings: unknown): string[] {
  return namedTexts(settings).flatMap(([name, text]) => {
    const isSecret = SECRET_NAME.test(name) && variablesIn(text).length === 0;
    const passwords = urlPasswordsIn(text).filter((password) => variablesIn(password).length === 0);
    return isSecret ? [text.replace(/^(?:Bearer|Basic) /i, ""), ...passwords] : passwords;
  });
}

/** Every string in `value`, with the key or index that holds it. */
export function namedTexts(value: unknown, name = ""): [name: string, text: string][] {
  if (typeof value === "string") return [[name, value]];
  if (typeof value !== "object" || value === null) return [];
  return Object.entries(value).flatMap(([key, inner]) => namedTexts(inner, key));
}
