import assert from "node:assert/strict";
import * as fc from "fast-check";
import { offerOf } from "../../../harness/providers/tools.ts";
import { SEEDED } from "../../support/assert.ts";

Deno.test("every name becomes an acceptable one that leads back to it, and acceptable ones stay", async () => {
  const name = fc.array(fc.constantFrom("a", ".", "_", "/", "_2", "é", "😀", "x".repeat(62)), { maxLength: 4 });
  await fc.assert(
    fc.property(fc.uniqueArray(name.map((parts) => parts.join("")), { maxLength: 30 }), (names) => {
      const { tools, originals } = offerOf(names.map((name) => ({ name, parameters: {} })));
      assert.deepEqual(tools.map(({ name }) => originals.get(name)), names);
      tools.forEach(({ name }, index) => {
        assert.match(name, /^[A-Za-z0-9_-]{1,64}$/);
        if (/^[\w-]{1,64}$/.test(names[index])) assert.equal(name, names[index]);
      });
    }),
    SEEDED,
  );
});

Deno.test("objects get properties and arrays get items at any depth, but values are left alone", () => {
  const schema = (object, array) => ({
    type: "object",
    properties: {
      type: { type: "array", ...array },
      items: { anyOf: [{ type: ["object", "null"], ...object }], default: { type: "object" } },
      list: { type: "array", items: { type: "object", ...object } },
    },
    $defs: { node: { type: "object", ...object } },
  });
  const [{ parameters }] = offerOf([{ name: "t", parameters: schema() }]).tools;
  assert.deepEqual(parameters, schema({ properties: {} }, { items: {} }));
});

const offered = (parameters) => offerOf([{ name: "t", description: "Opens.", parameters }]).tools[0];
const TEXT = { type: "string" };

Deno.test("a choice at the root becomes one object, and is told in the description", () => {
  const branch = (kind, name) => ({ properties: { kind: { const: kind }, [name]: TEXT }, required: ["kind", name] });
  for (const keyword of ["oneOf", "anyOf"]) {
    const { parameters, description } = offered({ [keyword]: [branch("file", "path"), branch("web", "url")] });
    assert.deepEqual(parameters, {
      type: "object",
      properties: { kind: { anyOf: [{ const: "file" }, { const: "web" }] }, path: TEXT, url: TEXT },
      required: ["kind"],
    });
    assert.match(description, /^Opens\.\n\n.*\(kind = "file", path\) or \(kind = "web", url\)/);
  }
});

Deno.test("allOf at the root is merged, through references that may loop", () => {
  const $defs = { base: { properties: { a: TEXT }, required: ["a"], allOf: [{ $ref: "#/$defs/base" }] } };
  const { parameters } = offered({ $defs, allOf: [{ $ref: "#/$defs/base" }, { properties: { b: TEXT } }] });
  assert.deepEqual(parameters, { $defs, type: "object", properties: { a: TEXT, b: TEXT }, required: ["a"] });
});

Deno.test("a reference into a merged branch still leads there", () => {
  const anyOf = [{ properties: { a: TEXT } }, { properties: { b: { $ref: "#/anyOf/0/properties/a" } } }];
  const { parameters } = offered({ anyOf });
  const steps = parameters.properties.b.$ref.split("/").slice(1);
  assert.deepEqual(steps.reduce((node, step) => node[step], parameters), TEXT);
  assert.equal(parameters.anyOf, undefined);
});

Deno.test("boolean properties are not passed on", () => {
  assert.deepEqual(offered({ properties: { any: true, never: false } }).parameters, { properties: { any: {} } });
});
