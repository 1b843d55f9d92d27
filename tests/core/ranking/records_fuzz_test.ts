import assert from "node:assert/strict";
import { stringify } from "csv-stringify/sync";
import * as fc from "fast-check";
import { stringify as toYaml } from "yaml";
import { findHeader } from "../../../core/input/header.ts";
import { batchesOf } from "../../../core/ranking/records/batches.ts";
import { SAMPLE_BYTES } from "../../../core/input/bytes.ts";
import { isCutByEdge, snippetOf } from "../../../core/ranking/records/snippets.ts";
import { SEEDED } from "../../support/assert.ts";
import { damaged, pythonRepr, readOrRefused } from "../../support/fuzz.ts";
import { score, textSource } from "./support.ts";

const awkward = fc.string({ unit: fc.constantFrom(..."\"'\\,;|\t\n[]{}():/# é😀a1") });
const jsonl = (records) => records.map((record) => JSON.stringify(record)).join("\n");
const sheet = (records, list, delimiter = ",") =>
  stringify(records, { header: true, delimiter, cast: { object: (value) => list(value) } });

/** The batches of a text that arrives in chunks of `size` bytes, and is taken for a large file. */
async function batchesIn(text, size, header) {
  const bytes = new TextEncoder().encode(text);
  async function* chunks() {
    for (let at = 0; at < bytes.length; at += size) yield bytes.subarray(at, at + size);
  }
  const opened = { source: textSource("a", text), sample: text.padEnd(SAMPLE_BYTES / 4), chunks: chunks() };
  return (await Array.fromAsync(batchesOf(opened, header))).map(({ value }) => value);
}

Deno.test("records read alike wherever a file is cut into pieces", () => {
  const texts = fc.array(awkward, { minLength: 2 });
  return fc.assert(
    fc.asyncProperty(texts, fc.integer({ min: 1, max: 40 }), fc.constantFrom("\n", "\r\n"), async (all, size, end) => {
      const records = all.map((text, at) => ({ id: `q${at}`, text }));
      const csv = `Title${end}${stringify(records, { header: true, record_delimiter: end, quoted_match: /\n/ })}`;
      const header = findHeader(csv, (names) => names.includes("id"));
      assert.deepEqual((await batchesIn(csv, size, header)).flat(), records);
      for (const text of [jsonl(records), JSON.stringify(records), JSON.stringify(records, null, 1)]) {
        assert.deepEqual((await batchesIn(text.replaceAll("\n", end), size)).flat(), records);
      }
      const byId = Object.fromEntries(records.map((record) => [record.id, [record]]));
      assert.deepEqual(Object.assign({}, ...await batchesIn(JSON.stringify(byId), size)), byId);
    }),
    SEEDED,
  );
});

const FILES = [
  jsonl,
  (records) => JSON.stringify(records, null, 1),
  (records) => toYaml(records),
  (records) => sheet(records, JSON.stringify),
  (records) => sheet(records, pythonRepr, ";"),
  (records) => sheet(records, (list) => pythonRepr(list, "\n "), "\t"),
];
const HITS = [
  (id) => id,
  (id) => [id, 0.5],
  (id, text) => ({ id, text }),
  (id, text) => ({ node: { id_: id, text }, score: 1 }),
  (id, text) => [{ metadata: { id }, page_content: text }, 1],
  (id, text) => ({ _id: id, _source: { content: text } }),
];

Deno.test("any ids give the plain definition's ranks, in every file and shape of hit", () => {
  const ids = fc.uniqueArray(awkward.map((id) => `d${id}`), { minLength: 1, maxLength: 5 });
  const query = fc.record({ ids, relevant: fc.nat(), text: awkward });
  const file = fc.constantFrom(...FILES);
  const forms = fc.tuple(file, file, fc.constantFrom(...HITS));
  return fc.assert(
    fc.asyncProperty(fc.array(query, { minLength: 1, maxLength: 4 }), forms, async (queries, forms) => {
      const [labelFile, runFile, hit] = forms;
      const labels = queries.map(({ ids, relevant, text }, at) => ({
        id: `q${at}`,
        question: `Why ${text}?`,
        relevant_ids: [ids[relevant % ids.length]],
      }));
      const run = queries.map(({ ids, text }, at) => ({ id: `q${at}`, hits: ids.map((id) => hit(id, text)) }));
      const { perQuery } = await score(labelFile(labels), runFile(run), { metrics: ["mrr"] });
      assert.deepEqual(
        perQuery.map(({ metrics }) => metrics.mrr),
        queries.map(({ ids, relevant }) => 1 / (relevant % ids.length + 1)),
      );
    }),
    SEEDED,
  );
});

const RECORDS = ["q1", "q2"].map((id) => ({
  id,
  tags: ["x"],
  relevant_ids: ["b"],
  snippets: ["30 days"],
  hits: [["a", 1], { id: "b", text: "In 30 days.", metadata: { source: "b" } }],
}));
const CORPUS = [{ id: "a", text: "No." }, { id: "b", text: "In 30 days." }];

function scoreEachWay(records, corpus) {
  const texts = { corpus: textSource("corpus", corpus), queries: textSource("queries", records) };
  return Promise.all([
    readOrRefused(() => score(records, RECORDS, { ...texts, labels: "snippets" })),
    readOrRefused(() => score(RECORDS, records, { ...texts, docIdPattern: "^." })),
    readOrRefused(() => score(RECORDS, records, { docId: "metadata.source" })),
  ]);
}

Deno.test("damaged labels, hits, queries and corpus are read or refused, and never crash", () => {
  const anyFile = (records) => fc.oneof(...FILES.map((write) => damaged(write(records), "\"'\\,;|\t\n[]{}():- 0a")));
  const corpus = fc.oneof(fc.constant(CORPUS), anyFile(CORPUS));
  return fc.assert(
    fc.asyncProperty(anyFile(RECORDS), corpus, async (...files) => !!await scoreEachWay(...files)),
    SEEDED,
  );
});

Deno.test("any value under any known name is read or refused, and never crashes", () => {
  const names = "id query_id question tags category doc_id score rank relevance relevant_ids relevant_id grades " +
    "snippets snippet hits contexts error text node metadata queries relevant_docs corpus mteb_model_meta q1 __proto__";
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom(null, true, 0, 1, "", "q1", "b", "[1]", "{}"),
      fc.array(tie("value"), { maxLength: 3 }),
      fc.dictionary(fc.constantFrom(...names.split(" ")), tie("value"), { maxKeys: 4 }),
    ),
  }));
  const changes = fc.dictionary(fc.constantFrom(...names.split(" ")), value, { maxKeys: 3 });
  const changed = changes.map((fields) => [{ ...RECORDS[0], ...fields }, RECORDS[1]]);
  const data = fc.oneof(changed, changes, changes.map((fields) => [{ query_id: "q1", doc_id: "b", ...fields }]));
  const corpus = fc.oneof(fc.constant(CORPUS), data);
  return fc.assert(fc.asyncProperty(data, corpus, async (...files) => !!await scoreEachWay(...files)), SEEDED);
});

Deno.test("a file that is cut short is refused, or loses only whole queries, which the result lists", async () => {
  for (const write of FILES.filter((write) => write !== FILES[2])) {
    const whole = write(RECORDS.map(({ id, hits }) => ({ id, hits })));
    for (let length = 0; length < whole.length; length++) {
      const result = await readOrRefused(() => score(RECORDS, whole.slice(0, length), { metrics: ["mrr"] }));
      for (const { queryId, metrics } of result?.perQuery ?? []) {
        const isListed = [...result.missingFromRun, ...result.emptyInRun ?? []].includes(queryId);
        assert.equal(metrics.mrr, isListed ? 0 : 0.5, whole.slice(0, length));
      }
    }
  }
});

Deno.test("a snippet is cut by an edge when a third of it starts or ends a hit", () => {
  const word = fc.string({ unit: fc.constantFrom(..."abcÉ"), minLength: 1, maxLength: 6 });
  const words = fc.array(word, { minLength: 9, maxLength: 12 });
  return fc.assert(
    fc.property(words, fc.nat(), fc.constantFrom(" ", "\n", "  "), (all, at, space) => {
      const cut = 1 + at % (all.length - 1);
      const snippet = snippetOf(all.join(" "));
      const isEnough = (part) => part.join(" ").length >= Math.max(8, snippet.text.length / 3);
      const [start, end] = [all.slice(0, cut), all.slice(cut)];
      assert.equal(isCutByEdge(`zzz ${start.join(space)}`, snippet), isEnough(start));
      assert.equal(isCutByEdge(`${end.join(space)} zzz`, snippet), isEnough(end));
    }),
    SEEDED,
  );
});
