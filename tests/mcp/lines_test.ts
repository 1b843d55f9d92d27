import * as fc from "fast-check";
import assert from "node:assert/strict";
import { readLines } from "../../mcp/lines.ts";
import { SEEDED } from "../support/assert.ts";

Deno.test("lines come out the same however the stream is split", async () => {
  const line = fc.tuple(fc.stringMatching(/^[a-z]{1,5}$/), fc.integer({ min: 1, max: 400 }));
  await fc.assert(
    fc.asyncProperty(fc.array(line), fc.integer({ min: 1, max: 2000 }), async (parts, size) => {
      const lines = parts.map(([word, times]) => `<${word.repeat(times)}>`);
      const bytes = new TextEncoder().encode(lines.join("\n"));
      const chunks = Array.from(
        { length: Math.ceil(bytes.length / size) },
        (_, at) => bytes.slice(at * size, (at + 1) * size),
      );
      assert.deepEqual(await Array.fromAsync(readLines(chunks), String), lines);
    }),
    SEEDED,
  );
});
