import { existsSync } from "node:fs";
import { join } from "node:path";
import { CACHE } from "./measure.ts";

/** A conda-forge program's path, or `undefined` if it cannot be installed. */
export async function condaPeer(program: string, spec: string): Promise<string | undefined> {
  const dir = await installed(
    program,
    (dir) => [["micromamba", "create", "-qy", "-p", dir, "-c", "conda-forge", spec]],
  );
  return dir && join(dir, "bin", program);
}

/** The `bin` folder of a virtual environment with these packages, or `undefined`. */
export async function pythonPeer(name: string, packages: readonly string[]): Promise<string | undefined> {
  const dir = await installed(name, (dir) => [
    ["python3", "-m", "venv", dir],
    [join(dir, "bin", "pip"), "install", "--quiet", ...packages],
  ]);
  return dir && join(dir, "bin");
}

/** A folder whose `node_modules` has these packages, or `undefined`. */
export function npmPeer(name: string, packages: readonly string[]): Promise<string | undefined> {
  return installed(name, (dir) => [["npm", "install", "--silent", "--prefix", dir, ...packages]]);
}

/** The path of a generated input, which `write` makes the first time. */
export async function cachedInput(name: string, write: (path: string) => void | Promise<void>): Promise<string> {
  const path = join(CACHE, "inputs", name);
  if (existsSync(path)) return path;
  await Deno.mkdir(join(CACHE, "inputs"), { recursive: true });
  await write(`${path}.part`);
  await Deno.rename(`${path}.part`, path);
  return path;
}

async function installed(name: string, steps: (dir: string) => string[][]): Promise<string | undefined> {
  const dir = join(CACHE, name);
  const marker = join(dir, ".installed");
  if (existsSync(marker)) return dir;
  console.error(`installing ${name} in ${dir}`);
  try {
    await Deno.remove(dir, { recursive: true }).catch(() => {});
    for (const [program, ...args] of steps(dir)) {
      const { success } = await new Deno.Command(program, { args, stdout: "null" }).spawn().status;
      if (!success) throw new Error(`${program} failed`);
    }
  } catch (error) {
    console.error(`${name} will not be measured: ${error}`);
    return undefined;
  }
  await Deno.writeTextFile(marker, "");
  return dir;
}
