import * as z from "zod";
import { InputError } from "../../base/error.ts";
import { asFloat, isLongInteger, typeName } from "../../base/values.ts";
import { reporting } from "../../input/fields.ts";
import { isLike, type Likeness, type Mismatch, mismatches, preview, withType } from "../../matching/json.ts";
import { compileSchema } from "../../matching/json_schema.ts";
import { compileRegex } from "../../matching/regex.ts";
import { schemaField } from "../../matching/schema_keywords.ts";
import { containsText } from "../../matching/text.ts";
import { regexFields, valueField } from "../checks/check.ts";

/** A compiled matcher. Alignment calls `accepts` often, and `explain` only on a miss. */
export interface ValueTest {
  accepts(value: unknown): boolean;
  explain(value: unknown): Iterable<Mismatch>;
}

interface Kind {
  schema: z.ZodObject;
  compile(written: object): ValueTest | Promise<ValueTest>;
}

/** A matcher is validated by compiling it, but for a JSON Schema, which has to wait for Ajv. */
function kind<Fields extends z.ZodRawShape>(
  type: string,
  fields: Fields,
  compile: (written: z.output<z.ZodObject<Fields>>) => ValueTest | Promise<ValueTest>,
): [string, Kind] {
  const schema = z.strictObject({ type: z.literal(type), ...fields, optional: z.boolean().optional() });
  const validate = reporting((written: object) => void compile(written as never));
  return [type, { schema: "schema" in fields ? schema : schema.superRefine(validate), compile }];
}

/** A test with one mismatch at most. The message names the value's type if it is not among `types`. */
function whole(wanted: string, types: readonly string[], accepts: ValueTest["accepts"]): ValueTest {
  const shown = (value: unknown): string => types.includes(typeName(value)) ? preview(value) : withType(value);
  return { accepts, explain: (value) => [{ path: [], reason: `expected ${wanted}, found ${shown(value)}` }] };
}

/** The `exact` and `subset` matchers. */
export class Like implements ValueTest {
  constructor(readonly expected: unknown, readonly likeness?: Likeness) {}

  accepts(value: unknown): boolean {
    return value === this.expected || isLike(this.expected, value, this.likeness);
  }

  explain(value: unknown): Iterable<Mismatch> {
    return mismatches(this.expected, value, this.likeness);
  }
}

const bound = z.number({ error: ({ input }) => isLongInteger(input) ? "beyond 2^53. Write it as in 1e19." : undefined })
  .optional();

export const MATCHERS = new Map([
  kind("exact", { value: valueField }, ({ value }) => new Like(value)),
  kind("subset", { value: valueField }, ({ value }) => new Like(value, "subset")),
  kind("any", {}, () => whole("any value", [], () => true)),
  kind("absent", {}, () => whole("no such argument", [], () => false)),
  kind("one_of", { values: z.array(z.unknown()).min(1) }, ({ values }) => {
    const accepts = (value: unknown): boolean => values.some((choice) => isLike(choice, value));
    return whole(`one of ${preview(values)}`, values.map(typeName), accepts);
  }),
  kind("range", { min: bound, max: bound }, (written) => {
    const [min, max] = [written.min ?? -Infinity, written.max ?? Infinity].map(asFloat);
    if (min === -Infinity && max === Infinity) throw new InputError("a range needs min, max or both.");
    if (min > max) throw new InputError("min is above max, so no value fits. Swap them.");
    const span = min === -Infinity ? `up to ${max}` : max === Infinity ? `of at least ${min}` : `from ${min} to ${max}`;
    return whole(`a number ${span}`, ["number"], (value) => {
      const number = isLongInteger(value) ? BigInt(value.rawJSON) : typeof value === "number" ? value : NaN;
      return number >= min && number <= max;
    });
  }),
  kind("contains", { value: valueField, caseSensitive: z.boolean().optional() }, ({ value: part, caseSensitive }) => {
    if (part === "") throw new InputError("every text contains the empty text. Give a value.");
    const accepts = (value: unknown): boolean =>
      Array.isArray(value)
        ? value.some((item) => isLike(part, item))
        : typeof value === "string" && typeof part === "string" && containsText(value, part, caseSensitive);
    return typeof part === "string"
      ? whole(`a string or list containing ${preview(part)}`, ["array", "string"], accepts)
      : whole(`a list containing ${withType(part)}`, ["array"], accepts);
  }),
  kind("regex", regexFields, ({ pattern, flags }) => {
    const { test, shown } = compileRegex(pattern, flags);
    return whole(`a string matching ${shown}`, ["string"], (value) => typeof value === "string" && test(value));
  }),
  kind("json_schema", { schema: schemaField }, async ({ schema }) => {
    const explain = await compileSchema(schema);
    return { accepts: (value) => explain(value).length === 0, explain };
  }),
]);
