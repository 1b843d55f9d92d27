import assert from "node:assert/strict";
import { assertInputError } from "../../support/assert.ts";
import { RUN_WRITERS, score } from "./support.ts";

// Some 9 MB, so that records and multi-byte characters straddle several fillings of the buffer.
const QUERIES = 300;
const DEPTH = 150;
const doc = (query, rank) => `文書-${"é".repeat((query * 31 + rank) % 90)}${"x".repeat(rank % 97)}-${rank}`;
const wanted = (query) => query % DEPTH + 1;
const rows = Array.from({ length: QUERIES * DEPTH }, (_, index) => {
  const query = Math.floor(index / DEPTH);
  const rank = index % DEPTH + 1;
  return { query: `q${query}`, doc: doc(query, rank), score: 1 / rank };
});
const qrels = Object.fromEntries(
  Array.from({ length: QUERIES }, (_, query) => [`q${query}`, [doc(query, wanted(query))]]),
);

for (const [format, write] of Object.entries(RUN_WRITERS)) {
  Deno.test(`no ${format} record is lost or torn between read buffers`, async () => {
    const { perQuery } = await score(qrels, write(rows), { metrics: ["mrr"] });
    assert.equal(perQuery.length, QUERIES);
    for (const { queryId, metrics } of perQuery) assert.equal(metrics.mrr, 1 / wanted(Number(queryId.slice(1))));
  });
}

Deno.test("line numbers stay right across read buffers", () =>
  assertInputError(
    () => score(qrels, `${RUN_WRITERS.csv(rows)}q0,x,oops\r\n`),
    new RegExp(`^run:${rows.length + 2}: `),
  ));
