import { resolve } from "node:path";
import * as z from "zod";
import { InputError, systemReason } from "../core/base/error.ts";
import { reporting } from "../core/input/fields.ts";
import { validateValue } from "../core/input/validate.ts";
import { authorityOf, isLoopback } from "./transports/hosts.ts";

export interface HttpSettings {
  host: string;
  port: number;
  token?: string;
  allowedHosts: string[];
}

const number = z.string().regex(/^\d+(\.\d+)?$/, "must be a number.").transform(Number);
const lowerCase = z.string().toLowerCase();
const hostName = z.string().trim().toLowerCase().refine(
  (name) => authorityOf(name) !== undefined,
  'each entry must be a host name with an optional port, as in "evals.example.com:8443".',
);

export const commonSettings = z.object({
  EVALSMITH_ROOT: z.string().transform(reporting(existingFolder)).prefault("."),
  EVALSMITH_TRANSPORT: lowerCase.pipe(z.enum(["stdio", "http"])).default("stdio"),
  EVALSMITH_CALL_TIMEOUT: number.pipe(z.number().positive().max(86_400)).default(300),
  LOG_LEVEL: lowerCase.pipe(z.enum(["trace", "debug", "info", "warn", "error", "fatal", "silent"])).default("info"),
});

const overHttp = z.object({
  EVALSMITH_HTTP_HOST: lowerCase.transform((host) => host.replace(/^\[(.*)\]$/, "$1")).default("127.0.0.1"),
  EVALSMITH_HTTP_PORT: number.pipe(z.int().max(65_535)).default(3333),
  EVALSMITH_HTTP_TOKEN: z.string().regex(/^[!-~]+$/, "must be ASCII without spaces, to fit in a header.").optional(),
  EVALSMITH_HTTP_ALLOWED_HOSTS: z.string().transform((list) => list.split(/[\s,]+/).filter(Boolean))
    .pipe(z.array(hostName).min(1)).default([]),
});

export function httpSettings(): HttpSettings {
  const env = fromEnvironment(overHttp);
  const host = env.EVALSMITH_HTTP_HOST;
  const token = env.EVALSMITH_HTTP_TOKEN;
  if (!token && !isLoopback(host)) {
    throw new InputError(
      `EVALSMITH_HTTP_HOST: ${host} is not a loopback address, so anyone who reaches it could read your data. ` +
        "Set EVALSMITH_HTTP_TOKEN, or bind 127.0.0.1.",
    );
  }
  return { host, port: env.EVALSMITH_HTTP_PORT, token, allowedHosts: env.EVALSMITH_HTTP_ALLOWED_HOSTS };
}

/** An empty variable counts as unset, which is how CI systems and compose files pass one that is missing. */
export function fromEnvironment<Schema extends z.ZodObject>(schema: Schema): z.output<Schema> {
  const values = Object.keys(schema.shape).map((name) => [name, Deno.env.get(name)?.trim() || undefined]);
  return validateValue(schema, Object.fromEntries(values), "");
}

function existingFolder(path: string): string {
  try {
    Deno.readDirSync(path).next();
  } catch (error) {
    throw new InputError(`cannot read the folder ${path}: ${systemReason(error)}. Check the path.`);
  }
  return resolve(path);
}
