import * as z from "zod";
import { answerOf } from "../../../base/thinking.ts";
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
  expectsBlank: boolean;
}

/** Rejects with an `InputError`, without a place, if a JSON Schema does not compile. */
export async function compileCheck(check: Check): Promise<CompiledCheck> {
  const { type, not = false } = check;
  const expectsBlank = !not && (type === "exact" ? String(check.value).trim() === "" : check.max === 0);
  return { type, not, expectsBlank, test: await CHECK_TYPES.get(type)!.compile(check) };
}

export const NO_OUTPUT = "no output";

/** Why an output counts as missing, if it does. A reversed check would pass on it. */
export function whyMissing(output: string | undefined, checks: readonly CompiledCheck[]): string | undefined {
  if (output === undefined) return NO_OUTPUT;
  const answer = answerOf(output);
  if (answer === undefined) return `${NO_OUTPUT}: it was cut off inside its reasoning block`;
  if (/\S/.test(answer) || checks.some(({ expectsBlank }) => expectsBlank)) return undefined;
  return answer === output ? NO_OUTPUT : `${NO_OUTPUT}: nothing follows its reasoning block`;
}

export function checkerOf(checks: readonly CompiledCheck[]): Checker {
  return (output) => {
    const missing = whyMissing(output, checks);
    if (missing) return [missing];
    const answer = answerOf(output)!;
    const failures: string[] = [];
    for (const { type, not, test } of checks) {
      const finding = test(answer);
      if (finding.holds !== !not) failures.push(`${not ? "not " : ""}${type}: ${finding.describe()}`);
    }
    return failures;
  };
}

/** Takes what `checkList` gave. */
export async function compileChecks(checks: readonly Check[]): Promise<Checker> {
  return checkerOf(await Promise.all(checks.map(compileCheck)));
}
