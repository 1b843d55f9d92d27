import assert from "node:assert/strict";
import * as fc from "fast-check";
import { offerOf } from "../../../core/llm/tools.ts";
import { SEEDED } from "../../support/assert.ts";

Deno.test("every name becomes an acceptable one that leads back to it, and acceptable ones stay", () => {
  const name = fc.array(fc.constantFrom("a", ".", "_", "/", "_2", "é", "😀", "x".repeat(62)), { maxLength: 4 });
  fc.assert(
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
