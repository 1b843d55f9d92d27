import * as fc from "fast-check";
import assert from "node:assert/strict";
import { pathSource } from "../../../../core/input/source.ts";
import { scanRuns } from "../../../../core/results/runs/runs_reader.ts";
import { assertInputError, SEEDED } from "../../../support/assert.ts";
import { folder } from "../../../support/cli.ts";

const ROWS = Deno.readTextFileSync(new URL("../../../stored/runs_v1.jsonl", import.meta.url))
  .trim().split("\n").slice(0, 3).map((line) => JSON.stringify({ ...JSON.parse(line), note: "字".repeat(500) }));

async function rowCount(content) {
  using files = folder({ "runs.jsonl": content });
  return (await scanRuns([pathSource(files.file("runs.jsonl"))])).result()?.summaries.length ?? 0;
}

Deno.test("a runs file that was cut at any byte keeps its whole rows", () => {
  const bytes = new TextEncoder().encode(`${ROWS.join("\n")}\n`);
  return fc.assert(
    fc.asyncProperty(fc.noBias(fc.nat(bytes.length)), async (end) => {
      const text = new TextDecoder().decode(bytes.subarray(0, end));
      assert.equal(await rowCount(bytes.slice(0, end)), ROWS.filter((row) => text.includes(row)).length);
    }),
    { ...SEEDED, numRuns: 100 },
  );
});

Deno.test("rows in another layout are refused by name, and not taken for a torn line", async () => {
  assert.equal(await rowCount(ROWS.join("\r\n")), ROWS.length);
  await assertInputError(() => rowCount(ROWS.join("\r")), /each LF or CRLF line/);
  await assertInputError(() => rowCount(`[\n${ROWS.join(",\n")}\n]`), /one row on each/);
});
