import assert from "node:assert/strict";
import { stringify } from "csv-stringify/sync";
import * as fc from "fast-check";
import { csvOf, headerOf } from "../../../core/results/retrieval/sheet.ts";
import { SEEDED } from "../../support/assert.ts";

Deno.test("a sheet is what a CSV library writes, with every likely delimiter quoted and no formula", () => {
  const text = fc.string({ unit: fc.constantFrom(..."a é\"',;\t\r\n=+-@"), maxLength: 6 });
  const row = fc.array(fc.oneof(text, fc.constantFrom(0, 2, 0.5, undefined)), { minLength: 2 });
  const inert = (cell) => /^['\s]*[=+\-@]/.test(cell) ? `'${cell}` : cell;
  fc.assert(
    fc.property(fc.array(row, { maxLength: 250, size: "max" }), (rows) => {
      assert.equal([...csvOf(rows)].join(""), stringify(rows, { quoted_match: /[;\t\r]/, cast: { string: inert } }));
    }),
    SEEDED,
  );
  assert.equal(headerOf(["id", "a, b"]), stringify([["id", "a, b"]], { bom: true }));
});
