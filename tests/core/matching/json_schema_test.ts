import assert from "node:assert/strict";
import { parseJson } from "../../../core/input/json.ts";
import { validateValue } from "../../../core/input/validate.ts";
import { schemaField } from "../../../core/matching/schema_keywords.ts";
import { mapGuarded } from "../../../core/matching/guard.ts";
import { mismatchText } from "../../../core/matching/json.ts";
import { compileSchema } from "../../../core/matching/json_schema.ts";
import { assertInputError } from "../../support/assert.ts";

async function errors(schema, value) {
  const test = await compileSchema(validateValue(schemaField, schema, "schema"));
  return test(value).map((mismatch) => mismatchText(mismatch));
}

const DRAFT_07 = "http://json-schema.org/draft-07/schema#";

Deno.test("each draft is honoured, named or not", async () => {
  for (
    const [$schema, schema, good, bad] of [
      [DRAFT_07, { items: [{ type: "string" }], additionalItems: false }, ["a"], ["a", 1]],
      [DRAFT_07, { dependencies: { a: ["b"] } }, { a: 1, b: 1 }, { a: 1 }],
      [DRAFT_07, { $ref: "#n", definitions: { n: { $id: "#n", const: 1 } } }, 1, 2],
      ["https://json-schema.org/draft/2019-09/schema", { dependentRequired: { a: ["b"] } }, { a: 1, b: 1 }, { a: 1 }],
      ["https://json-schema.org/draft/2020-12/schema", { prefixItems: [{ type: "string" }], items: false }, ["a"], [1]],
      ["https://json-schema.org/draft/2020-12/schema", { $ref: "#n", $defs: { n: { $anchor: "n", const: 1 } } }, 1, 2],
    ]
  ) {
    for (const written of [schema, { $schema, ...schema }]) {
      assert.deepEqual(await errors(written, good), []);
      assert.equal((await errors(written, bad)).length, 1);
    }
  }
});

Deno.test("every error is listed, with its place and what was found", async () => {
  const schema = {
    required: ["id", "toString"],
    additionalProperties: false,
    properties: { id: true, to: { format: "email" }, tags: { items: { enum: ["a"] } } },
  };
  assert.deepEqual(await errors(schema, { id: 1, to: "nobody", tags: ["a", "b"], more: 1 }), [
    "must have required property 'toString'",
    'must NOT have additional properties ("more")',
    'to: must match format "email", found "nobody"',
    'tags[1]: must be equal to one of the allowed values (["a"]), found "b"',
  ]);
});

Deno.test("schemas as generators write them are accepted", async () => {
  const pet = { title: "Pet", type: "object", "x-order": 1, example: {}, properties: { age: { multipleOf: 0.01 } } };
  const schema = { $defs: { Pet: pet }, oneOf: [{ $ref: "#/$defs/Pet" }], discriminator: { propertyName: "kind" } };
  assert.deepEqual(await errors(schema, { age: 0.07 }), []);
  assert.equal((await errors(schema, { age: 0.075 })).length, 2);
  assert.deepEqual(await errors({ multipleOf: 1e10 }, 1), ["must be a multiple of 10000000000, found 1"]);
  assert.deepEqual(await errors({ pattern: "(?i)\\Aé" }, "E\u0301"), []);
  assert.deepEqual(await errors({ type: "integer" }, parseJson("12345678901234567890", "")), []);
});

Deno.test("a schema that would check less than it seems to is refused", async () => {
  for (
    const [schema, message] of [
      [{ requried: ["a"] }, /"requried"\. Did you mean "required"/],
      [{ $defs: { unused: { maxlength: 1 } } }, /\$defs\.unused\.maxlength.*"maxLength"/],
      [{ properties: { a: "string" } }, /properties\.a: must be a schema/],
      [{ properties: { a: { required: true } } }, /required: must be a list/],
      [{ type: "str" }, /type: must be one or a list of/],
      [{ $async: true }, /"\$async"/],
      [{ format: "e-mail" }, /unknown format "e-mail"/],
      [{ pattern: "(" }, /pattern: .*not a valid regex/],
      [{ then: { type: "string" } }, /"then" without "if"/],
      [{ $ref: "other.json" }, /can't resolve reference other\.json/],
      [{ $schema: DRAFT_07, prefixItems: [false] }, /prefixItems/],
      [{ $schema: "http://json-schema.org/draft-04/schema#" }, /draft-04.*not supported/],
      [parseJson('{"const": 12345678901234567890}', ""), /2\^53/],
      [JSON.parse('{"properties": {"__proto__": false}}'), /__proto__/],
      [{ $ref: "#" }, /runaway|cannot be used/],
    ]
  ) await assertInputError(() => errors(schema, 1), message);
});

Deno.test("a schema compiles once, and two may share an $id", async () => {
  assert.equal(await compileSchema({ type: "null" }), await compileSchema({ type: "null" }));
  assert.deepEqual(await errors({ $id: "urn:example:a", type: "string" }, "a"), []);
  assert.deepEqual(await errors({ $id: "urn:example:a", type: "number" }, 1), []);
});

Deno.test("a value with no type is the object or array that its keywords are about, at any depth", async () => {
  const order = { required: ["id"] };
  const NULL = { type: "null" };
  const $defs = { order, maybe: { anyOf: [order, NULL] } };
  const places = [
    [(inner) => inner, (value) => value],
    [(inner) => ({ properties: { a: inner } }), (a) => ({ a })],
    [(inner) => ({ type: "array", items: inner }), (item) => [item]],
    [(inner) => ({ prefixItems: [{ additionalProperties: inner }] }), (a) => [{ a }]],
    [(inner) => ({ allOf: [{ anyOf: [NULL, { patternProperties: { "^a": inner } }] }] }), (a) => ({ a })],
  ];
  const values = [{ id: 1 }, {}, null, "none", []];
  for (
    const [inner, accepted] of [
      [order, [{ id: 1 }]],
      [{ properties: { id: { type: "number" } } }, [{ id: 1 }, {}]],
      [{ $ref: "#/$defs/order" }, [{ id: 1 }]],
      [{ items: order }, [[]]],
      [{ anyOf: [order, NULL] }, [{ id: 1 }, null]],
      [{ oneOf: [{ $ref: "#/$defs/order" }, NULL] }, [{ id: 1 }, null]],
      [{ $ref: "#/$defs/maybe" }, [{ id: 1 }, null]],
      [{ ...order, anyOf: [{ type: "object" }, { const: "none" }] }, [{ id: 1 }, "none"]],
      [{ ...order, nullable: true }, [{ id: 1 }, null]],
      [{ $ref: "#/$defs/order", type: ["object", "null"] }, [{ id: 1 }, null]],
      [{ type: "object", not: { required: ["id"] } }, [{}]],
    ]
  ) {
    for (const [schemaAround, valueAround] of places) {
      const schema = { $defs, ...schemaAround(inner) };
      const test = await compileSchema(schema);
      assert.deepEqual(values.filter((one) => test(valueAround(one)).length === 0), accepted, JSON.stringify(schema));
    }
  }
});

Deno.test("a type that is given elsewhere for the same value holds, and a server's schema implies none", async () => {
  const nested = { properties: { a: { required: ["id"] } } };
  const schema = { properties: { a: { type: ["object", "null"] } }, if: { required: ["a"] }, then: nested };
  assert.deepEqual(await errors(schema, { a: null }), []);
  assert.deepEqual(await errors(nested, { a: null }), ["a: must be object, found null"]);
  assert.deepEqual((await compileSchema(nested, { isLiteral: true }))({ a: null }), []);
});

Deno.test("a server's schema may write null for no fields", async () => {
  const test = await compileSchema({ type: "object", required: null, properties: null }, { isLiteral: true });
  assert.deepEqual([test({}).length, test([]).length], [0, 1]);
});

Deno.test("a runaway pattern in a schema is stopped", async () => {
  const test = await compileSchema({ properties: { a: { pattern: "^(a+)+$" } } });
  await assertInputError(() => mapGuarded([{ a: `${"a".repeat(60)}!` }], test), /takes too long/);
});
