import { resolve } from "node:path";
import * as z from "zod";
import { InputError, systemReason } from "../core/base/error.ts";
import { reporting } from "../core/input/fields.ts";
import { validateValue } from "../core/input/validate.ts";

/** Listening for these replaces the default of ending at once. */
export const STOP_SIGNALS: readonly Deno.Signal[] = ["SIGINT", Deno.build.os === "windows" ? "SIGBREAK" : "SIGTERM"];

const number = z.string().regex(/^\d+(\.\d+)?$/, "must be a number.").transform(Number);
const lowerCase = z.string().toLowerCase();
const hostName = z.string().regex(
  /^([\w.-]+|\[[\da-f:.]+\])(:\d+)?$/,
  'each entry must be a host name with an optional port, as in "evals.example.com:8443".',
);

const settings = z.object({
  EVALSMITH_ROOT: z.string().transform(reporting(existingFolder)).prefault("."),
  EVALSMITH_TRANSPORT: lowerCase.pipe(z.enum(["stdio", "http"])).default("stdio"),
  EVALSMITH_CALL_TIMEOUT: number.pipe(z.number().positive().max(86_400)).default(300),
  EVALSMITH_HTTP_HOST: lowerCase.transform((host) => host.replace(/^\[(.*)\]$/, "$1")).default("127.0.0.1"),
  EVALSMITH_HTTP_PORT: number.pipe(z.int().max(65_535)).default(3333),
  EVALSMITH_HTTP_TOKEN: z.string().regex(/^[!-~]+$/, "must be ASCII without spaces, to fit in a header.").optional(),
  EVALSMITH_HTTP_ALLOWED_HOSTS: lowerCase.transform((list) => list.split(/[\s,]+/).filter(Boolean))
    .pipe(z.array(hostName).min(1)).default([]),
  LOG_LEVEL: lowerCase.pipe(z.enum(["trace", "debug", "info", "warn", "error", "fatal", "silent"])).default("info"),
});

export type Settings = z.output<typeof settings>;

/** An empty variable counts as unset, which is how CI systems and compose files pass one that is missing. */
export function readSettings(forceHttp: boolean): Settings {
  const given = (name: string): string | undefined => Deno.env.get(name)?.trim() || undefined;
  const transport = forceHttp ? "http" : given("EVALSMITH_TRANSPORT")?.toLowerCase();
  // Kubernetes sets variables such as EVALSMITH_HTTP_PORT itself, and stdio has no use for them.
  const names = Object.keys(settings.shape).filter((name) => transport === "http" || !name.includes("_HTTP_"));
  const values = Object.fromEntries(names.map((name) => [name, given(name)]));
  return validateValue(settings, { ...values, EVALSMITH_TRANSPORT: transport }, "");
}

function existingFolder(path: string): string {
  try {
    Deno.readDirSync(path).next();
  } catch (error) {
    throw new InputError(`cannot read the folder ${path}: ${systemReason(error)}. Check the path.`);
  }
  return resolve(path);
}
