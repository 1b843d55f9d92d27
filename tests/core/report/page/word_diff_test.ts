import assert from "node:assert/strict";
import * as fc from "fast-check";
import { wordDiff } from "../../../../core/report/page/cases/word_diff.ts";
import { SEEDED } from "../../../support/assert.ts";

const changed = (before, after) =>
  wordDiff(before, after).map((pieces) => pieces.filter((piece) => piece.changed).map(({ text }) => text).join(""));

Deno.test("each side's pieces spell its text exactly", async () => {
  const text = fc.string({ unit: fc.constantFrom("a", "b", " ", "\n", "返金", "कि", "😀") });
  await fc.assert(
    fc.property(text, text, (before, after) => {
      assert.deepEqual(wordDiff(before, after).map((pieces) => pieces.map(({ text }) => text).join("")), [
        before,
        after,
      ]);
    }),
    SEEDED,
  );
});

Deno.test("whole words are marked, with or without spaces between them", () => {
  assert.deepEqual(changed("in thirty days flat", "in two weeks flat"), ["thirty days", "two weeks"]);
  assert.deepEqual(changed("全額返金できます", "一部返金できます"), ["全額", "一部"]);
  assert.deepEqual(changed("राशि मिलती है", "राशि मिलता है"), ["मिलती", "मिलता"]);
});

Deno.test("texts that are too long or too unlike get no marks", () => {
  assert.equal(wordDiff("a".repeat(50_000), "b"), undefined);
  assert.equal(wordDiff("a ".repeat(600), "b,".repeat(600)), undefined);
});
