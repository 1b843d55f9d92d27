import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { EVALSMITH, folder } from "../support/cli.ts";

export const PATH = Deno.env.get("PATH");
export const ARCHIVE = `evalsmith-${Deno.build.target}.tar.gz`;

export const pathOf = (tool) => PATH.split(delimiter).map((place) => join(place, tool)).find(existsSync);

/** Test options for a test that needs a POSIX shell and these tools. */
export const needs = (...tools) => ({ ignore: Deno.build.os === "windows" || !["sh", ...tools].every(pathOf) });

/** The same for a test that also makes namespaces, which a system may forbid. */
export function needsNamespaces(...tools) {
  const allowed = () => new Deno.Command("unshare", { args: ["-rnm", "true"] }).outputSync().success;
  return { ignore: needs("unshare", ...tools).ignore || !allowed() };
}

/** Runs a program with PATH and `env` as its whole environment, so no setting or proxy of the machine's applies. */
export async function execute([program, ...args], { env, cwd } = {}) {
  const { code, stdout, stderr } = await new Deno.Command(program, { args, cwd, clearEnv: true, env: { PATH, ...env } })
    .output();
  return { code, stdout: new TextDecoder().decode(stdout), stderr: new TextDecoder().decode(stderr) };
}

export async function succeed(command, options) {
  const { code, stdout, stderr } = await execute(command, options);
  assert.equal(code, 0, `${command.join(" ")}\n${stdout}${stderr}`);
  return stdout;
}

/** A script that runs the program under test. It stands where a release has its executable. */
export const LAUNCHER = `#!/bin/sh\nDENO_NO_UPDATE_CHECK=1 exec ${
  EVALSMITH.map((word) => `'${word}'`).join(" ")
} "$@"\n`;

export function writeExecutable(dir, name, text) {
  Deno.chmodSync(dir.write(name, text), 0o755);
  return dir.file(name);
}

export const sha256 = (path) => createHash("sha256").update(Deno.readFileSync(path)).digest("hex");

/** Writes an archive and its SHA256SUMS into the folder `at` of `dir`, and gives that folder's path. */
export async function writeRelease(dir, { at = "release", archive = ARCHIVE, executable = LAUNCHER } = {}) {
  using stage = folder();
  const [name, ...pack] = archive.endsWith(".zip") ? ["evalsmith.exe", "zip", "-q"] : ["evalsmith", "tar", "-czf"];
  writeExecutable(stage, name, executable);
  await succeed([...pack, archive, name], { cwd: stage.path });
  dir.write(join(at, archive), Deno.readFileSync(stage.file(archive)));
  dir.write(join(at, "SHA256SUMS"), `${sha256(stage.file(archive))}  ${archive}\n`);
  return dir.file(at);
}

/** Serves a folder on a loopback port, for `await using`. */
export function serveFolder(path) {
  const server = Deno.serve(
    { hostname: "127.0.0.1", port: 0, onListen() {} },
    (request) =>
      Deno.readFile(join(path, new URL(request.url).pathname))
        .then((bytes) => new Response(bytes), () => new Response("not found", { status: 404 })),
  );
  return { url: `http://127.0.0.1:${server.addr.port}`, [Symbol.asyncDispose]: () => server.shutdown() };
}

export const namesIn = (path) => [...Deno.readDirSync(path)].map(({ name }) => name).sort();

/** Asserts that an installed program writes the example suite and passes it, far from the checkout. */
export async function assertWorks(executable, env) {
  using project = folder();
  const options = { cwd: project.path, env: { HOME: project.path, ...env } };
  await succeed([executable, "init"], options);
  assert.match(await succeed([executable, "run"], options), /^PASS/m);
}
