import * as z from "zod";
import { isLongInteger, typeName } from "../../base/values.ts";
import { regexFields, schemaField, validRegex, valueField } from "../../matching/fields.ts";
import { isLike, type Likeness, type Mismatch, mismatches, preview } from "../../matching/json.ts";
import { compileRegex } from "../../matching/regex.ts";
import { containsText } from "../../matching/text.ts";

/** Per step. A long list can have a fault in every item. */
export const MAX_MISMATCHES = 20;

/** A compiled matcher. Alignment calls `accepts` often, and `explain` only on a miss. */
export interface ValueTest {
  accepts(value: unknown): boolean;
  explain(value: unknown): Mismatch[];
}

interface MatcherKind<Schema extends z.ZodObject = z.ZodObject> {
  schema: Schema;
  compile(written: z.output<Schema>): ValueTest | Promise<ValueTest>;
}

function kind<Schema extends z.ZodObject>(schema: Schema, compile: MatcherKind<Schema>["compile"]): MatcherKind {
  return { schema, compile } as MatcherKind;
}

function fields<Shape extends z.ZodRawShape>(type: string, shape: Shape): z.ZodObject<Shape> {
  return z.strictObject({ type: z.literal(type), ...shape, optional: z.boolean().optional() }) as never;
}

/** A test with one mismatch at most. The message names the value's type if it is not among `types`. */
function whole(accepts: ValueTest["accepts"], wanted: () => string, types: readonly string[]): ValueTest {
  const shown = (value: unknown): string =>
    value === null || types.includes(typeName(value)) ? preview(value) : `the ${typeName(value)} ${preview(value)}`;
  return { accepts, explain: (value) => [{ path: [], reason: `expected ${wanted()}, found ${shown(value)}` }] };
}

/** The `exact` and `subset` matchers. */
export class Like implements ValueTest {
  constructor(readonly expected: unknown, readonly likeness: Likeness) {}

  accepts(value: unknown): boolean {
    return value === this.expected || isLike(this.expected, value, this.likeness);
  }

  explain(value: unknown): Mismatch[] {
    return mismatches(this.expected, value, this.likeness).take(MAX_MISMATCHES).toArray();
  }
}

const bounds = fields("range", { min: z.number().optional(), max: z.number().optional() })
  .refine(({ min, max }) => min !== undefined || max !== undefined, "a range needs min, max or both.")
  .refine(({ min = -Infinity, max = Infinity }) => min <= max, "min is above max, so no value fits. Swap them.");

const part = valueField.refine((value) => value !== "", "every text contains the empty text. Give a value.");

export const MATCHERS: Readonly<Record<string, MatcherKind>> = {
  exact: kind(fields("exact", { value: valueField }), ({ value }) => new Like(value, "equal")),
  subset: kind(fields("subset", { value: valueField }), ({ value }) => new Like(value, "subset")),
  any: kind(fields("any", {}), () => ({ accepts: () => true, explain: () => [] })),
  absent: kind(fields("absent", {}), () => whole(() => false, () => "no such argument", [])),
  one_of: kind(fields("one_of", { values: z.array(z.unknown()).min(1) }), ({ values }) => {
    const accepts = (value: unknown): boolean => values.some((choice) => isLike(choice, value));
    return whole(accepts, () => `one of ${preview(values)}`, values.map(typeName));
  }),
  range: kind(bounds, ({ min = -Infinity, max = Infinity }) => {
    const accepts = (value: unknown): boolean => {
      const number = isLongInteger(value) ? BigInt(value.rawJSON) : typeof value === "number" ? value : NaN;
      return number >= min && number <= max;
    };
    const span = min === -Infinity ? `up to ${max}` : max === Infinity ? `of at least ${min}` : `from ${min} to ${max}`;
    return whole(accepts, () => `a number ${span}`, ["number"]);
  }),
  contains: kind(fields("contains", { value: part, caseSensitive: z.boolean().optional() }), (written) => {
    const { value: wanted, caseSensitive } = written;
    const accepts = (value: unknown): boolean =>
      Array.isArray(value)
        ? value.some((item) => isLike(wanted, item))
        : typeof value === "string" && typeof wanted === "string" && containsText(value, wanted, caseSensitive);
    return typeof wanted === "string"
      ? whole(accepts, () => `a string or list containing ${preview(wanted)}`, ["array", "string"])
      : whole(accepts, () => `a list containing the ${typeName(wanted)} ${preview(wanted)}`, ["array"]);
  }),
  regex: kind(fields("regex", regexFields).superRefine(validRegex), ({ pattern, flags }) => {
    const { test, shown } = compileRegex(pattern, flags);
    const accepts = (value: unknown): boolean => typeof value === "string" && test(value);
    return whole(accepts, () => `a string matching ${shown}`, ["string"]);
  }),
  json_schema: kind(fields("json_schema", { schema: schemaField }), async ({ schema }) => {
    const explain = await (await import("../../matching/json_schema.ts")).compileSchema(schema);
    return { accepts: (value) => explain(value).length === 0, explain };
  }),
};
