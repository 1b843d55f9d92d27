import assert from "node:assert/strict";
import * as fc from "fast-check";
import { decimalBeside } from "../../../../core/base/text.ts";
import { formatAddress, parseAddress } from "../../../../core/report/page/address.ts";

Deno.test("any id and filter survive being written in a URL", async () => {
  const text = fc.oneof(fc.string(), fc.string({ unit: "grapheme" }));
  const property = fc.property(fc.array(text), text, text, (item, find, tag) => {
    const address = { view: "agent", item, filters: { find, tag } };
    assert.deepEqual(parseAddress(new URL(formatAddress(address), "file:///report.html").hash), address);
  });
  await fc.assert(property, { seed: 1 });
});

Deno.test("a gate's value reads on the side of the threshold that it is on", () => {
  assert.equal(decimalBeside(11 / 12, 0.9167), "0.91667");
  assert.equal(decimalBeside(0.12344, 0.12343), "0.12344");
  assert.equal(decimalBeside(0.7 + 0.1, 0.8), "0.800");
  assert.equal(decimalBeside(-0.050001, -0.05), "-0.050001");
});
