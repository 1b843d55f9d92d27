import * as z from "zod";
import { answerOf } from "../../../base/thinking.ts";
import type { Criterion, Rulings, Test } from "./check.ts";
import { CHECK_TYPES } from "./table.ts";

/** A check with its defaults filled in: plain data. The other keys are its type's options. */
export type Check = { type: string; not?: boolean } & Record<string, unknown>;

/**
 * Why an output fails, one line for each check it fails. A model check with no vote is not among them: see
 * `whyUndecided`. Pure; call it inside `mapGuarded`.
 */
export type Checker = (output: string, rulings?: Rulings) => string[];

const [first, ...others] = CHECK_TYPES.values().map(({ schema, summary }) => schema.describe(summary));

export const oneCheck = z.discriminatedUnion("type", [first, ...others]) as z.ZodType as z.ZodType<Check>;

export const checkList: z.ZodType<Check[]> = z.array(oneCheck)
  .min(1, "there is no check, so the case cannot fail. Add one.");

export interface CompiledCheck {
  type: string;
  not: boolean;
  /** A check has either a test of its own or a criterion for the judge. */
  test?: Test;
  criterion?: Criterion;
  expectsBlank: boolean;
}

/** Rejects with an `InputError`, without a place, if a JSON Schema does not compile. */
export async function compileCheck(check: Check): Promise<CompiledCheck> {
  const { type, not = false } = check;
  const expectsBlank = !not && (type === "exact" ? String(check.value).trim() === "" : check.max === 0);
  const compiled = await CHECK_TYPES.get(type)!.compile(check);
  return { type, not, expectsBlank, ...typeof compiled === "function" ? { test: compiled } : { criterion: compiled } };
}

export const NO_OUTPUT = "no output";

const VISIBLE = /[^\s\p{Default_Ignorable_Code_Point}]/u;

/** Why an output counts as missing, if it does. A reversed check would pass on it. */
export function whyMissing(output: string | undefined, checks: readonly CompiledCheck[]): string | undefined {
  if (output === undefined) return NO_OUTPUT;
  const answer = answerOf(output);
  if (answer === undefined) return `${NO_OUTPUT}: it was cut off inside its reasoning block`;
  if (VISIBLE.test(answer) || checks.some(({ expectsBlank }) => expectsBlank)) return undefined;
  return answer === output ? NO_OUTPUT : `${NO_OUTPUT}: nothing follows its reasoning block`;
}

export function checkerOf(checks: readonly CompiledCheck[]): Checker {
  return (output, rulings) => {
    const missing = whyMissing(output, checks);
    if (missing) return [missing];
    const answer = answerOf(output)!;
    const failures: string[] = [];
    for (const check of checks) {
      const finding = check.test ? check.test(answer) : rulings?.get(check.criterion!)?.value;
      if (finding && finding.holds !== !check.not) failures.push(`${nameOf(check)}: ${finding.describe()}`);
    }
    return failures;
  };
}

/** One line for each model check that has no vote on the output, which then neither passes nor fails. */
export function whyUndecided(output: string, checks: readonly CompiledCheck[], rulings?: Rulings): string[] {
  const open = checks.filter(({ criterion }) => criterion && !rulings?.get(criterion)?.value);
  if (open.length === 0 || whyMissing(output, checks)) return [];
  return open.map((check) =>
    `${nameOf(check)}: ${rulings?.get(check.criterion!)?.problem ?? "the judge was not asked"}`
  );
}

export function nameOf({ type, not }: CompiledCheck): string {
  return not ? `not ${type}` : type;
}
