/** Runs a program to its end and gives what it printed. Its errors go straight to the terminal. */
export async function run(program: string, args: readonly string[], cwd?: string): Promise<string> {
  const { code, stdout } = await new Deno.Command(program, { args: [...args], cwd, stderr: "inherit" }).output();
  if (code !== 0) throw new Error(`${program} ${args[0]} failed with exit code ${code}.`);
  return new TextDecoder().decode(stdout);
}

/** Runs a script's work. A failure is one line and exit code 1. */
export async function script(work: () => Promise<void>): Promise<void> {
  try {
    await work();
  } catch (error) {
    console.error(`error: ${error instanceof Error ? error.message : error}`);
    Deno.exit(1);
  }
}
