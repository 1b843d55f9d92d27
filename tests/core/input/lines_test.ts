import * as fc from "fast-check";
import assert from "node:assert/strict";
import { readLines } from "../../../core/input/lines.ts";
import { pathSource } from "../../../core/input/source.ts";
import { assertInputError, SEEDED } from "../../support/assert.ts";
import { folder } from "../../support/cli.ts";

async function linesIn(bytes) {
  using files = folder({});
  const path = `${files.path}/lines.jsonl`;
  Deno.writeFileSync(path, bytes);
  return await Array.fromAsync(readLines(pathSource(path)));
}

Deno.test("lines read back whole, wherever a chunk ends", () => {
  const text = fc.tuple(fc.constantFrom("", "a", "é", "字\r", "😀 "), fc.oneof(fc.nat(3), fc.nat(200_000)))
    .map(([unit, times]) => unit.repeat(times));
  return fc.assert(
    fc.asyncProperty(fc.array(text, { minLength: 1, maxLength: 5 }), async (texts) => {
      const expected = texts.map((text, at) => ({ text, line: at + 1, isUnterminated: at === texts.length - 1 }));
      assert.deepEqual(await linesIn(new TextEncoder().encode(texts.join("\n"))), expected);
    }),
    { ...SEEDED, numRuns: 30 },
  );
});

Deno.test("only the last line may be torn inside a character", async () => {
  const torn = new TextEncoder().encode("a\nb字").slice(0, -1);
  assert.equal((await linesIn(torn))[1].text, "b\uFFFD");
  await assertInputError(() => linesIn(Uint8Array.of(...torn, 0x0a)), /:2: not valid UTF-8/);
});
