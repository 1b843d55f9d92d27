/** A young generation that stays in the CPU's cache makes large runs faster, and up to a quarter lighter. */
export const HEAP_FLAG: string = "--v8-flags=--max-semi-space-size=8";

/**
 * How Deno runs the bundle. It must not pick up a config from wherever it was installed, and without the last flag it
 * would read every file of the bundle before it starts.
 */
export const BUNDLE_FLAGS: readonly string[] = [
  "--allow-all",
  HEAP_FLAG,
  "--no-config",
  "--unstable-lazy-dynamic-imports",
];

/** The command line that starts this same program again, which need not be on PATH. */
export function ownCommand(): string[] {
  if (Deno.build.standalone) return [Deno.execPath()];
  const flags = Deno.mainModule.endsWith(".ts") ? ["--allow-all"] : BUNDLE_FLAGS;
  return [Deno.execPath(), "run", ...flags, Deno.mainModule];
}
