import assert from "node:assert/strict";
import * as fc from "fast-check";
import { assertInputError, SEEDED } from "../../support/assert.ts";
import { score } from "./support.ts";

const QRELS = {
  "TREC with comments and trailing text": "# judged\n1 0 11 2 by a model\n\n2 0 13 1\n  # more\n1 0 12 1\n",
  "three columns": "1 11 2\n1 12 1\n2 13 1",
  "BEIR": "query-id\tcorpus-id\tscore\n1\t11\t2\n1\t12\t1\n2\t13\t1\n",
  "CSV without a header": "1, 11, 2\n1, 12, 1\n2, 13, 1\n",
  "Excel, with a title and empty rows":
    "sep=;\r\nJudgments 2026;;\r\n;;\r\nQuery ID;Doc ID;Label\r\n1;11;2,0\r\n;;\r\n1;12;TRUE\r\n2;13;1\r\n",
  "pandas, with its index": ",qid,docno,relevance\n0,1,11,2.0\n1,1,12,1.0\n2,2,13,1.0\n",
  "quoted, with text over two lines":
    '"query","qid","label","docno"\n"a, ""b""\nc","1",2,"11"\n"","1",1,"12"\n,2,1,13\n',
  "classic Mac line ends": "1 0 11 2\r1 0 12 1\r2 0 13 1\r",
  "JSONL":
    '{"meta": {"a": [1]}, "query_id": 1, "doc_id": 11.0, "label": 2}\n\n{"doc_id": "12", "label": "1", "query_id": "1"}\n{"query_id": 2, "doc_id": 13, "label": true}',
  "typed JSON": '// notes\r\n{\r\n\t"1": {"11": 2, "12": 1,},\r\n\t"2": [13],\r\n}\r\n',
};

const RUNS = {
  "TREC, interleaved": "1\tQ0\t11\t2\t  0.5\tx more text\n2 Q0 13 1 +1e300 x\n1  Q0 10 1 .7 x\n1 Q0 12 3 -1 x",
  "TREC without a tag": "1 Q0 10 1 3 \n1 Q0 11 2 2\n1 Q0 12 3 1\n2 Q0 13 1 1\n",
  "MS MARCO": "1\t12\t3\n1\t10\t1\n1\t11\t2\n2\t13\t1\n",
  "MS MARCO with scores": "1\t10\t1\t0.9\n1\t11\t2\t0.8\n1\t12\t3\t0.7\n2\t13\t1\t0.1\n",
  "ids with spaces between tabs": "1\tpage 10\t1\n1\t11\t2\n1\t12\t3\n2\t13\t1\n",
  "a header between spaces":
    "qid Q0 docno rank score tag\n1 Q0 10 1 3 x\n1 Q0 11 2 2 x\n1 Q0 12 3 1 x\n2 Q0 13 1 1 x\n",
  "ranks only": "rank,doc_id,query_id\n2,11,1\n1,10,1\n3,12,1\n1,13,2\n",
  "ids only": "query_id,doc_id\n1,10\n1,11\n1,12\n2,13\n",
  "decimal commas": "qid;docno;score\n1;12;0,25\n1;11;0,5\n1;10;1\n2;13;0,1\n",
  "PyTerrier": "qid,docid,docno,rank,score,query\n1,7,10,0,3,a b\n1,8,11,1,2,a b\n1,9,12,2,1,a b\n2,5,13,0,1,c\n",
  "a typed list of records": '[ // ranks\n{"qid": 1, "pid": 10, "rank": 1,}, {"qid": 1, "pid": 11, "rank": 2},\n' +
    '{"qid": 1, "pid": 12, "rank": 3}, {"qid": 2, "pid": 13, "rank": 1},]',
  "JSON lists": { 1: [10, "11", 12], 2: ["13"] },
};

/** The result without what only some of the files say: a question, or an unjudged document's id. */
async function values(qrels, run) {
  const result = await score(qrels, run);
  const perQuery = result.perQuery.map(({ text: _, top, ...rest }) => ({ ...rest, top: top.map((hit) => hit.grade) }));
  return { ...result, perQuery };
}

const clean = await values({ 1: { 11: 2, 12: 1 }, 2: { 13: 1 } }, { 1: { 10: 3, 11: 2, 12: 1 }, 2: { 13: 1 } });

for (const [name, qrels] of Object.entries(QRELS)) {
  Deno.test(`qrels as ${name}`, async () => assert.deepEqual(await values(qrels, RUNS["JSON lists"]), clean));
}
for (const [name, run] of Object.entries(RUNS)) {
  Deno.test(`a run as ${name}`, async () => assert.deepEqual(await values(QRELS.BEIR, run), clean));
}

const BAD_RUNS = {
  "a NaN score": ["1 Q0 10 1 3 x\n1 Q0 11 2 2 x\n1 Q0 12 3 NaN x\n", /run:3: the score "NaN" is not a finite number/],
  "a hexadecimal score": ["1 Q0 10 1 0x10 x\n", /run:1: the score is not a finite/],
  "a decimal comma": ["1 Q0 10 1 0,5 x\n", /run:1: .*"0,5".*decimal point/],
  "a last line cut short": ["1 Q0 10 1 3 x\n1 Q0 11 2 2", /run:2: 5 filled columns where 6/],
  "a space in an id": ["1 Q0 10 1 3 x\n1 Q0 Apollo 11 2 2 x\n", /run:2: 7 filled columns/],
  "a title": ["Results of the first run\n1 Q0 10 1 3 x\n", /run:1: not a run in a known format.*title/],
  "a repeated header": ["qid,docno,score\n1,10,1\nqid,docno,score\n", /run:3: .*repeated header/],
  "scores where ranks belong": ["1 10 0.2\n1 11 0.9\n", /run:1: the rank is not a whole number/],
  "a late fractional rank": ["1 10 1\n1 11 2\n1 12 2.5\n", /run:3: the rank is not a whole number/],
  "whole scores where ranks belong": ["1 10 140998\n1 11 140554\n", /falls like a score/],
  "qrels": ["1 0 11 2\n1 0 12 1\n", /looks like qrels/],
  "an unknown score column": ["qid,docno,bm25\n1,10,0.2\n", /run:1: no "score" or "rank" column/],
  "an unquoted comma": ["qid,docno,score\n1,10,1\n1,1,1,2\n", /run:3: 4 filled columns where 3/],
  "an open quote": ['qid,docno,score\n1,"10,1\n', /run:2: a quote is never closed/],
  "an empty id": ["qid,docno,score\n1,,1\n", /run:2: .*id is empty/],
  "zeros from a crash": ["1 Q0 10 1 3 x\n\0\0\0\0 11 2 2 x\n", /run:2: a control character/],
  "JSON cut short": ['{"1": {"10": 3, "11": 2}', /ends too early/],
  "a list cut short": ['[{"qid": 1, "docno": 10, "score": 1}', /ends too early/],
  "hits without ids": ['{"1": [{"name": "10", "score": 1}]}', /run:1: a hit has no id.*--doc-id/],
  "a null id": ['{"1": ["10",\nnull]}', /run:2: expected an id/],
  "a record without a score": ['{"qid": 1, "docno": 10, "score": 1}\n{"qid": 1, "docno": 11}', /run:2: no "score"/],
  "an overlong line": [`1 Q0 10 1 3 x\n1 Q0 ${"x".repeat(9_000_000)} 2 2 x\n`, /run:2: .*limit of 1 MiB/],
  "deep nesting": [`{"qid": 1, "docno": 1, "score": 1, "x": ${"[".repeat(9999)}`, /nested deeper/],
};

for (const [name, [run, message]] of Object.entries(BAD_RUNS)) {
  Deno.test(`a run with ${name} is refused`, () => assertInputError(() => score(QRELS.BEIR, run), message));
}

Deno.test("qrels are not guessed at", async () => {
  const run = RUNS["JSON lists"];
  await assertInputError(() => score("qid,docno,verdict\n1,10,0\n", run), /qrels:1: no grade column/);
  await assertInputError(() => score("1 Q0 10 1 3.5 x\n", run), /qrels:1: .*not swapped/);
});

Deno.test("an error does not quote a file that is no evaluation data", async () => {
  for (
    const secret of [
      "export TOKEN = hunter2",
      "a b 1 hunter2 x y",
      '{"token": "hunter2"}',
      '{"db": {"password": "hunter2"}}',
    ]
  ) {
    await assert.rejects(() => score(secret, secret), (error) => !error.message.includes("hunter2"));
  }
});

Deno.test("an escape resolved in place does not make the next record look alike", async () => {
  const record = (query, doc) => `{"qid": "${query}", "docno": "${doc}", "score": ${doc}}\n`;
  const { perQuery } = await score({ A: ["1"] }, record("\\u0041", 0) + record("\\u0041", 1) + record("Au0041", 2));
  assert.equal(perQuery[0].metrics.mrr, 1);
});

Deno.test("any damage to a file gives a result or a message with a place", () => {
  const samples = [...Object.values(QRELS), ...Object.values(RUNS)].filter((sample) => typeof sample === "string");
  const edit = fc.tuple(
    fc.nat(),
    fc.nat(4),
    fc.string({ unit: fc.constantFrom(...'{}[]",:;\t\r\n #\\.-e09é\0'), maxLength: 3 }),
  );
  return fc.assert(
    fc.asyncProperty(
      fc.constantFrom(...samples),
      fc.array(edit, { maxLength: 3 }),
      fc.nat(400),
      fc.boolean(),
      async (sample, edits, cut, isQrels) => {
        const text = edits.reduce(
          (text, [at, length, insert]) => text.slice(0, at %= text.length) + insert + text.slice(at + length),
          sample,
        ).slice(0, cut);
        const result = await (isQrels ? score(text, RUNS["JSON lists"]) : score(QRELS.BEIR, text)).catch((error) => {
          assert.equal(error.name, "InputError", error.stack);
          assert.match(error.message, /^(qrels|run)(:\d+)?: /);
        });
        for (const value of Object.values(result?.metrics ?? {})) assert.ok(value >= 0 && value <= 1 + 1e-12);
      },
    ),
    { ...SEEDED, numRuns: 4000 },
  );
});

Deno.test("a first column of row numbers under # is not taken for the queries", async () => {
  const qrels = "#,query_id,doc_id,relevance\n1,2,a,1\n2,1,b,1\n";
  const run = "#,query_id,doc_id,score\n1,2,x,0.9\n2,2,a,0.5\n3,1,b,0.9\n";
  assert.equal((await score(qrels, run, { metrics: ["mrr"] })).metrics.mrr, 0.75);
  const commented = "#\tqid\titer\tdocno\trel\n2\t0\ta\t1\n1\t0\tb\t1\n";
  assert.equal((await score(commented, run, { metrics: ["mrr"] })).metrics.mrr, 0.75);
});
