import { join } from "node:path";
import { HEAP_FLAG } from "../../core/base/own_command.ts";
import { DIST } from "../deno.ts";
import { run } from "./run.ts";

/** Every target that `deno compile` has. There is none for musl. */
export const TARGETS: readonly string[] = ["unknown-linux-gnu", "apple-darwin", "pc-windows-msvc"]
  .flatMap((system) => [`x86_64-${system}`, `aarch64-${system}`]);

export const isWindows = (target: string): boolean => target.includes("windows");

/** Compiles the bundle into `folder`, and gives the executable's path. */
export async function compile(target: string, folder: string): Promise<string> {
  if (!TARGETS.includes(target)) throw new Error(`unknown target "${target}". Choose from: ${TARGETS.join(", ")}.`);
  const output = join(folder, isWindows(target) ? "evalsmith.exe" : "evalsmith");
  // Permissions are fixed at build time, before any path or host is known. The program confines paths itself.
  // The code cache would be read and written at a predictable path in the shared temporary folder.
  const flags = ["--allow-all", "--no-prompt", "--no-config", "--no-lock", "--no-check", "--no-code-cache", HEAP_FLAG];
  await run(Deno.execPath(), ["compile", ...flags, "--target", target, "--output", output, "main.js"], DIST);
  return output;
}
