import assert from "node:assert/strict";
import { readCases } from "../../core/cases/read.ts";
import { lines, source } from "../support/calls.ts";
import { assertRefused, evalsmithJson, folder } from "../support/cli.ts";
import { stdioClient } from "../support/mcp_client.ts";

const TENTS = { title: "Tents", text: "Tents ship in two days; pegs too." };
const STOVES = { title: "Stoves", text: "Stoves need a permit." };
const BOOTS = { title: "Boots", text: "Boots have a warranty." };
const QUESTIONS = [["A tent and a stove?", [TENTS, STOVES]], ["Are boots covered?", [BOOTS]]];
/** It finds one of the first question's two passages, and the second's only one. */
const RUN = lines(QUESTIONS.map(([question, [{ title, text }]]) => ({ question, retrieved: [{ id: title, text }] })));

const each = (record) => QUESTIONS.map(([question, passages], index) => record(question, passages, index));
const texts = (passages) => passages.map(({ text }) => text);
const cell = (value) => `"${JSON.stringify(value).replaceAll('"', '""')}"`;

const DATA_SETS = {
  "LlamaIndex LabelledRagDataset": ["records=examples", {
    examples: each((query, found) => ({ query, query_by: { type: "ai" }, reference_contexts: texts(found) })),
  }],
  "DeepEval goldens": [
    "snippets=context",
    each((input, found) => ({ input, expected_output: "Yes.", retrieval_context: null, context: texts(found) })),
  ],
  "LangSmith examples": [
    "question=inputs.question,relevant_ids=outputs.expected_sources",
    lines(each((question, found) => ({
      inputs: { question },
      outputs: { expected_sources: found.map(({ title }) => title) },
    }))),
  ],
  "HotpotQA": [
    "relevant_ids=supporting_facts[][0]",
    each((question, found, index) => ({
      _id: `5a8b${index}`,
      question,
      supporting_facts: found.flatMap(({ title }) => [[title, 0], [title, 2]]),
      context: found.map(({ title, text }) => [title, [text]]),
    })),
  ],
  "MultiHop-RAG": [
    "snippets=evidence_list[].fact",
    each((query, found) => ({ query, evidence_list: found.map(({ title, text }) => ({ title, fact: text })) })),
  ],
  "FinanceBench": [
    "snippets=evidence[].evidence_text",
    lines(each((question, found, index) => ({
      financebench_id: `f${index}`,
      question,
      evidence: found.map(({ title, text }) => ({ evidence_text: text, doc_name: title })),
    }))),
  ],
  "LegalBench-RAG": ["records=tests,snippets=snippets[].answer", {
    tests: each((query, found) => ({
      query,
      snippets: found.map(({ title, text }) => ({ file_path: title, span: [0, 9], answer: text })),
    })),
  }],
  "Chroma's questions": [
    "snippets=references[].content",
    "question,references,corpus_id\n" +
    each((question, found) => `${question},${cell(found.map(({ text }) => ({ content: text })))},faq`).join("\n"),
  ],
};

const recallIn = async (dir, ...args) =>
  (await evalsmithJson(args, { cwd: dir.path })).result.retrieval.metrics["recall@2"];

for (const [name, [fields, labels]] of Object.entries(DATA_SETS)) {
  Deno.test(`${name} is read with --fields ${fields}`, async () => {
    using dir = folder({ labels, run: RUN });
    assert.equal(await recallIn(dir, "retrieval", "labels", "run", "--metrics", "recall@2", "--fields", fields), 0.75);
  });
}

Deno.test("a suite and an MCP call map their files alike, runs too", async () => {
  const qrels = { file: "labels", fields: { snippets: "evidence_list[].fact" } };
  const run = { file: "run", fields: { question: "asked.text", retrieved: "reply.found" } };
  using dir = folder({
    labels: DATA_SETS["MultiHop-RAG"][1],
    run: each((text, [first]) => ({ asked: { text }, reply: { found: [{ id: "x", words: first.text }] } })),
    "evalsmith.yaml": { retrieval: { qrels, run, docText: "words", metrics: "recall@2" } },
  });
  assert.equal(await recallIn(dir, "run"), 0.75);
  await using client = await stdioClient({ cwd: dir.path });
  const args = { qrelsPath: qrels, runPath: run, docText: "words", metrics: ["recall@2"] };
  assert.equal((await client.call("evaluate_retrieval", args)).metrics["recall@2"], 0.75);
});

Deno.test("an unknown layout, path or role is refused with the remedy", async () => {
  using dir = folder({ labels: DATA_SETS["MultiHop-RAG"][1], run: RUN });
  const run = (...flags) => dir.run(["retrieval", "labels", "run", ...flags]);
  assertRefused(await run(), /evidence_list\[\]\.fact.*--fields/);
  assertRefused(
    await run("--fields", "snipets=evidence_list[].fact"),
    /unknown role "snipets". Did you mean "snippets"/,
  );
  assertRefused(await run("--fields", "snippets=evidence_list[].fact,tags=kind"), /nothing is at "kind"/);
  assertRefused(await run("--fields", "snippets"), /role=path/);
});

Deno.test("columns are mapped to checks and notes, and a misspelt path drops no check unseen", async () => {
  using dir = folder({
    "g.csv": "Title\nKey,contains,Must Avoid,Member\na,Friday,refund,gold\n",
    old: { a: "Friday" },
    new: { a: "Friday, and a refund" },
  });
  const run = (fields) => dir.run(["prompts", "g.csv", "old", "new", "--fields", `id=Key,${fields}`]);
  assert.equal((await run("not_contains=Must Avoid,notes=Member")).code, 1);
  assert.equal((await run("not_contains=Must Avoid,notes=*")).code, 1);
  assert.equal((await run("notes=*")).code, 0);
  assertRefused(await run("not_contains=Must Avoid"), /unknown column "member"/);
  assertRefused(await run("not_contains=Avoid,notes=*"), /avoid/i);
});

Deno.test("a mapped id beats the question and the id that a row would have had", async () => {
  using dir = folder({
    "labels.csv": "qid,topic,question,doc_id\n1,7,Why?,a\n1,8,Why?,b\n",
    run: { 7: ["a"], 8: ["a"] },
  });
  assert.equal(
    await recallIn(dir, "retrieval", "labels.csv", "run", "--metrics", "recall@2", "--fields", "id=topic"),
    0.5,
  );
});

Deno.test("a golden set's expected_output is mapped to the check correct", async () => {
  const goldens = source([{ input: "Two and two?", expected_output: "Four." }]);
  const [{ checks }] = await readCases({ ...goldens, fields: { correct: "expected_output" } }, {});
  assert.deepEqual(checks.map(({ criterion }) => criterion), [{ kind: "correct", text: "Four." }]);
});

Deno.test("the paths of an unknown layout reach the fields of wrapped records", async () => {
  using dir = folder({ golden: { data: { tests: [{ inputs: { asked: "Why?" } }] } }, out: { a: "So." } });
  assertRefused(await dir.run(["prompts", "golden", "out", "out"]), /data\.tests\[\]\.inputs\.asked/);
});

/** Runs one suite whose first case says hi, with `cases` and `target` as `{file, fields}`. */
async function suiteRun(cases, fields, targetFields = {}) {
  using dir = folder({
    "evalsmith.yaml": { cases: { file: "cases", fields }, target: { file: "out", fields: targetFields } },
    cases,
    out: lines(["a", "b"].map((id) => ({ id, output: "hi refund", err: "timeout" }))),
  });
  return await dir.run(["run"]);
}
const saysHi = (id, more) => ({ id, input: id, contains: "hi", ...more });

Deno.test("a key beside a mapped path follows the rule for unknown names", async () => {
  const nested = [saysHi("a", { e: { avoid: "x" } }), saysHi("b", { e: { Avoid: "refund", remarks: "new" } })];
  assertRefused(await suiteRun(nested, { not_contains: "e.avoid" }), /unknown key "e\.Avoid"/);
  assert.equal((await suiteRun(nested, { not_contains: "e.avoid", notes: ["e.Avoid"] })).code, 0);
  const wrapped = { tests: [saysHi("a"), saysHi("b")], forbid: ["x"], description: "Greetings" };
  const refused = await suiteRun(wrapped, { records: "tests" });
  assertRefused(refused, /unknown key "forbid"/);
  assert.doesNotMatch(refused.stderr, /description/);
});

Deno.test("a record that a mapped path cannot be followed in is refused, with its place", async () => {
  const shapes = lines([saysHi("a", { e: [{ t: "x" }] }), saysHi("b", { e: { t: "refund" } })]);
  assertRefused(await suiteRun(shapes, { not_contains_any: "e[].t" }), /cases:2: cannot follow "e\[\]\.t"/);
  const cut = `id,input,contains,e\na,a,hi,${cell({ avoid: "x" })}\nb,b,hi,"{""avoid"":""refund"""\n`;
  assertRefused(await suiteRun(cut, { not_contains: "e.avoid" }), /cases:3: cannot follow "e\.avoid"/);
  using dir = folder({
    labels: lines([{ id: "a", evidence: [{ fact: "one" }, { Fact: "two" }] }]),
    run: { a: [{ id: "d", text: "one" }] },
  });
  assertRefused(await dir.run(["retrieval", "labels", "run", "--fields", "snippets=evidence[].fact"]), /an item lacks/);
});

Deno.test("a misspelt role of an outputs file is refused", async () => {
  const cases = [saysHi("a"), saysHi("b")];
  assertRefused(await suiteRun(cases, {}, { eror: "err" }), /unknown role "eror"\. Did you mean "error"/);
  assert.match((await suiteRun(cases, {}, { error: "err" })).stdout, /^INCOMPLETE/);
});

Deno.test("a path is refused where it names both a column and a part of a filled key", async () => {
  const run = (e) =>
    suiteRun(lines([saysHi("a"), saysHi("b", { e, "e.avoid": "refund" })]), { not_contains: "e.avoid" });
  for (const e of [{ avoid: "x" }, "x"]) assertRefused(await run(e), /cases:2: .*a column, and also a part of "e"/);
  assert.equal((await run(null)).code, 1);
});

Deno.test("an error path that no record has is refused with the remedy, as it may be misspelt", async () => {
  async function run(error, ...errors) {
    const out = lines(["a", "b"].map((id, at) => ({ id, output: "hi", err: errors[at] })));
    const suite = { cases: "cases", target: { file: "out", fields: { error } } };
    using dir = folder({ "evalsmith.yaml": suite, cases: [saysHi("a"), saysHi("b")], out });
    return await dir.run(["run"]);
  }
  assertRefused(await run("err"), /nothing is at "err".*write null there in each record that has no error/s);
  assert.equal((await run("err", null, null)).code, 0);
  assert.match((await run("err.message", null, { message: "timeout" })).stdout, /^INCOMPLETE/);
  assertRefused(await run("err.mesage", null, { message: "timeout" }), /nothing is at "err.mesage"/);
});

Deno.test("a cell of not_regex is tried each way, and a token's bars divide no list", async () => {
  const sheet = (column, text) => `id,input,${column}\na,a,"${text.replaceAll('"', '""')}"\nb,b,x{9}\n`;
  for (const text of ["refund, free", "refund / free", '"refund"']) {
    assertRefused(await suiteRun(sheet("not_regex", text), {}), /is ambiguous/);
  }
  assert.equal((await suiteRun(sheet("not_regex", "refunds{1,2}|free"), {})).code, 0);
  assert.equal((await suiteRun(sheet("not_contains_any", "<|refund|>"), {})).code, 0);
});

Deno.test("doctor reads the cases with --fields, as run does", async () => {
  using dir = folder({
    "evalsmith.yaml": { cases: "cases", target: "out" },
    cases: "id,input,must say\na,a,hi\n",
    out: { a: "hi" },
  });
  assert.match((await dir.run(["doctor"])).stderr, /unknown column "must_say"/);
  assert.match((await dir.run(["doctor", "--fields", "contains=must say"])).stdout, /No problems found/);
});

Deno.test("rows with a document and no grade get their paths listed", async () => {
  const labels = `question,references,corpus_id\nWhy?,${cell([{ content: "So." }])},wiki\n`;
  using dir = folder({ labels, run: RUN });
  assertRefused(await dir.run(["retrieval", "labels", "run"]), /references\[\]\.content.*--fields.*snippets=PATH/s);
});
