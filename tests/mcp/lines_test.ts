import * as fc from "fast-check";
import assert from "node:assert/strict";
import { readLines } from "../../mcp/lines.ts";
import { SEEDED } from "../support/assert.ts";

Deno.test("lines come out the same however the stream is split, and a long one keeps its ends", async () => {
  const line = fc.tuple(fc.stringMatching(/^[a-z]{1,5}$/), fc.integer({ min: 1, max: 400 }));
  await fc.assert(
    fc.asyncProperty(fc.array(line), fc.integer({ min: 1, max: 2000 }), async (parts, size) => {
      const lines = parts.map(([word, times]) => `<${word.repeat(times)}>`);
      const bytes = new TextEncoder().encode(lines.join("\n"));
      const chunks = Array.from(
        { length: Math.ceil(bytes.length / size) },
        (_, at) => bytes.slice(at * size, (at + 1) * size),
      );
      const read = await Array.fromAsync(readLines(chunks, 1000), (one) => "head" in one ? one : String(one));
      const ends = (text) => ({ head: text.slice(0, 256), tail: text.slice(-256) });
      assert.deepEqual(read, lines.map((text) => text.length > 1000 ? ends(text) : text));
    }),
    SEEDED,
  );
});
