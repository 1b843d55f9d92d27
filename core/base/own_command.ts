/** The command line that starts this same program again, which need not be on PATH. */
export function ownCommand(): string[] {
  if (Deno.build.standalone) return [Deno.execPath()];
  // Only the source needs the import map: the bundle must not pick up a config from wherever it was installed.
  const config = Deno.mainModule.endsWith(".ts") ? [] : ["--no-config"];
  return [Deno.execPath(), "run", "--allow-all", ...config, Deno.mainModule];
}
