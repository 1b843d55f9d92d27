import * as z from "zod";
import { reporting } from "../../input/fields.ts";

/** What a check saw in an output. */
export interface Finding {
  /** `undefined` when the output cannot be read well enough to say. That fails, with `not` as without it. */
  holds: boolean | undefined;
  /** What was found, with an excerpt of the output. Called only on failure. */
  describe(): string;
}

export type Test = (output: string) => Finding;

/** What a check that needs a model asks the judge. */
export type Criterion = { kind: "rubric" | "correct"; text: string } | { kind: "grounded" };

interface Behaviour<Options> {
  summary: string;
  /** Parses a sheet's cell into options, or `undefined` for "no". By default the cell is the `value`. */
  fromCell?(cell: string): object | undefined;
  /** Throws an `InputError` for options that are wrong together. */
  validate?(options: Options): void;
  compile(options: Options & { not?: boolean }): Test | Promise<Test> | Criterion;
}

/** One row of the table of checks. */
export type CheckType = Behaviour<object> & { name: string; schema: z.ZodObject };

const common = { not: z.boolean().optional(), extract: z.string().min(1).optional() };

/** `fields` and `validate` must refuse options with which the check could not fail. */
export function checkType<Fields extends z.ZodRawShape>(
  name: string,
  fields: Fields,
  behaviour: Behaviour<z.output<z.ZodObject<Fields>>>,
): CheckType {
  const { validate, summary } = behaviour as Behaviour<object>;
  const object = z.strictObject({ type: z.literal(name), ...common, ...fields });
  const schema = validate ? object.superRefine(reporting(validate)) : object;
  return { ...behaviour, name, schema: schema.describe(summary) };
}

export function cannotFail(why: string): string {
  return `${why}, so the check cannot fail. Tighten or remove it.`;
}

export const someText = z.string().regex(/\S/, cannotFail("the value is blank"));

/** Any JSON value, which must be given. It is passed on as it is, with its long integers and `__proto__` keys. */
export const valueField = z.unknown().refine((value) => value !== undefined, "missing. Add it.");

export const regexFields = { pattern: z.string().min(1), flags: z.string().optional() };
