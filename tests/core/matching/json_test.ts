import * as fc from "fast-check";
import assert from "node:assert/strict";
import { isDeepStrictEqual } from "node:util";
import { parseJson } from "../../../core/input/json.ts";
import { isLike, mismatches, mismatchText } from "../../../core/matching/json.ts";
import { containsText } from "../../../core/matching/text.ts";
import { SEEDED } from "../../support/assert.ts";

function why(expected, actual, likeness) {
  const [mismatch] = mismatches(parseJson(expected, "e"), parseJson(actual, "a"), likeness);
  return mismatch && mismatchText(mismatch);
}

const { small } = fc.letrec((tie) => ({
  small: fc.oneof(
    { maxDepth: 2 },
    fc.constantFrom(0, 1, "1", "", true, null),
    fc.array(tie("small"), { maxLength: 2 }),
    fc.dictionary(fc.constantFrom("a", "0", "__proto__"), tie("small"), { maxKeys: 2 }),
  ).map((value) => JSON.parse(JSON.stringify(value))),
}));

Deno.test("equality agrees with Node's, and is a subset both ways", async () => {
  await fc.assert(
    fc.property(small, small, (a, b) => {
      assert.equal(isLike(a, b), isDeepStrictEqual(a, b));
      assert.equal(isLike(a, b), isLike(a, b, "subset") && isLike(b, a, "subset"));
      assert.ok(isLike(a, structuredClone(a)));
    }),
    { ...SEEDED, numRuns: 2000 },
  );
});

Deno.test("a mismatch names the path, and the types when they differ", () => {
  assert.equal(why("1", "1.0"), undefined);
  assert.equal(why('{"a":[{"b":1}]}', '{"a":[{"b":"1"}]}'), 'a[0].b: expected the number 1, found the string "1"');
  assert.equal(why('{"a":null}', "{}"), "a: missing, expected null");
  assert.equal(why("{}", '{"a":2}'), "a: not expected, found 2");
  assert.equal(why('{"constructor":{}}', "{}", "subset"), "constructor: missing, expected {}");
  assert.match(why(`"${"x".repeat(300)}a"`, `"${"x".repeat(300)}b"`), /xa", found "…x+b"$/);
});

Deno.test("a subset allows more keys at any depth, but no more items", () => {
  assert.equal(why('{"a":[{"b":1}]}', '{"a":[{"b":1,"c":2}],"d":3}', "subset"), undefined);
  assert.match(why("[1]", "[1,2]", "subset"), /expected 1 item, found 2/);
  assert.match(why("{}", "[]", "subset"), /the object {}, found the array \[\]/);
});

Deno.test("long integers compare by every digit", () => {
  assert.equal(why("12345678901234567890", "12345678901234567890"), undefined);
  assert.equal(why("1000000000000000000000", "1e21"), undefined);
  assert.match(why("12345678901234567890", "12345678901234567891"), /890, found \d+891/);
  assert.ok(why("12345678901234567890", '{"rawJSON":"12345678901234567890"}'));
  assert.ok(why("12345678901234567890", "null"));
});

Deno.test("text compares in NFC, and folds case beyond ASCII", () => {
  assert.ok(isLike({ "caf\u00e9": "\u00e9" }, { "cafe\u0301": "e\u0301" }));
  assert.ok(containsText("un CAFE\u0301", "caf\u00e9"));
  assert.ok(!containsText("cafe\u0301", "cafe"));
  assert.ok(containsText("HAUPTSTRASSE", "straße"));
  assert.ok(containsText("ΟΔΟΣΗΜΑΝΣΗ", "ΟΔΟΣ"));
  assert.ok(containsText("in 30\u202fdays", "30 days", true));
  assert.equal(why('"a b"', '"a\u00a0b"'), 'expected "a b", found "a\\u00a0b"');
  assert.ok(containsText(`a${"\u0301\u0323".repeat(100_000)} cafe\u0301`, "caf\u00e9"));
  assert.ok(!containsText("Refund", "refund", true));
});
