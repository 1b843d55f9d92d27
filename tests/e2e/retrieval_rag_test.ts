import assert from "node:assert/strict";
import { assertRefused, folder } from "../support/cli.ts";
import { stdioClient } from "../support/mcp_client.ts";

const FILES = {
  "qrels.json": { q: { a: 1, b: 0 } },
  "old.json": { q: ["a", "b"], extra: ["a"] },
  "new.json": { q: ["=new", "a"] },
  "queries.json": [{ id: "q", text: "+Why?", category: "billing" }],
  "corpus.json": { a: "About a", "=new": "@SUM(1), and more" },
};
const TEXTS = ["--queries", "queries.json", "--corpus", "corpus.json"];

Deno.test("a comparison explains a query on both sides, and warns of unjudged results", async () => {
  using dir = folder(FILES);
  const { stdout } = await dir.run(["retrieval", "qrels.json", "old.json", "new.json", ...TEXTS, "--explain", "q"]);
  const { summary } = (await dir.json(["retrieval", "qrels.json", "old.json", "new.json"])).result.comparison;
  assert.match(summary, /could explain the gap: 50% of the top 10 of new is judged, against 100%/);
  assert.match(stdout, /\+Why\?[^]*\nold · [^]*About a[^]*\nnew · [^]*\d\. =new/);
  assertRefused(await dir.run(["retrieval", "qrels.json", "old.json", "--explain", "z"]), /"z" is not in qrels.json/);
});

Deno.test("every format says what was left out, and the settings", async () => {
  using dir = folder(FILES);
  for (const format of ["table", "markdown", "junit"]) {
    const { stdout } = await dir.run([
      "retrieval",
      "qrels.json",
      "old.json",
      "--judged-only",
      "--verbose",
      "--format",
      format,
    ]);
    assert.match(stdout, /judgedOnly true[^]*1 query only in the run/, format);
  }
});

Deno.test("a pooled sheet is inert, scores as the labels did, and filled in is the new qrels", async () => {
  using dir = folder(FILES);
  const pool = ["pool", "qrels.json", "old.json", "new.json", ...TEXTS, "--depth", "10", "--out", "todo.csv"];
  assert.match((await dir.run(pool)).stdout, /2 labels and 2 unjudged pairs/);
  assert.match(dir.read("todo.csv"), /q,'=new,,'\+Why\?,"'@SUM\(1\), and more"/);
  const scored = async (...args) => (await dir.json(["retrieval", ...args])).result.retrieval;
  assert.deepEqual(await scored("todo.csv", "new.json"), {
    ...await scored("qrels.json", "new.json", ...TEXTS.slice(0, 2)),
    skippedQueries: ["extra"],
  });
  assert.equal((await dir.run(pool)).code, 0);
  dir.write("todo.csv", dir.read("todo.csv").replace("'=new,,", "'=new,yes,"));
  assert.equal((await scored("todo.csv", "new.json")).metrics.mrr, 1);
  assertRefused(await dir.run(pool), /todo.csv: it has been edited/);
});

Deno.test("over MCP, the explained query survives the cut", async () => {
  using dir = folder();
  await using mcp = await stdioClient({ cwd: dir.path });
  const qrels = Array.from({ length: 300 }, (_, at) => ({ id: `q${at}`, snippets: ["30 days"] }));
  const run = qrels.map(({ id }) => ({ id, retrieved: [id === "q7" ? "good" : "bad"] }));
  const corpus = { good: "Within 30 days", bad: "Plans" };
  const { perQuery } = await mcp.call("evaluate_retrieval", { qrels, run, corpus, explain: "q7" });
  assert.partialDeepStrictEqual(perQuery[0], { queryId: "q7", top: [{ id: "good", grade: 1, excerpt: corpus.good }] });
  const configs = [{ name: "a", run }, { name: "b", run }];
  const comparison = await mcp.call("compare_configs", { qrels, configs, corpus, explain: "q7" });
  assert.deepEqual([comparison.metric, comparison.perQuery[0].evidence.length], ["recall@10", 2]);
});

Deno.test("a failed drop gate says when unjudged results could explain it", async () => {
  using dir = folder(FILES);
  const against = ["--baseline-run", "old.json", "--fail-on-drop", "mrr=0"];
  const { code, stdout } = await dir.run(["retrieval", "qrels.json", "new.json", ...against]);
  assert.equal(code, 1);
  assert.match(stdout, /^FAIL: .*\n +unjudged results could explain the gap: 50% of the top 10 of this run is judged/m);
});
