import { homedir } from "node:os";
import { basename, dirname, resolve, sep } from "node:path";
import * as z from "zod";
import { quote } from "../../core/base/error.ts";
import { suggest } from "../../core/base/suggest.ts";
import { isRecord, mapTexts } from "../../core/base/values.ts";
import { type Data, partOf, readData } from "../../core/input/data.ts";
import type { Path } from "../../core/input/parsed.ts";
import { relativeTo, type Source } from "../../core/input/source.ts";
import { located, validate } from "../../core/input/validate.ts";
import { headers, isHttpUrl, NOT_A_URL, scalarField } from "../../core/llm/settings.ts";
import type { Address } from "../../core/suite/servers.ts";
import { type Environment, loadEnvironment, TASK_DIR } from "../providers/environment.ts";

const BLOCKS: Path[] = [["mcpServers"], ["servers"], ["mcp", "servers"]];

/** Not strict, as hosts add keys of their own. */
const listedServer = z.object({
  type: z.string().optional(),
  command: z.string().trim().min(1).optional(),
  args: z.array(scalarField).default([]),
  // Hosts write null to leave a variable out.
  env: z.record(z.string(), scalarField.nullable()).nullish().transform((env) =>
    Object.fromEntries(Object.entries(env ?? {}).filter((entry): entry is [string, string] => entry[1] !== null))
  ),
  headersHelper: z.never("it is not run. Put its headers in headers, with ${NAME} for a token.").optional(),
  cwd: z.string().optional(),
  envFile: z.never("it is not read. Put its variables in env, as ${NAME}, and their values in .env.").optional(),
  url: z.string().trim().optional(),
  serverUrl: z.string().trim().optional(),
  httpUrl: z.string().trim().optional(),
  headers,
});

/** The chosen servers of the file that `parent` names. The default is all that are not disabled. */
export async function readClientConfig(parent: Source, file: string, chosen?: string[]): Promise<Address[]> {
  const data = await readData(relativeTo(parent, file));
  const path = BLOCKS.find((block) => isRecord(partOf(data, block).value));
  if (!path) throw located(data, [{ path: [], message: 'lists no servers. Add an "mcpServers" or "servers" block.' }]);
  const listed = partOf(data, path).value as Record<string, unknown>;
  const known = Object.keys(listed);
  const unknown = chosen?.find((name) => !known.includes(name));
  if (unknown !== undefined) {
    const message = `has no server ${quote(unknown)}, which mcp.servers names. ${suggest(unknown, known)}`;
    throw located(data, [{ path, message }]);
  }
  const names = chosen ?? known.filter((name) => !isRecord(listed[name]) || listed[name].disabled !== true);
  if (names.length === 0) throw located(data, [{ path, message: "has no server that is enabled. Add one." }]);
  const environment = await loadEnvironment({ source: parent });
  return [...new Set(names)].map((name) => addressOf(name, data, [...path, name], environment));
}

function addressOf(name: string, data: Data, path: Path, environment: Environment): Address {
  const refusal = (message: string): Error => located(data, [{ path, message }]);
  const project = projectFolder(data.source.name);
  const translated = (reference: string, inner: string): string => {
    const text = variableText(inner, project, environment);
    if (text !== undefined) return text;
    throw refusal(`only its host can fill in ${reference}. Write \${env:NAME}, or leave it out with mcp.servers.`);
  };
  const written = validate(listedServer, partOf(data, path));
  const server = mapTexts(written, (text) => text.replace(/\$\{([^{}]*)\}/g, translated));
  const { type, command, args, env, cwd = "." } = server;
  const url = server.url ?? server.httpUrl ?? server.serverUrl;
  if (type !== undefined && !/^(?:stdio|(?:streamable[-_]?)?http)$/i.test(type)) {
    throw refusal(`the type ${quote(type)} is not supported. Use stdio or http, or leave it out with mcp.servers.`);
  }
  if (command !== undefined && !/http/i.test(type ?? "")) {
    return { name, stdio: { command, args, env, cwd: cwd.startsWith("$") ? cwd : resolve(project, cwd) } };
  }
  if (url === undefined) throw refusal("needs a command or a url. Add one.");
  if (!url.includes("$") && !isHttpUrl(url)) throw refusal(`its url ${NOT_A_URL}`);
  return { name, http: { url, headers: server.headers } };
}

/** Hosts start a server in the project's folder, which holds `.mcp.json` and `.vscode`. */
function projectFolder(file: string): string {
  const folder = dirname(resolve(file));
  return /^\.(?:vscode|cursor|gemini|roo)$/.test(basename(folder)) ? dirname(folder) : folder;
}

/** A host's variable as its value or, where that may be a secret, as `${NAME}`. */
function variableText(inner: string, project: string, { get }: Environment): string | undefined {
  const predefined: Record<string, string> = {
    "workspaceFolder": project,
    "workspaceFolderBasename": basename(project),
    "userHome": homedir(),
    "pathSeparator": sep,
    "/": sep,
  };
  if (Object.hasOwn(predefined, inner)) return predefined[inner];
  const [, name, fallback] = /^(?:env:)?([A-Za-z_]\w*)(?::-(.*))?$/s.exec(inner) ?? [];
  if (name === undefined) return undefined;
  return fallback === undefined || name === TASK_DIR || get(name) !== undefined ? `\${${name}}` : fallback;
}
