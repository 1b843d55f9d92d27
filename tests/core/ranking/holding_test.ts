import assert from "node:assert/strict";
import { BINS, Grouper, HoldingCollector } from "../../../core/ranking/scan/holding.ts";
import { IdList } from "../../../core/ranking/scan/ids.ts";
import { Random } from "../../../core/stats/random.ts";

function hold(records) {
  const collector = new HoldingCollector();
  const query = new IdList();
  for (const [id, doc, value, mark] of records) {
    query.count = 0;
    query.pushText(id);
    collector.select(query.view, 0, query.bounds[1]).add(doc, value, mark);
  }
  collector.finish();
  return structuredClone(collector.held);
}

function delivered(parts) {
  const found = new Map();
  const grouper = new Grouper(parts, (queries, query, { docs, values, marks }) => {
    const id = queries.text(query);
    assert.ok(!found.has(id), id);
    found.set(id, Array.from({ length: docs.count }, (_, row) => [id, docs.text(row), values[row], marks[row]]));
  });
  for (let bin = 0; bin < BINS; bin++) grouper.deliver(bin);
  return found;
}

const VALUES = [0, 12.345678, -3.5, 2147.483647, 2147.483648, Math.fround(0.1), 0.1 + 0.2, 1e-320, 1e300, -Infinity];
const MARKS = [0, 1, 2047, 2048, -1, 1.5, 2 ** 32 + 1];
const LENGTHS = [1, 3, 4, 5, 255, 256, 1000];

Deno.test("held rows come back exactly, by query and in the file's order, from any number of parts", () => {
  const words = new Uint32Array(20_000);
  new Random(1).fill(words);
  const records = Array.from(words, (word, at) => [
    `q${word % 701}`,
    at % 5000 === 0 ? "é".repeat(70_000) : String(word).padEnd(1000, "x").slice(0, LENGTHS[(word >>> 8) % 7]),
    VALUES[(word >>> 12) % VALUES.length],
    MARKS[(word >>> 20) % MARKS.length],
  ]);
  const parts = [records.slice(0, 10), records.slice(10, 9000), [], records.slice(9000)];
  assert.deepEqual(delivered(parts.map(hold)), Map.groupBy(records, ([id]) => id));
});

Deno.test("more queries than a short label can number stay apart", () => {
  const records = Array.from({ length: 2100 * BINS }, (_, at) => [`q${at}`, `d${at}`, at, 1]);
  const found = delivered([hold(records)]);
  assert.ok(records.every(([id, doc]) => found.get(id).length === 1 && found.get(id)[0][1] === doc));
});
