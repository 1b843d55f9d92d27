import assert from "node:assert/strict";
import { comparable } from "../../../core/matching/text.ts";

Deno.test("every letter that has a case compares as the small form of its capital", () => {
  for (let code = 0; code < 0x20000; code++) {
    const letter = String.fromCodePoint(code);
    if (!/\p{Changes_When_Casemapped}/u.test(letter)) continue;
    const expected = letter.normalize().toLowerCase().toUpperCase().toLowerCase();
    assert.equal(comparable(`é${letter}`, false), comparable(`é${expected}`, true), letter);
  }
});
