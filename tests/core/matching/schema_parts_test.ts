import { Ajv } from "ajv";
import * as fc from "fast-check";
import assert from "node:assert/strict";
import { compileSchema, mismatchOf } from "../../../core/matching/json_schema.ts";
import { compileInParts } from "../../../core/matching/schema_parts.ts";
import { assertInputError, SEEDED } from "../../support/assert.ts";

const key = fc.constantFrom("a", "title", "0", "a/~b", "toString", "");
const some = (keywords) => fc.record(keywords, { requiredKeys: [], noNullPrototype: true });
const keyed = (values) => fc.dictionary(key, values, { maxKeys: 3, noNullPrototype: true });

const { schema, value } = fc.letrec((tie) => ({
  schema: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom(true, false, { type: "string", minLength: 1 }, { enum: [1, null], title: "One" }),
    some({
      type: fc.constantFrom("object", ["object", "null"], "string"),
      required: fc.uniqueArray(key, { maxLength: 3 }),
      additionalProperties: fc.oneof(fc.boolean(), fc.boolean(), tie("schema")),
      properties: keyed(tie("schema")),
      minProperties: fc.nat(2),
    }),
    some({ type: fc.constant("array"), items: tie("schema"), maxItems: fc.nat(2) }),
    some({ properties: keyed(tie("schema")), items: tie("schema"), not: tie("schema") }),
  ),
  value: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom(1, "", "text", null),
    fc.array(tie("value"), { maxLength: 3 }),
    keyed(tie("value")),
  ),
}));

Deno.test("a schema in parts finds the faults that Ajv finds in the whole, in the same order", async () => {
  const ajv = new Ajv({ allErrors: true, verbose: true, ownProperties: true, strict: false, validateSchema: false });
  const compileWhole = (part) => {
    const validate = ajv.compile(part);
    return (one) => validate(one) ? [] : validate.errors.map(mismatchOf);
  };
  const shown = (faults) => faults.map((fault) => [fault.path.map(String), fault.reason]);
  await fc.assert(
    fc.property(schema, fc.array(value, { minLength: 20, maxLength: 20 }), (written, values) => {
      const inParts = compileInParts(written, compileWhole);
      const whole = compileWhole(written);
      for (const one of values) assert.deepEqual(shown(inParts(one)), shown(whole(one)));
    }),
    { ...SEEDED, numRuns: 300 },
  );
});

Deno.test("a part that cannot be used is named by its place in the whole", async () => {
  await assertInputError(() => compileSchema({ properties: { to: { format: "e-mail" } } }), /#\/properties\/to/);
});
