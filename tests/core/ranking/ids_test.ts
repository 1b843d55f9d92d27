import assert from "node:assert/strict";
import * as fc from "fast-check";
import { IdList } from "../../../core/ranking/scan/ids.ts";
import { SEEDED } from "../../support/assert.ts";

const COMMAS = 0x2c2c2c2c;
const CONTROLS = 0x20202020;

Deno.test("an id found by its stop has the text and hash of one that is given whole", async () => {
  const id = fc.string({ unit: fc.constantFrom(..."ab9-é文"), minLength: 1, maxLength: 13 });
  await fc.assert(
    fc.property(id, fc.constantFrom(",", "\n", "\t"), (text, stop) => {
      const ids = new IdList();
      ids.pushText(text);
      ids.pushText("x".repeat(100));
      ids.count = 1;
      const bytes = new TextEncoder().encode(`.${text}${stop}more text`);
      assert.equal(bytes[ids.draft(new DataView(bytes.buffer), 1, COMMAS, CONTROLS)], stop.charCodeAt(0));
      assert.equal(ids.text(1), text);
      assert.equal(ids.hashes[1], ids.hashes[0]);
    }),
    SEEDED,
  );
});

Deno.test("an id that does not fit is left to the caller", () => {
  const bytes = new TextEncoder().encode(`${"x".repeat(500)},more text`);
  assert.equal(new IdList().draft(new DataView(bytes.buffer), 0, COMMAS, CONTROLS), -1);
});

Deno.test("an id keeps its text, even a byte order mark, as its list grows or crosses to another thread", () => {
  const ids = new IdList();
  const texts = ["\ufeffa", "é文", "x".repeat(500), "b"];
  for (const [index, text] of texts.entries()) {
    ids.pushText(text);
    assert.equal(ids.text(index), text);
  }
  const revived = IdList.revive(structuredClone(ids));
  assert.deepEqual(texts.map((_, index) => revived.text(index)), texts);
});
