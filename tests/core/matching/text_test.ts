import assert from "node:assert/strict";
import { comparable, containsText } from "../../../core/matching/text.ts";

Deno.test("every letter that has a case compares as the small form of its capital", () => {
  for (let code = 0; code < 0x20000; code++) {
    const letter = String.fromCodePoint(code);
    if (!/\p{Changes_When_Casemapped}/u.test(letter)) continue;
    const expected = letter.normalize().toLowerCase().toUpperCase().toLowerCase();
    assert.equal(comparable(`é${letter}`, false), comparable(`é${expected}`, true), letter);
  }
});

Deno.test("a wrapped line does not hide Japanese text, and other spaces still count", () => {
  assert.ok(containsText("配送には三日\nかかります。", "三日かかります"));
  for (const part of [" ", "。 "]) assert.ok(containsText("太郎です。 返金", part));
  assert.ok(!containsText("café au lait", "caféau"));
});
