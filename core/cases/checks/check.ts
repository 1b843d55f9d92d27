import * as z from "zod";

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

/** One row of the table of checks. */
export interface CheckType<Schema extends z.ZodObject = z.ZodObject> {
  summary: string;
  /** From `checkSchema`. It must refuse options with which the check could not fail. */
  schema: Schema;
  /** Parses a sheet's cell into options, or `undefined` for "no". By default the cell is the `value`. */
  fromCell?(cell: string): object | undefined;
  compile(options: z.output<Schema>): Test | Promise<Test> | Criterion;
}

type WithCommon<Fields extends z.ZodRawShape> = z.ZodObject<
  { type: z.ZodLiteral<string>; not: z.ZodOptional<z.ZodBoolean>; extract: z.ZodOptional<z.ZodString> } & Fields,
  z.core.$strict
>;

const not = z.boolean().optional();
const extract = z.string().min(1).optional();

export function checkSchema<Fields extends z.ZodRawShape>(type: string, fields: Fields): WithCommon<Fields> {
  return z.strictObject({ type: z.literal(type), not, extract, ...fields }) as WithCommon<Fields>;
}

/** Lets `compile` take its options' type from the schema. */
export function checkType<Schema extends z.ZodObject>(type: CheckType<Schema>): CheckType {
  return type;
}

export function cannotFail(why: string): string {
  return `${why}, so the check cannot fail. Tighten or remove it.`;
}

export const soughtText: z.ZodString = z.string().min(1, cannotFail("every output has the empty text"));
export const caseSensitive: z.ZodDefault<z.ZodBoolean> = z.boolean().default(false);
