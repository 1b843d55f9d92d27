import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT: string = fileURLToPath(new URL("..", import.meta.url));
export const DIST: string = join(ROOT, "dist");

/** The names of the bundle's files in `DIST`. */
export function bundleFiles(): string[] {
  return [...Deno.readDirSync(DIST)].map(({ name }) => name).filter((name) => name.endsWith(".js"));
}

/** Runs this same Deno in the project's root, and ends the script if it fails. */
export async function deno(args: readonly string[], env: Record<string, string> = {}): Promise<void> {
  const { code } = await new Deno.Command(Deno.execPath(), { args: [...args], cwd: ROOT, env }).spawn().status;
  if (code !== 0) Deno.exit(code);
}
