/** Something the user can fix. Each problem is one line naming the place, the value and the remedy. */
export class InputError extends Error {
  override readonly name = "InputError";
  readonly problems: readonly string[];

  constructor(problems: string | readonly string[]) {
    const list = typeof problems === "string" ? [problems] : problems;
    super(list.join("\n"));
    this.problems = list;
  }
}

/** Quotes a value of the user's for a message, cut so that one long value cannot bury the remedy. */
export function quote(text: string, maxLength = 80): string {
  return JSON.stringify(text.length > maxLength ? `${text.slice(0, maxLength).toWellFormed()}…` : text);
}

/** The operating system's reason, without the call and path that Deno appends. */
export function systemReason(error: unknown): string {
  return (error instanceof Error ? error.message : String(error)).replace(/ \(os error \d+\).*$/s, "");
}

type Results<Steps extends readonly (() => unknown)[]> = {
  -readonly [Index in keyof Steps]: Awaited<ReturnType<Steps[Index]>>;
};

/** Runs every step, one after another, so that the user sees all their problems and not only the first. */
export async function allOrProblems<const Steps extends readonly (() => unknown)[]>(
  steps: Steps,
): Promise<Results<Steps>> {
  const results: unknown[] = [];
  const problems = new Set<string>();
  for (const step of steps) {
    try {
      results.push(await step());
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      for (const problem of error.problems) problems.add(problem);
    }
  }
  if (problems.size > 0) throw new InputError([...problems]);
  return results as Results<Steps>;
}
