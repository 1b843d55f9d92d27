import assert from "node:assert/strict";
import { stringify } from "csv-stringify/sync";
import * as fc from "fast-check";
import { assertInputError, SEEDED } from "../../support/assert.ts";
import { ALL_METRICS, RUN_WRITERS, score, textSource } from "./support.ts";

const LABELS = { q1: ["a.md", "b.md"], q2: ["c.md"] };
const RUN = { q1: ["c.md", "a.md"], q2: ["c.md", "b.md"] };
const jsonl = (records) => records.map((record) => JSON.stringify(record)).join("\n");
const each = (byQuery, make) => Object.entries(byQuery).map(([id, docs]) => make(id, docs));
const hits = (make) => Object.fromEntries(each(RUN, (id, docs) => [id, docs.map(make)]));
const scoresOf = ({ perQuery }) => perQuery.map(({ queryId, metrics, digest }) => ({ queryId, metrics, digest }));
const clean = scoresOf(await score(LABELS, RUN));

const LABEL_FORMS = {
  "JSONL": jsonl(each(LABELS, (id, docs) => ({ id, question: `About ${id}`, relevant_ids: docs }))),
  "a JSON list with no ids": each(LABELS, (id, docs) => ({ question: id, relevantDocs: docs })),
  "YAML": "- id: q1\n  relevant_ids: [a.md, b.md]\n- id: q2\n  relevant_ids:\n    - c.md\n",
  "YAML by query": "q1:\n  - a.md\n  - b.md\nq2: [c.md]\n",
  "records by query": { q1: { question: "Why?", relevant_ids: LABELS.q1 }, q2: { relevant_ids: { "c.md": 1 } } },
  "pandas lists": `query_id,doc_id\nq1,"['a.md', 'b.md']"\nq2,['c.md']\n`,
  "NumPy lists": `id,relevant_ids\nq1,['a.md' 'b.md']\nq2,['c.md']\n`,
  "Python sets": `id,relevant_ids\nq1,"{'a.md', 'b.md'}"\nq2,{'c.md'}\n`,
  "Python tuples": `id,relevant_ids\nq1,"('a.md', 'b.md')"\nq2,"('c.md',)"\n`,
  "DuckDB lists": `id,relevant_ids\nq1,"[a.md, b.md]"\nq2,[c.md]\n`,
  "lines in a cell, and N/A for none": 'id,relevant_ids\nq1,"a.md\nb.md"\nq2,c.md\nq3,N/A\n',
  "a Markdown table": "| id | relevant_ids |\n|---|:---:|\n| q1 | a.md; b.md |\n| q2 | c.md |\n",
  "a header with a line break": 'id,"Relevant\nDocs"\nq1,a.md;b.md\nq2,c.md\n',
  "a header with a comma in a name":
    'qid,doc_id,"Why,\nin short",grade,sure\nq1,a.md,x,1,0\nq1,b.md,x,1,0\nq2,c.md,x,1,0\n',
  "a sheet with a title": "Labels\r\nId;Question;Relevant Docs\r\nq1;Why?;a.md | b.md\r\n;;\r\nq2;When?;c.md\r\n",
  "a long sheet with no grade": "query_id,question,category,doc_id\nq1,Why?,x,a.md\nq1,Why?,x,b.md\nq2,When?,y,c.md\n",
  "ratings with a blank": "query,docid,rating\nq1,a.md,1\nq1,b.md,Yes\nq1,c.md,\nq2,c.md,1\n",
  "two columns": "q1\ta.md\nq1\tb.md\nq2\tc.md\n",
  "a LlamaIndex question set": {
    queries: { q1: "Why?", q2: "When?" },
    corpus: {},
    relevant_docs: LABELS,
    mode: "text",
  },
};

const RUN_FORMS = {
  "NumPy lists of objects": [`id,hits\nq1,"[{'id': 'c.md'}\n {'id': 'a.md'}]"\nq2,[{'id': 'c.md'} {'id': 'b.md'}]\n`],
  "pairs": [hits((id, at) => [id, at])],
  "Haystack documents": [hits((id) => ({ id, content: "t", meta: {}, score: 1 }))],
  "LlamaIndex nodes": [hits((id) => ({ node: { id_: id, text: "t" }, score: 1 }))],
  "LangChain documents": [
    hits((source) => [{ id: null, metadata: { source }, page_content: "t" }, 0]),
    "metadata.source",
  ],
  "serialised LangChain documents": [
    hits((source) => ({ lc: 1, id: ["langchain", "Document"], kwargs: { metadata: { source } } })),
    "metadata.source",
  ],
  "Elasticsearch responses": [
    Object.fromEntries(each(RUN, (id, docs) => [id, { took: 1, hits: { hits: docs.map((_id) => ({ _id })) } }])),
  ],
  "MTEB predictions": [{
    mteb_model_meta: { model_name: "m" },
    default: { test: { q1: { "a.md": 1, "c.md": 2 }, q2: { "c.md": 2, "b.md": 1 } } },
  }],
  "Ragas samples": [jsonl(each(RUN, (id, docs) => ({ user_input: id, retrieved_context_ids: docs })))],
  "a list for each column": [{ question: ["q1", "q2"], retrieved: Object.values(RUN) }],
  "rows with text": ["qid,doc_id,distance,text\nq1,a.md,2,t\nq2,c.md,1,t\nq1,c.md,1,t\nq2,b.md,2,t\n"],
  "rows with decimal commas": ["qid;doc_id;score;text\nq1;a.md;0,125;t\nq1;c.md;1,250;t\nq2;c.md;2;t\nq2;b.md;1,5;t\n"],
  "rows with a column for the document": ["qid,chunk_id,File\nq1,1,c.md\nq1,2,a.md\nq2,1,c.md\nq2,3,b.md\n", "File"],
};

for (const [name, labels] of Object.entries(LABEL_FORMS)) {
  Deno.test(`labels as ${name}`, async () => assert.deepEqual(scoresOf(await score(labels, RUN)), clean));
}
for (const [name, [run, docId]] of Object.entries(RUN_FORMS)) {
  Deno.test(`hits as ${name}`, async () => assert.deepEqual(scoresOf(await score(LABELS, run, { docId })), clean));
}

Deno.test("what could be misread is refused", async () => {
  for (
    const [labels, run, message, options] of [
      ['query_id,doc_id\nq1,"a.md, b.md"\n', RUN, /"a.md, b.md".* is ambiguous/],
      ['id,relevant_ids\nq1,"a.md, b.md"\n', RUN, /qrels:2: .*ambiguous/],
      ["id,relevant_ids\nq1,[1 2 ... 9]\n", RUN, /qrels:2: .*cut short/],
      ['id,snippets\nq1,"[in 30 days, by card]"\n', RUN, /qrels:2: .*looks like a list/],
      ["id,relevant_ids\nq1,[“a.md”]\n", RUN, /qrels:2: .*looks like a list/],
      ["id,relevant_ids\nq1,a.md b.md\n", RUN, /"a.md b.md".* is ambiguous/],
      ['id,snippets\nq1,"in 30 days\nby card"\n', RUN, /qrels:2: .*ambiguous/],
      ['qid,doc_id,grade,"Why\nso"\nq1,a.md,bad,x\n', RUN, /qrels:3: /],
      [[{ id: "q1", relevant_ids: ["a.md"] }, { id: "q2", relevent_ids: ["c.md"] }], RUN, /no labels .*relevent_ids/],
      [LABELS, [{ id: "q1", hits: ["a.md"] }, { id: "q2", detail: "Timed out" }], /no hits .*detail/],
      [LABELS, [{ id: "q1", hits: ["a.md"], detail: null }, { id: "q2", detail: "Timed out" }], /no hits .*detail/],
      ["id,question\nq1,Why?\n", RUN, /no labels in this record/],
      ["```json\n{}\n```", RUN, /qrels:1: .*code fence/],
      [LABELS, RUN, /corpus.csv: found no header row/, { corpus: textSource("corpus.csv", "a.md,Text\n") }],
      ["qid,question,doc_id,verdict\nq1,Why?,a.md,bad\n", RUN, /qrels:2: no grade column/],
      ["q1 a.md 1 x\nq1 b.md 1 x\n", RUN, /not TREC's/],
      [{ data: [{ id: "q1", relevant_ids: ["a.md"] }] }, RUN, /wrapped in the key "data"/],
      [LABELS, { model: "m", results: RUN }, /wrapped in the key "results"/],
      [LABELS, { mteb_model_meta: {}, en: { dev: {}, test: {} } }, /en.dev, en.test/],
      [LABELS, jsonl([{ id: "q1", hits: [] }, { id: "q1", hits: ["a.md"] }]), /run:2: .*second list/],
      [LABELS, hits((id) => ({ id, meta: { file: id } })), /no id at "source".*meta.file/, { docId: "source" }],
      [LABELS, RUN, /plain ids/, { docId: "source" }],
      [LABELS, RUN, /no snippets/, { labels: "snippets" }],
      [[{ id: "q1", snippets: [" "] }], RUN, /snippet is blank/],
      [LABELS, RUN, /shares no query/, { queries: textSource("queries", { other: "Why?" }) }],
    ]
  ) await assertInputError(() => score(labels, run, options), message);
});

Deno.test("grades in a list beside the ids count", async () => {
  const { metrics } = await score([{ id: "q", doc_ids: ["a", "b"], grades: [0, 2] }], { q: ["a", "b"] });
  assert.equal(metrics.mrr, 0.5);
});

Deno.test("an id with a comma stays whole when the run has it so", async () => {
  const { metrics } = await score('qid,doc_id\nq,"Paris, Texas"\n', { q: ["Paris", "Paris, Texas"] });
  assert.equal(metrics.mrr, 0.5);
});

Deno.test("a file of many pieces reads alike as JSONL, a list, an object and a sheet", async () => {
  const text = 'é 😀 "quoted", {braces} \\ and\na second line '.repeat(20);
  const records = Array.from({ length: 400 }, (_, at) => ({
    id: `q${at}`,
    retrieved: [{ id: "x", text }, { id: `d${at}`, text }],
  }));
  const labels = Object.fromEntries(records.map(({ id }, at) => [id, [`d${at}`]]));
  const expected = await score(labels, jsonl(records));
  assert.equal(expected.metrics.mrr, 0.5);
  const rows = records.flatMap(({ id, retrieved }) => retrieved.map((hit) => [id, hit.id, text]));
  for (
    const run of [
      JSON.stringify(records, null, 1),
      Object.fromEntries(records.map(({ id, retrieved }) => [id, retrieved])),
      stringify(records, { header: true }),
      stringify([["qid", "doc_id", "text"], ...rows]),
    ]
  ) assert.deepEqual(await score(labels, run), expected);
  await assertInputError(() => score(labels, `${jsonl(records)}\n{"id": `), /run:401: not valid JSON/);
  await assertInputError(() => score(labels, JSON.stringify(records).slice(0, -1)), /not valid JSON/);
});

Deno.test("the list ranker and the scanner's agree on values, ties and evidence", () => {
  const doc = fc.constantFrom(..."abcdefghijklmnop");
  const rows = fc.array(fc.record({ query: fc.constant("q"), doc, score: fc.nat(6) }), {
    minLength: 1,
    size: "medium",
  });
  return fc.assert(
    fc.asyncProperty(fc.dictionary(doc, fc.nat(3)), rows, fc.boolean(), async (grades, rows, judgedOnly) => {
      const run = RUN_WRITERS.trec([...rows, { query: "q", doc: "z", score: 2.5 }]);
      const options = { metrics: ALL_METRICS, judgedOnly };
      const { settings: _, ...scanned } = await score({ q: { ...grades, a: 1 } }, run, options);
      const listed = await score({ q: { ...grades, a: 1 } }, run, { ...options, docIdPattern: "^(.*)#" });
      assert.deepEqual(listed, { ...scanned, settings: listed.settings });
    }),
    SEEDED,
  );
});
