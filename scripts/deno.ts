import { fileURLToPath } from "node:url";

export const ROOT: string = fileURLToPath(new URL("..", import.meta.url));

/** Runs this same Deno in the project's root, and ends the script if it fails. */
export async function deno(args: readonly string[], env: Record<string, string> = {}): Promise<void> {
  const { code } = await new Deno.Command(Deno.execPath(), { args: [...args], cwd: ROOT, env }).spawn().status;
  if (code !== 0) Deno.exit(code);
}
