import assert from "node:assert/strict";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { BUNDLE_FLAGS } from "../../core/base/own_command.ts";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const EXAMPLES = join(ROOT, "examples");

/** Public data with known answers. Tests that need it pass `{ ignore: !REAL_DATA }`. */
export const REAL_DATA = Deno.env.get("EVALSMITH_REAL_DATA");

const bin = resolve(Deno.env.get("EVALSMITH_BIN") || join(ROOT, "dist", "main.js"));

/** The program under test and its leading arguments: an executable, or a bundle run by this Deno. */
export const EVALSMITH = bin.endsWith(".js") ? [Deno.execPath(), "run", ...BUNDLE_FLAGS, bin] : [bin];

export function spawnEvalsmith(args, options = {}) {
  return new Deno.Command(EVALSMITH[0], {
    args: [...EVALSMITH.slice(1), ...args],
    stdin: "null",
    stdout: "piped",
    stderr: "piped",
    ...options,
  }).spawn();
}

/** Runs the program to its end. `input` goes to stdin. */
export async function evalsmith(args, { input, ...options } = {}) {
  const child = spawnEvalsmith(args, { ...options, stdin: input === undefined ? "null" : "piped" });
  const feeding = input === undefined ? undefined : new Blob([input]).stream().pipeTo(child.stdin).catch(() => {});
  const [{ code, stdout, stderr }] = await Promise.all([child.output(), feeding]);
  const decoder = new TextDecoder();
  return { code, stdout: decoder.decode(stdout), stderr: decoder.decode(stderr) };
}

/** Runs with `--format json` and adds the parsed `result`. */
export async function evalsmithJson(args, options) {
  const outcome = await evalsmith([...args, "--format", "json"], options);
  assert.notEqual(outcome.stdout, "", outcome.stderr);
  return { ...outcome, result: JSON.parse(outcome.stdout) };
}

/** Asserts exit 2 with a message that matches every pattern, and no stack trace. */
export function assertRefused({ code, stderr }, ...patterns) {
  assert.equal(code, 2, stderr);
  assert.doesNotMatch(stderr, /unexpectedly|\n\s+at /);
  for (const pattern of patterns) assert.match(stderr, pattern);
}

/** A temporary folder of files, for `using`. Values other than text and bytes are written as JSON. */
export function folder(files = {}) {
  const path = Deno.realPathSync(Deno.makeTempDirSync({ prefix: "evalsmith-test-" }));
  const file = (name) => join(path, name);
  const write = (name, content) => {
    Deno.mkdirSync(dirname(file(name)), { recursive: true });
    if (content instanceof Uint8Array) Deno.writeFileSync(file(name), content);
    else Deno.writeTextFileSync(file(name), typeof content === "string" ? content : JSON.stringify(content, null, 2));
    return file(name);
  };
  for (const [name, content] of Object.entries(files)) write(name, content);
  return {
    path,
    file,
    write,
    read: (name) => Deno.readTextFileSync(file(name)),
    run: (args, options) => evalsmith(args, { cwd: path, ...options }),
    json: (args, options) => evalsmithJson(args, { cwd: path, ...options }),
    [Symbol.dispose]: () => Deno.removeSync(path, { recursive: true }),
  };
}
