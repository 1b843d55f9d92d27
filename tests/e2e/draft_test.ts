import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { assertRefused, folder } from "../support/cli.ts";
import { failure, scriptedEndpoint } from "../support/endpoint.ts";
import { fenced } from "../support/judge.ts";
import { stdioClient } from "../support/mcp_client.ts";

const FILLER = "This page is part of the handbook, and is kept up to date by the people who look after the product.";
const DOCS = {
  "docs/billing/refunds.md": `# Refunds\n\nRefunds are paid within 30 days of the request. ${FILLER}`,
  "docs/export.html":
    `<style>p{}</style><h1>Export</h1><p>Archives come as <b>ZIP</b> &amp; expire in a week.</p>${FILLER}`,
  "docs/seats.rst": `Seats\n=====\n\nA team plan includes twelve seats. ${FILLER}`,
  "docs/sso.txt": `Single sign-on needs the enterprise plan. ${FILLER}`,
  "docs/.hidden/keys.md": `The secret is never to be read by anyone at all. ${FILLER}`,
  "docs/logo.png": new Uint8Array([0x89, 0xff]),
};
const REPLIES = {
  Refunds: { question: "=How long until I get my money back?", quote: "paid within 30 days" },
  Archives: { question: "What format is a download in?", quote: "Archives come as ZIP & expire in a week" },
  twelve: { question: "How many people fit?", quote: "A team plan includes twenty seats" },
  "sign-on": { question: "Single sign-on needs the enterprise plan?", quote: "sign-on needs the enterprise plan" },
};
const writer = (request) =>
  JSON.stringify(Object.entries(REPLIES).find(([word]) => fenced(request, "passage")[0].includes(word))[1]);
const envOf = ({ url }) => ({ env: { EVALSMITH_JUDGE_BASE_URL: url, EVALSMITH_JUDGE_MODEL: "writer" } });

Deno.test("a drafted sheet holds only sound cases, scores as it is, and replays", async () => {
  using dir = folder(DOCS);
  await using model = scriptedEndpoint(writer);
  const { code, stdout, stderr } = await dir.run(["draft", "docs", "--count", "4", "--live"], envOf(model));
  assert.equal(code, 0, stderr);
  assert.match(stdout, /2 of 4 cases, from 2 documents/);
  assert.match(stdout, /1 because the quote is not in the passage/);
  assert.match(stdout, /1 because the question gives the quote away/);
  assert.equal(model.requests.length, 4);
  assert.equal(model.requests[0].body.response_format.type, "json_schema");
  assert.match(dir.read("cases.csv"), /'=How long.*,paid within 30 days,billing\/refunds.md,"billing, model-labelled"/);

  dir.write("run.json", { q1: ["export.html", "billing/refunds.md"], q2: ["export.html", "billing/refunds.md"] });
  const scoring = ["retrieval", "cases.csv", "run.json", "--corpus", "docs"];
  const { metrics } = (await dir.json(scoring)).result.retrieval;
  assert.deepEqual([metrics["recall@1"], metrics["recall@3"]], [0.5, 1]);
  assert.match((await dir.run(scoring)).stdout, /2 queries are model-labelled/);

  assertRefused(await dir.run(["draft", "docs", "--live"], envOf(model)), /cases.csv: it exists/);
  await dir.run(["draft", "docs", "--count", "4", "--out", "again.csv"], envOf(model));
  assert.equal(dir.read("again.csv"), dir.read("cases.csv"));
  assert.equal(model.requests.length, 4);
});

Deno.test("a near copy is dropped, and an outage or the cost cap writes no sheet", async () => {
  using dir = folder({ ...DOCS, "pricing.json": { writer: { in_per_M: 1000, out_per_M: 1000 } } });
  await using same = scriptedEndpoint(() => JSON.stringify({ question: "Who edits it?", quote: "kept up to date by" }));
  const copies = await dir.run(["draft", "docs", "--live", "--out", "copies.csv"], envOf(same));
  assert.match(copies.stdout, /1 of 40 cases[^]*3 because it is a near copy/);
  assertRefused(await dir.run(["draft", "docs", "--live", "--max-cost", "0.15"], envOf(same)), /stopped by --max-cost/);
  await using down = scriptedEndpoint(() => failure(401));
  assertRefused(await dir.run(["draft", "docs", "--live"], envOf(down)), /stopped before the sheet was done/);
  assert.ok(!existsSync(dir.file("cases.csv")));
});

Deno.test("a snippet that is in no document is the label's fault, and one across two chunks is not", async () => {
  using dir = folder({
    ...DOCS,
    "labels.json": [{ id: "a", snippets: ["Refunds are paid within 60 days"] }, {
      id: "b",
      snippets: ["twelve seats"],
    }],
    "run.json": { a: ["billing/refunds.md"], b: ["sso.txt"] },
    "evalsmith.yaml": { retrieval: { qrels: "labels.json", run: "run.json", corpus: "docs" } },
  });
  const { strays, facts } = (await dir.json(["run"])).result.retrieval;
  const nearest = { id: "billing/refunds.md", text: "refunds are paid within 30 days" };
  assert.deepEqual(strays, [{ queryId: "a", snippet: "Refunds are paid within 60 days", nearest }]);
  assert.equal(facts.straySnippets, 1);
  assert.match((await dir.run(["run", "--verbose"])).stdout, /1 in no document \(mend the label\), 1 never retrieved/);
  assertRefused(await dir.run(["doctor"]), /in no document.*within 30 days/);

  dir.write("chunks.json", { "billing/refunds.md": "x", "sso.txt": "y", c: "Refunds are paid", d: "within 60 days" });
  const chunked = await dir.json(["retrieval", "labels.json", "run.json", "--corpus", "chunks.json"]);
  assert.deepEqual(chunked.result.retrieval.strays.map(({ queryId }) => queryId), ["b"]);
});

Deno.test("over MCP, a corpus folder must be inside the root", async () => {
  using dir = folder(DOCS);
  using other = folder(DOCS);
  await using mcp = await stdioClient({ cwd: dir.path });
  const data = { qrels: [{ id: "q", snippets: ["twelve seats"] }], run: { q: ["seats.rst"] } };
  assert.equal((await mcp.call("evaluate_retrieval", { ...data, corpusPath: "docs" })).metrics.mrr, 1);
  await assert.rejects(
    mcp.call("evaluate_retrieval", { ...data, corpusPath: other.file("docs") }),
    /outside the folder/,
  );
});

Deno.test("pool keeps unlabelled questions, starts from questions alone, and lists chunks", async () => {
  const hit = (id, text) => ({ id, text });
  using dir = folder({
    "labels.json": { q1: { a: 1 } },
    "questions.csv": "id,question\nq1,When is it paid?\nq2,How many seats?\nq3,Is there more?\n",
    "bare.csv": "question\nHow many seats?\n",
    "run.json": [
      { id: "q1", retrieved: [hit("a#1", "Paid in 30 days"), hit("a#2", "Ask support")] },
      { id: "q2", question: "How many seats?", retrieved: [hit("b#1", "Twelve seats")] },
    ],
  });
  const byDocument = await dir.run(["pool", "labels.json", "run.json", "--doc-id-pattern", "^(.*)#"]);
  assert.match(byDocument.stdout, /q1,a,1,,"Paid in 30 days\n\nAsk support",,\nq2,b,,How many seats\?,Twelve seats/);
  assert.match((await dir.run(["pool", "bare.csv", "run.json"])).stdout, /How many seats\?,b#1,,/);

  const alone = await dir.run(["pool", "questions.csv", "run.json", "--chunks", "--out", "todo.csv"]);
  assert.match(alone.stdout, /0 labels and 3 unjudged pairs/);
  assert.match(alone.stderr, /no label and no hit: q3/);
  dir.write("todo.csv", dir.read("todo.csv").replace("a#2,,", "a#2,1,").replace("a#1,,", "a#1,0,"));
  assert.equal((await dir.json(["retrieval", "todo.csv", "run.json"])).result.retrieval.metrics.mrr, 0.5);
  assert.match(
    (await dir.run(["pool", "todo.csv", "run.json", "--out", "next.csv"])).stdout,
    /2 labels and 1 unjudged/,
  );

  dir.write("misspelt.csv", "id,question,relevnt\nq1,When is it paid?,a\n");
  assertRefused(await dir.run(["pool", "misspelt.csv", "run.json"]), /misspelt.csv/);
});

Deno.test("pool replaces only a sheet that it wrote and nobody has edited", async () => {
  using dir = folder({
    "labels.json": { q: { a: 1 } },
    "run.json": { q: ["a", "b"] },
    "mine.csv": "query_id,doc_id\nq,a\n",
  });
  const pool = (out, ...flags) => dir.run(["pool", "labels.json", "run.json", "--out", out, ...flags]);
  assertRefused(await pool("mine.csv"), /pool did not write it/);
  await pool("todo.csv", "--depth", "1");
  assert.match((await pool("todo.csv")).stdout, /1 unjudged pair/);
  const edited = dir.read("todo.csv").replace(/,\n$/, ",ask legal\n");
  dir.write("todo.csv", edited);
  assertRefused(await pool("todo.csv"), /it has been edited/);
  assert.equal(dir.read("todo.csv"), edited);
});
