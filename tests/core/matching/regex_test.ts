import * as fc from "fast-check";
import assert from "node:assert/strict";
import { compileRegex } from "../../../core/matching/regex.ts";
import { assertInputError, SEEDED } from "../../support/assert.ts";

const r = String.raw;

Deno.test("Python's spellings mean what they do in Python", () => {
  for (
    const [pattern, yes, no] of [
      ["(?i)refund", "REFUND", "fund"],
      ["(?is)a.b", "A\nB", "AB"],
      ["(?m)^b$", "a\nb", "ab"],
      ["(?i:a)b", "Ab", "AB"],
      [r`(?m)\Ayes\Z`, "yes", "Ayes\nyes\nZ"],
      [r`end\z`, "the end", "endz"],
      [r`(?P<w>\w+) (?P=w)`, "so so", "so it"],
      ["^a{,2}$", "aa", "a{,2}"],
      ["a(?#note)b", "ab", "a#noteb"],
      ["^[]a]$", "]", "b"],
      ["^[^]a]$", "b", "]"],
      [r`a\ b\-c\#\"`, 'a b-c#"', "ab-c#"],
      [r`^[\w-.]+$`, "a-b.c", "a,b"],
      ['{"a": 1}', '{"a": 1}', '"a": 1'],
      [r`\U0001F600`, "😀", "U0001F600"],
      [r`^\p{L}.$`, "é😀", "p{L}x"],
      [r`\bété\b`, "un été chaud", "sociétés"],
      ["(?x) a \\d+  # digits [\n [ ]b", "a12 b", "a 12 b"],
      ["cafe\u0301", "caf\u00e9", "cafe"],
      ["caf\u00e9", "cafe\u0301", "cafe"],
    ]
  ) {
    assert.ok(compileRegex(pattern).test(yes), `${pattern} should match ${yes}`);
    assert.ok(!compileRegex(pattern).test(no), `${pattern} should not match ${no}`);
  }
});

Deno.test("spellings that cannot work are refused by name", async () => {
  for (
    const [pattern, message, flags] of [
      ["a++", /\+\+ is not supported/],
      ["(?>a)", /\(\?> is not supported/],
      ["(a)(?(1)b|c)", /\(\?\( is not supported/],
      ["a(?i)b", /\(\?i\) is not supported/],
      ["[[:alpha:]]", /\[:alpha:\] is not supported/],
      [r`\N{DASH}`, /\\N\{DASH\} is not supported/],
      [r`\h`, /\\h is not supported/],
      [r`[\A]`, /inside/],
      [r`(?u)\w`, /\(\?u\)/],
      ["/refund/i", /slashes/],
      ["\bword", /backspace/],
      ["[[[a", /unterminated character class/],
      ["[a\\]", /unterminated character class/],
      ["(?L)a", /flag "L"/],
      ["(a", /not a valid regex: unterminated group/],
      ["a", /flag "y"/, "y"],
    ]
  ) await assertInputError(() => compileRegex(pattern, flags), message);
});

Deno.test("the g flag leaves no state behind", () => {
  assert.deepEqual(["a", "a", "a"].map(compileRegex("a", "g").test), [true, true, true]);
});

Deno.test("patterns that match everything are known", () => {
  for (const pattern of [".*", "a|", "a?", "a{0,2}", "(refund)?", "^", "x*$", r`^\s*`, "(?s)^.*$", r`^[\s\S]*$`]) {
    assert.ok(compileRegex(pattern).matchesEverything(), pattern);
  }
  for (const pattern of ["^$", "^a*$", "^(?!.*sorry)", ".+", r`\b`, "^.*$", r`\A\d*\Z`]) {
    assert.ok(!compileRegex(pattern).matchesEverything(), pattern);
  }
});

Deno.test("a valid JavaScript pattern keeps its meaning, and any other is refused cleanly", async () => {
  const pieces = r`a b . ^ $ * + ? | ( ) (?: (?= (?! (?<! [ab] [^a] [a-c] \d \w \b \1 \. {2} {1,} -`.split(" ");
  const patterns = fc.array(fc.constantFrom(...pieces), { minLength: 1, maxLength: 6 }).map((all) => all.join(""));
  const texts = fc.string({ unit: fc.constantFrom(..."ab1.- \n"), maxLength: 5 });
  await fc.assert(
    fc.property(patterns, texts, (pattern, text) => {
      let native;
      try {
        native = new RegExp(pattern, "u");
      } catch {
        return assert.throws(() => compileRegex(pattern), { name: "InputError" });
      }
      const compiled = compileRegex(pattern);
      assert.equal(compiled.test(text), native.test(text));
      if (compiled.matchesEverything()) assert.ok(native.test(text));
    }),
    { ...SEEDED, numRuns: 3000 },
  );
});

Deno.test("\\b and \\w know every script, whichever texts a pattern has seen before", async () => {
  const word = compileRegex(r`^#\w$`, "i");
  const boundary = compileRegex(r`^#\b`);
  const code = fc.oneof(fc.integer({ min: 0x80, max: 0x3400 }), fc.integer({ min: 0xa000, max: 0x20100 }));
  await fc.assert(
    fc.property(code, (one) => {
      const text = `#${String.fromCodePoint(one)}`.normalize();
      assert.equal(word.findInAnyReading(text) !== null, /^#[\p{L}\p{M}\p{N}]$/u.test(text));
      assert.equal(boundary.test(text), /^#[\p{L}\p{M}\p{N}]/u.test(text));
    }),
    { ...SEEDED, numRuns: 500 },
  );
});
