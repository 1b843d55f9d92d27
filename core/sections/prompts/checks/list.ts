import * as z from "zod";
import type { Test } from "./check.ts";
import { CHECK_TYPES } from "./table.ts";

/** A check with its defaults filled in: plain data. The other keys are its type's options. */
export type Check = { type: string; not?: boolean } & Record<string, unknown>;

/** Why an output fails, one line for each check it fails. Pure; call it inside `mapGuarded`. */
export type Checker = (output: string) => string[];

const [first, ...others] = CHECK_TYPES.values().map(({ schema, summary }) => schema.describe(summary));

export const oneCheck = z.discriminatedUnion("type", [first, ...others]) as z.ZodType as z.ZodType<Check>;

export const checkList: z.ZodType<Check[]> = z.array(oneCheck)
  .min(1, "there is no check, so the case cannot fail. Add one.");

export interface CompiledCheck {
  type: string;
  not: boolean;
  test: Test;
}

/** Rejects with an `InputError`, without a place, if a JSON Schema does not compile. */
export async function compileCheck(check: Check): Promise<CompiledCheck> {
  return { type: check.type, not: check.not ?? false, test: await CHECK_TYPES.get(check.type)!.compile(check) };
}

export function checkerOf(checks: readonly CompiledCheck[]): Checker {
  return (output) => {
    const failures: string[] = [];
    for (const { type, not, test } of checks) {
      const finding = test(output);
      if (finding.holds !== !not) failures.push(`${not ? "not " : ""}${type}: ${finding.describe()}`);
    }
    return failures;
  };
}

/** Takes what `checkList` gave. */
export async function compileChecks(checks: readonly Check[]): Promise<Checker> {
  return checkerOf(await Promise.all(checks.map(compileCheck)));
}
