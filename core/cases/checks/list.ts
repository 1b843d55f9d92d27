import * as z from "zod";
import { answerOf } from "../../base/thinking.ts";
import { compileRegex, type Pattern } from "../../matching/regex.ts";
import { remembered } from "../../matching/remembered.ts";
import type { Digest } from "../../stats/digest.ts";
import type { Criterion, Test } from "./check.ts";
import { FROM_CELL, inEveryReading } from "./cells.ts";
import { CHECK_TYPES } from "./table.ts";

/** A check with its defaults filled in: plain data. The other keys are its type's options. */
export type Check = { type: string; not?: boolean; extract?: string; [FROM_CELL]?: boolean } & Record<string, unknown>;

const [first, ...others] = CHECK_TYPES.values().map(({ schema }) => schema);

export const oneCheck = z.discriminatedUnion("type", [first, ...others]) as z.ZodType as z.ZodType<Check>;

export const checkList: z.ZodType<Check[]> = z.array(oneCheck)
  .min(1, "there is no check, so the case cannot fail. Add one.");

export interface CompiledCheck {
  type: string;
  not: boolean;
  /** As results name it, such as "not contains". */
  name: string;
  written: Check;
  /** Cached by `sectionDigest`. */
  digest?: Digest;
  /** A check has either a test of its own or a criterion for the judge. */
  test?: Test;
  criterion?: Criterion;
  /** Finds the part of an output that the check is about. */
  extract?: Pattern;
  expectsBlank: boolean;
  /** It asks for JSON that names an error, so an error object is an answer to it. */
  expectsError: boolean;
}

const compiledChecks = remembered<CompiledCheck | Promise<CompiledCheck>, Check>();

/** Gives a promise only for a JSON Schema, which rejects with an `InputError`, without a place, if that is faulty. */
export function compileCheck(check: Check): CompiledCheck | Promise<CompiledCheck> {
  return compiledChecks(check, () => {
    const compiled = CHECK_TYPES.get(check.type)!.compile(check);
    return compiled instanceof Promise ? compiled.then((test) => withCommon(check, test)) : withCommon(check, compiled);
  });
}

function withCommon(check: Check, compiled: Test | Criterion): CompiledCheck {
  const { type, not = false } = check;
  if (check[FROM_CELL]) {
    const isRegex = type === "regex";
    const asText = CHECK_TYPES.get(isRegex ? "contains" : type)!;
    const caseSensitive = isRegex ? !String(check.flags).includes("i") : check.caseSensitive;
    const testOf = (value: string): Test =>
      asText.compile({ ...check, value, values: [value], caseSensitive } as Check) as Test;
    const cells = (check.values ?? [check.value ?? check.pattern]) as string[];
    compiled = inEveryReading(cells, isRegex, compiled as Test, testOf);
  }
  return {
    type,
    not,
    name: not ? `not ${type}` : type,
    written: check,
    digest: undefined,
    test: typeof compiled === "function" ? compiled : undefined,
    criterion: typeof compiled === "function" ? undefined : compiled,
    extract: check.extract === undefined ? undefined : compileRegex(check.extract, "", { finalNewline: true }),
    expectsBlank: !not && (type === "exact" ? String(check.value).trim() === "" : check.max === 0),
    expectsError: !not && type.startsWith("json_") && /"(?:errors?|success|isError)"/.test(JSON.stringify(check)),
  };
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
