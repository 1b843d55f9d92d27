import assert from "node:assert/strict";
import { expandMetrics } from "../../../core/ranking/measure.ts";
import { IdList } from "../../../core/ranking/scan/ids.ts";
import { assertClose, assertInputError } from "../../support/assert.ts";
import { score } from "./support.ts";

const mrr = async (qrels, run, options) => (await score(qrels, run, { metrics: ["mrr"], ...options })).metrics.mrr;

Deno.test("the worked example", async () => {
  const { metrics } = await score({ q: { a: 2, b: 1, c: 0 } }, { q: ["d", "a", "e", "b", "c"] });
  assertClose(metrics["ndcg@5"], 0.64332, 1e-5);
  assert.deepEqual([metrics["recall@3"], metrics["precision@5"], metrics.mrr], [0.5, 0.4, 0.5]);
});

Deno.test("empty queries are skipped or count as zero, and a missing one scores zero", async () => {
  const qrels = { found: { a: 1 }, empty: { a: 0 }, bare: {}, missing: { a: 1 }, nothing: { a: 1 } };
  const run = { found: ["a"], empty: ["a"], nothing: [], unjudged: ["a"] };
  const { queries, skippedQueries, missingFromRun, metrics } = await score(qrels, run);
  assert.deepEqual([queries, skippedQueries, missingFromRun, metrics.mrr], [3, ["bare", "empty"], ["missing"], 1 / 3]);
  assert.equal(await mrr(qrels, run, { emptyQueries: "zero" }), 1 / 5);
});

Deno.test("a repeated document keeps its best position and the rest move up", async () => {
  assert.equal(await mrr({ q: ["a"] }, { q: ["x", "x", "x", "a", "y", "a"] }), 1 / 2);
  assert.equal(await mrr({ q: ["a"] }, "q a 9\nq x 2\nq y 3\nq a 1\n"), 1);
});

Deno.test("ids are exact text", async () => {
  assert.equal(await mrr({ q: ["0001"] }, '{"q": [1, "0001"]}'), 1 / 2);
  assert.equal(await mrr({ q: ["9007199254740993"] }, '{"q": [9007199254740992, 9007199254740993]}'), 1 / 2);
  assert.equal(await mrr('{"__proto__": {"__proto__": 1}}', '{"__proto__": ["constructor", "__proto__"]}'), 1 / 2);
});

Deno.test("ids with the same hash are different documents", async () => {
  const ids = new IdList();
  const seen = new Map();
  let pair;
  for (let number = 0; !pair; number++) {
    const id = `doc-${(Math.imul(number, 0x85ebca6b) >>> 0).toString(36)}`;
    ids.push(new DataView(new TextEncoder().encode(id.padEnd(20)).buffer), 0, id.length);
    if (seen.has(ids.hashes[number])) pair = [seen.get(ids.hashes[number]), id];
    seen.set(ids.hashes[number], id);
  }
  assert.equal(await mrr({ q: [pair[1]] }, { q: pair }), 1 / 2);
});

Deno.test("repeated judgments merge when equal and are refused when they conflict", async () => {
  assert.equal((await score("q 0 a 1\nr 0 b 1\nq 0 a 1\n", { q: ["a"] })).perQuery[0].metrics["recall@1"], 1);
  await assertInputError(() => score("q 0 a 1\nr 0 b 1\nq 0 a 2\n", { q: ["a"] }), /qrels:3: conflicting.*line 1/);
  await assertInputError(() => score('{"q": {"a": 1,\n"a": 0}}', { q: ["a"] }), /qrels:2: conflicting/);
});

Deno.test("scores that order nothing, or are distances, name --order-by rank", async () => {
  const flat = "q Q0 z 2 1 t\nq Q0 a 1 1 t\nr Q0 a 1 5 t\n";
  const distances = "q Q0 z 2 0.9 t\nq Q0 a 1 0.1 t\nq Q0 y 3 0.9 t\n";
  for (const run of [flat, distances, { q: { a: 1, z: 1 } }]) {
    await assertInputError(() => mrr({ q: ["a"] }, run), /--order-by rank/);
    assert.equal(await mrr({ q: ["a"] }, run, { orderBy: "rank" }), 1);
  }
  // One query whose scores do fall is enough, and ties go to the greater id.
  assert.equal(await mrr({ q: ["a"] }, `${flat}r Q0 b 2 4 t\n`), 1 / 2);
  assert.equal(await mrr({ q: ["a"] }, "q Q0 a 1 1 t\n"), 1);
});

Deno.test("data that could only give an empty score is refused", async () => {
  await assertInputError(() => score({ q: { a: 0, b: -1 } }, { q: ["a"] }), /qrels: no relevant document/);
  await assertInputError(() => score({ q: { a: 1 } }, { q: ["a"] }, { level: 2 }), /grade of 2 or more/);
  await assertInputError(() => score({ q: ["a"] }, { r: ["a"] }), /run: the run shares no query with qrels/);
  await assertInputError(() => score({ q: ["a"] }, {}), /shares no query/);
  await assertInputError(() => score({ q: ["a"] }, "\n"), /run: the file is empty/);
});

Deno.test("a query's digest follows its judgments and not their order or format", async () => {
  const digest = async (qrels) => (await score(qrels, { q: ["a"] })).perQuery[0].digest;
  // Stored results hold digests, so this value may never change.
  assert.equal(await digest({ q: { a: 2, b: 0 } }), "1967fb6ce5b0d251");
  assert.equal(await digest("q 0 b 0\nq 0 a 2.0\n"), "1967fb6ce5b0d251");
  assert.notEqual(await digest({ q: { a: 0, b: 2 } }), "1967fb6ce5b0d251");
});

Deno.test("metric names ignore case, expand over cutoffs and explain mistakes", async () => {
  assert.deepEqual(expandMetrics(["NDCG", "map", "ndcg@05", "mrr@7"], [5, 10]), ["ndcg@5", "ndcg@10", "map", "mrr@7"]);
  await assertInputError(() => expandMetrics(["ndgc@5"]), /Did you mean "ndcg@5"/);
  await assertInputError(() => expandMetrics(["bpref@5"]), /takes no cutoff/);
  for (const k of ["0", "-1", "1.5", "", "1000001"]) {
    await assertInputError(() => expandMetrics([`recall@${k}`]), /from 1 to/);
  }
});
