import assert from "node:assert/strict";
import * as fc from "fast-check";
import { containsText } from "../../../core/matching/text.ts";
import { expandMetrics } from "../../../core/ranking/measure.ts";
import { snippetOf, snippetSearch } from "../../../core/ranking/records/snippets.ts";
import { assertInputError, SEEDED } from "../../support/assert.ts";
import { score, textSource } from "./support.ts";

const IDS = ["q0", "q1", "q2", "q3", "q4"];
const byQuery = (make) => Object.fromEntries(IDS.map((id, at) => [id, make(at)]));

async function assertMetrics(labels, run, options, expected) {
  const { metrics } = await score(labels, run, { ...options, metrics: Object.keys(expected) });
  for (const [name, value] of Object.entries(expected)) {
    assert.ok(Math.abs(metrics[name] - value) < 1e-12, `${name} is ${metrics[name]}`);
  }
}

Deno.test("f1, rbp, ndcg_exp and judgedOnly give the values of ranx 0.3.21 and ir_measures 0.4.3", async () => {
  const labels = { q: { a: 2, b: 1, c: 0, f: 3 } };
  const run = { q: [..."daebc"] };
  await assertMetrics(labels, run, {}, { "f1@3": 1 / 3, "f1@5": 0.5, "ndcg_exp@5": 0.24736696994850418, rbp: 0.2624 });
  await assertMetrics(labels, run, { judgedOnly: true }, {
    "precision@3": 2 / 3,
    "ndcg@5": 0.5525004989384911,
    map: 2 / 3,
  });
});

Deno.test("other tools' names for metrics", () => {
  assert.deepEqual(
    expandMetrics(["P@5", "P_10", "ndcg_cut_10", "ndcg_cut.5", "RR", "AP@3", "Rprec", "success_1", "R@100"]),
    ["precision@5", "precision@10", "ndcg@10", "ndcg@5", "mrr", "map@3", "r_precision", "hit_rate@1", "recall@100"],
  );
});

Deno.test("a document's second chunk holds its place and gains nothing", async () => {
  const labels = { q: ["a", "b"] };
  const chunks = ["a#1", "a#2", "a#7", "b#0"];
  for (
    const [run, options] of [
      [{ q: chunks }, { docIdPattern: "^(.*)#" }],
      [{ q: chunks.map((id) => ({ meta: { file: id[0] } })) }, { docId: "meta.file" }],
    ]
  ) {
    await assertMetrics(labels, run, options, { "recall@3": 0.5, "precision@4": 0.5, "judged@4": 1 });
    await assertMetrics(labels, run, { ...options, judgedOnly: true }, { "recall@3": 0.5 });
    await assertMetrics(labels, run, { ...options, count: "documents" }, { "recall@2": 1 });
  }
});

Deno.test("recall counts snippets, and precision the hits that hold one", async () => {
  const labels = [{ id: "q", relevant_ids: ["c1"], snippets: ["within 30 days", "can't", "card"] }];
  const texts = { c1: "Plans.", c2: "We can’t, but WITHIN\n30  days.", c3: "Within 30 days." };
  const expected = { "recall@2": 2 / 3, "precision@3": 2 / 3, mrr: 0.5, "hit_rate@1": 0 };
  const withText = { q: Object.entries(texts).map(([id, text]) => ({ id, text })) };
  const ids = { q: Object.keys(texts) };
  const options = { labels: "snippets" };
  await assertMetrics(labels, withText, options, expected);
  await assertMetrics(labels, [{ id: "q", retrieved_contexts: Object.values(texts) }], options, expected);
  await assertMetrics(labels, ids, { ...options, corpus: textSource("corpus", texts) }, expected);
  await assertMetrics(labels, withText, {}, { mrr: 1 });
  const { metrics, perQuery: [{ top, missed }] } = await score(labels, withText, options);
  assert.equal(metrics["ndcg@10"], undefined);
  assert.deepEqual([top.map(({ grade }) => grade), missed], [[0, 1, 1], [{ id: "card", grade: 1, rank: null }]]);
  await assertInputError(() => score(labels, withText, { ...options, metrics: ["map"] }), /map cannot be scored/);
  await assertInputError(() => score(labels, ids, options), /no text.*--corpus/);
  const corpus = textSource("corpus", "c1\tPlans.\n");
  await assertInputError(() => score(labels, ids, { ...options, corpus }), /corpus: no text for "c2"/);
});

Deno.test("a hit holds a snippet exactly when the contains check would pass", () => {
  const unit = fc.constantFrom(..."aaAAb  \n\t'", "\u00a0", "\u200b", "’");
  const snippets = fc.string({ unit, maxLength: 5 }).map((text) => text.trim()).filter((text) => /[ab']/i.test(text));
  return fc.assert(
    fc.property(fc.string({ unit, maxLength: 20, size: "max" }), snippets, (text, snippet) => {
      assert.equal(snippetSearch(text)(snippetOf(snippet)), containsText(text, snippet));
    }),
    { ...SEEDED, numRuns: 3000 },
  );
});

Deno.test("a query's evidence has its text, its hits and both kinds of miss", async () => {
  const filler = Array.from({ length: 10 }, (_, at) => `n${at}`);
  const { facts, perQuery: [query] } = await score({ q: { a: 2, b: 1, c: 3, n0: 0 } }, { q: ["a", ...filler, "b"] }, {
    queries: textSource("queries", "id,text,tags\nq,Why?,x;y\n"),
    corpus: textSource("corpus", '{"_id": "a", "text": "First"}\n{"_id": "c", "text": "Third"}'),
  });
  assert.deepEqual([query.text, query.tags, query.top.length], ["Why?", ["x", "y"], 10]);
  assert.deepEqual(query.top.slice(0, 3), [{ id: "a", grade: 2, excerpt: "First" }, { id: "n0", grade: 0 }, {
    id: "n1",
    grade: null,
  }]);
  assert.deepEqual(query.missed, [{ id: "c", grade: 3, rank: null, excerpt: "Third" }, {
    id: "b",
    grade: 1,
    rank: 12,
  }]);
  assert.partialDeepStrictEqual(facts, { rankedTooLow: 1, neverRetrieved: 1, judgedShare: 0.2 });
});

Deno.test("past 10,000 queries the weakest and the explained one keep their evidence", async () => {
  const ids = Array.from({ length: 10_001 }, (_, at) => `q${at}`);
  const labels = Object.fromEntries(ids.map((id) => [id, ["a"]]));
  const { perQuery } = await score(labels, { ...labels, q9999: ["b"] }, { explain: "q9998" });
  const kept = perQuery.filter(({ top }) => top).map(({ queryId }) => queryId);
  assert.deepEqual([kept.length, ...kept.slice(-2)], [2001, "q9998", "q9999"]);
});

Deno.test("a query shows the same graded hits among few queries as past 10,000", async () => {
  const retrieved = [{ id: "a#1", text: "One" }, { id: "b", text: "Two" }, { id: "a#2", text: "Three" }, "c"];
  for (const others of [0, 10_000]) {
    const labels = Object.fromEntries(Array.from({ length: others }, (_, at) => [`r${at}`, { a: 1 }]));
    const options = { docIdPattern: "^(.*)#", explain: "q" };
    const { perQuery } = await score({ ...labels, q: { a: 2, b: 0, c: -1 } }, [{ id: "q", retrieved }], options);
    assert.deepEqual(perQuery[0].top, [
      { id: "a", grade: 2, chunk: "a#1", excerpt: "One" },
      { id: "b", grade: 0, excerpt: "Two" },
      { id: "a", grade: 2, chunk: "a#2", repeat: true, excerpt: "Three" },
      { id: "c", grade: null },
    ]);
  }
});

Deno.test("ids that cannot match are refused, with the likely cause", async () => {
  for (
    const [label, hit, cause] of [["a", "a#0", /chunks/], ["12.0", "12", /decimals/], ["a.md", "docs/a.md", /folders/]]
  ) {
    await assertInputError(() => score({ q: [label] }, { q: [hit] }), cause);
  }
  await assertInputError(() => score(byQuery(() => ["a"]), byQuery(() => ["z"])), /run has "z" and qrels has "a"/);
  await assertMetrics({ q: ["a#1"] }, { q: ["a#2"] }, {}, { mrr: 0 });
  await assertMetrics(byQuery((at) => [`d${at}`]), byQuery((at) => [`d${at + 1}`]), {}, { mrr: 0 });
});

Deno.test("ids match in either Unicode form", async () => {
  for (const [label, hit] of [["é", "e\u0301"], ["e\u0301", "é"]]) {
    await assertMetrics({ [label]: [label] }, { [hit]: [hit] }, {}, { mrr: 1 });
    await assertMetrics({ [label]: [label] }, { [hit]: [{ id: hit }] }, {}, { mrr: 1 });
  }
});

Deno.test("one query under two tags is refused, and two queries may each have one", async () => {
  const labels = { 1: ["a"], 2: ["a"] };
  for (
    const run of [
      "1 Q0 b 1 9 x\n1 Q0 a 1 30 y\n",
      "1 Q0 b 1 9 x\n2 Q0 a 1 9 x\n1 Q0 a 1 30 y\n",
      "qid,docno,score,system\n1,b,9,x\n1,a,30,y\n",
    ]
  ) await assertInputError(() => score(labels, run), /two tags, "x" and "y"/);
  await assertMetrics(labels, "1 Q0 a 1 9 x\n2 Q0 a 1 9 y\n", {}, { mrr: 1 });
});

Deno.test("a doubtful order must be chosen", async () => {
  const labels = byQuery(() => ["a"]);
  const reranked = IDS.map((id) => `${id} Q0 a 1 3 t\n${id} Q0 b 2 7 t\n${id} Q0 c 3 2 t\n`).join("");
  for (const [run, byScore] of [[reranked, 0.5], [byQuery(() => ({ a: 0.1, b: 0.2, c: 0.3 })), 1 / 3]]) {
    await assertInputError(() => score(labels, run), /--order-by/);
    await assertMetrics(labels, run, { orderBy: "rank" }, { mrr: 1 });
    await assertMetrics(labels, run, { orderBy: "score" }, { mrr: byScore });
  }
  await assertMetrics({ q: ["a"] }, "qid,doc_id,distance\nq,b,0.7\nq,a,0.2\n", {}, { mrr: 1 });
});

Deno.test("the result counts extra queries, repeats, and the ties that matter", async () => {
  const run = "qid,docno,score\nq,x,3\nq,a,2\nq,b,2\nq,x,1\nother,a,1\n";
  const factsFor = async (metric) => (await score({ q: ["a"] }, run, { metrics: [metric] })).facts;
  assert.partialDeepStrictEqual(await factsFor("recall@2"), { queriesOnlyInRun: 1, repeatedRows: 1, tiedQueries: 1 });
  assert.equal((await factsFor("recall@3")).tiedQueries, 0);
});

Deno.test("a runaway --doc-id-pattern is stopped, and named with the id", async () => {
  const run = { q: ["a", `${"a".repeat(60)}!`] };
  await assertInputError(() => score({ q: ["a"] }, run, { docIdPattern: "^(a+)+$" }), /on the id "a+!?.*runaway/);
});

Deno.test("a pattern names the documents of every query in a long run", async () => {
  const byQuery = (docs) => Object.fromEntries(Array.from({ length: 1500 }, (_, at) => [`q${at}`, docs]));
  const { metrics } = await score(byQuery(["b"]), byQuery(["a#1", "b#1", "b#2"]), { docIdPattern: "^(.*)#" });
  assert.equal(metrics.mrr, 0.5);
});

Deno.test("a shared corpus of another chunking is refused, and a run's own is trusted", async () => {
  const documents = Array.from({ length: 40 }, (_, at) => `doc${at}`);
  const chunksOf = (name, count) => Array.from({ length: count }, (_, at) => `${name}#${at}`);
  const corpus = documents.flatMap((name) => chunksOf(name, 6)).map((id) => ({ id, text: `Text of ${id}.` }));
  const labels = documents.map((id) => ({ id, snippets: [`${id}#0.`] }));
  const scored = (chunks, records, options) => {
    const run = documents.map((id) => ({ id, hits: chunksOf(id, chunks) }));
    return score(labels, run, { corpus: textSource("corpus", records), ...options });
  };
  const baselineRun = textSource("main", {});
  const baselineCorpus = textSource("corpus", corpus);
  assert.equal((await scored(5, [...corpus, corpus[0]], { baselineRun })).metrics.mrr, 1);
  await assertInputError(() => scored(3, corpus, { baselineRun }), /none of the 120 chunks .* last third/);
  assert.equal((await scored(3, corpus, { baselineRun, baselineCorpus })).metrics.mrr, 1);
  assert.equal((await scored(3, corpus)).metrics.mrr, 1);
  await assertInputError(() => scored(5, [...corpus, { id: "doc0#1", text: "Other." }]), /"doc0#1" has a second/);
});

Deno.test("a corpus of quoted cells between tabs gives its ids and texts", async () => {
  const corpus = textSource("corpus", '"a"\t"Say ""yes"" now"\n');
  const { metrics } = await score([{ id: "q", snippets: ['say "yes"'] }], { q: ["a"] }, { corpus });
  assert.equal(metrics.mrr, 1);
});

Deno.test("an amount in brackets is one snippet, and a tuple of texts is several", async () => {
  const run = { q: [{ id: "a", text: "1 of 500" }] };
  await assertMetrics('id,snippets\nq,"(1,500)"\n', run, {}, { "recall@1": 0 });
  await assertMetrics(`id,snippets\nq,"('1', '500')"\n`, run, {}, { "recall@1": 1 });
});
