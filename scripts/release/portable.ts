import { basename, join } from "node:path";
import { BUNDLE_FLAGS } from "../../core/base/own_command.ts";
import { bundleFiles, DIST } from "../deno.ts";

const RUN = `run ${BUNDLE_FLAGS.join(" ")} --no-prompt --no-lock`;

/** The bundle and a launcher for the Deno on PATH. The launcher may be reached through a symbolic link. */
export async function writePortable(folder: string): Promise<void> {
  await copyBundle(folder);
  await writeShellLauncher(folder, "deno", '"$(dirname "$(readlink -f "$0")")/bundle/main.js"');
}

/**
 * The bundle, a copy of this Deno, which may itself live in a cache, and a launcher that can be moved anywhere.
 * Gives the launcher's path.
 */
export async function writeWithDeno(folder: string): Promise<string> {
  const main = await copyBundle(folder);
  const deno = join(folder, basename(Deno.execPath()));
  await Deno.copyFile(Deno.execPath(), deno);
  if (Deno.build.os !== "windows") return writeShellLauncher(folder, shellWord(deno), shellWord(main));
  const launcher = join(folder, "evalsmith.cmd");
  const start = `${batchWord(deno)} ${RUN} ${batchWord(main)} %*`;
  await Deno.writeTextFile(launcher, `@setlocal\r\n@set DENO_NO_UPDATE_CHECK=1\r\n@${start}\r\n`);
  return launcher;
}

async function copyBundle(folder: string): Promise<string> {
  const bundle = join(folder, "bundle");
  await Deno.mkdir(bundle);
  for (const name of bundleFiles()) await Deno.copyFile(join(DIST, name), join(bundle, name));
  return join(bundle, "main.js");
}

/** `deno` and `main` are shell words, already quoted. */
async function writeShellLauncher(folder: string, deno: string, main: string): Promise<string> {
  const launcher = join(folder, "evalsmith");
  const text = `#!/bin/sh\nDENO_NO_UPDATE_CHECK=1 exec ${deno} ${RUN} ${main} "$@"\n`;
  await Deno.writeTextFile(launcher, text, { mode: 0o755 });
  return launcher;
}

const shellWord = (path: string): string => `'${path.replaceAll("'", "'\\''")}'`;
const batchWord = (path: string): string => `"${path.replaceAll("%", "%%")}"`;
