import * as z from "zod";
import type { Test } from "./check.ts";
import { CHECK_TYPES } from "./table.ts";

/** A check with its defaults filled in: plain data. The other keys are its type's options. */
export type Check = { type: string; not?: boolean } & Record<string, unknown>;

/** Why an output fails, one line for each check it fails. Pure; call it inside `mapGuarded`. */
export type Checker = (output: string) => string[];

const [first, ...others] = CHECK_TYPES.values().map(({ schema, summary }) => schema.describe(summary));

export const checkList: z.ZodType<Check[]> = z.array(z.discriminatedUnion("type", [first, ...others]))
  .min(1, "there is no check, so the case cannot fail. Add one.") as z.ZodType as z.ZodType<Check[]>;

/** Takes what `checkList` gave. Rejects with an `InputError`, without a place, if a JSON Schema does not compile. */
export async function compileChecks(checks: readonly Check[]): Promise<Checker> {
  const tests: { type: string; not: boolean; test: Test }[] = [];
  for (const check of checks) {
    const { type, not = false } = check, test = CHECK_TYPES.get(type)!.compile(check);
    tests.push({ type, not, test: test instanceof Promise ? await test : test });
  }
  return (output) => {
    const failures: string[] = [];
    for (const { type, not, test } of tests) {
      const finding = test(output);
      if (finding.holds !== !not) failures.push(`${not ? "not " : ""}${type}: ${finding.describe()}`);
    }
    return failures;
  };
}
