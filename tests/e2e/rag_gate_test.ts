import assert from "node:assert/strict";
import { assertRefused, folder } from "../support/cli.ts";

const GATE = ["retrieval", "labels.json", "run.json", "--baseline-run", "main.json", "--fail-on-drop", "recall@1=0.02"];

Deno.test("a failed drop gate names the question and what it lost, in every text format", async () => {
  using dir = folder({
    "labels.json": [{ id: "q", question: "Refunds?", relevant_ids: ["a", "b"], snippets: ["30 days"] }],
    "main.json": { q: [{ id: "a", text: "In 30 days." }, { id: "b", text: "By card." }] },
    "run.json": { q: [{ id: "x", text: "Plans." }, { id: "b", text: "By card." }] },
  });
  const cause = 'q (Refunds?). Baseline: "a" at rank 1, "b" at rank 2. Now: "b" at rank 2, "a" never retrieved.';
  const { code, stdout } = await dir.run([...GATE, "--report", "r.md", "--report", "r.xml"]);
  assert.equal(code, 1);
  assert.ok(stdout.includes(cause), stdout);
  for (const name of ["r.md", "r.xml"]) assert.match(dir.read(name), /Refunds\?.*never retrieved/);
  const weak = await dir.run(["retrieval", "labels.json", "main.json", "--metrics", "recall@1"]);
  assert.match(weak.stdout, /relevant at 1; 1 past the cutoff, at 2/);
  const bySnippets = await dir.run([...GATE, "--labels", "snippets"]);
  assert.match(bySnippets.stdout, /Baseline: found at rank 1\. Now: "30 days" never retrieved/);
});

const SCORE = ["retrieval", "labels.csv", "run.json", "--metrics", "recall@5"];

Deno.test("numbered columns all count, and a padded question finds its labels", async () => {
  using dir = folder({ "run.json": [{ question: "Refunds? ", retrieved: [{ id: "a", text: "a card" }] }] });
  for (const columns of ["snippet,snippet 2", "Snippet 1,Snippet 2", "expected source,expected_source_2"]) {
    dir.write("labels.csv", `question,${columns}\nRefunds? ,a,b\n`);
    assert.equal((await dir.json(SCORE)).result.retrieval.metrics["recall@5"], 0.5, columns);
  }
  dir.write("labels.csv", "question,category,where\nRefunds?,billing,a\n");
  assertRefused(await dir.run(SCORE), /no labels .* "category", "where"\. Name them "relevant_ids"/);
});

Deno.test("a search that failed, and snippets that no hit holds, are no score", async () => {
  const ids = [..."12345"];
  const run = (fields) => ids.map((id) => ({ id, retrieved: [{ text: "By card." }], ...id === "2" && fields }));
  const labels = (snippet) => `id,snippet\n${ids.map((id) => `${id},${snippet}`).join("\n")}`;
  using dir = folder({ "labels.csv": labels("card"), "run.json": run({ retrieved: [], error: "timed out" }) });
  assertRefused(await dir.run(SCORE), /no hits and the error "timed out"/);
  dir.write("run.json", run({ retrieved: [], error: null }));
  assert.equal((await dir.json(SCORE)).result.retrieval.metrics["recall@5"], 0.8);
  dir.write("run.json", run({}));
  dir.write("labels.csv", labels("You may pay by card"));
  assertRefused(await dir.run(SCORE), /no hit holds any snippet.*"By card."/);
});

Deno.test("a new question that main's run lacks cannot hide a drop", async () => {
  using dir = folder({
    "labels.json": { kept: ["a"], broken: ["a"], added: ["a"] },
    "main.json": { kept: ["a"], broken: ["a"] },
    "run.json": { kept: ["a"], broken: ["x"], added: ["a"] },
  });
  const { code, result: { baseline } } = await dir.json(GATE);
  assert.deepEqual([code, baseline.gates[0].change], [1, -0.5]);
  assert.deepEqual(baseline.unpaired, [{ section: "retrieval", id: "added", reason: "added" }]);
});

Deno.test("a snippet that a chunk's edge cuts is told from one that was never retrieved", async () => {
  const snippets = ["within 30 days of the charge", "back to the original card", "five working days", "a VAT number"];
  const texts = ["Write Within\n30 days ", "original card. It takes five working", "five working days", "Add a VAT"];
  using dir = folder({ labels: [{ id: "q", snippets }], run: { q: texts.map((text) => ({ text })) } });
  const { result: { retrieval } } = await dir.json(["retrieval", "labels", "run", "--report", "r.md"]);
  assert.deepEqual(retrieval.perQuery[0].missed.map(({ cut }) => cut), [true, true, undefined]);
  assert.partialDeepStrictEqual(retrieval.facts, { neverRetrieved: 3, cutSnippets: 2 });
  assert.equal(retrieval.metrics["recall@5"], 0.25);
  assert.match(dir.read("r.md"), /2 cut by a chunk's edge.*1 never retrieved/);
});

Deno.test("runs of two chunk sizes are each read with their own corpus", async () => {
  using dir = folder({
    "labels.json": [{ id: "q", snippets: ["30 days"], relevant_ids: ["x"] }],
    "main.json": { q: ["a#0"] },
    "run.json": { q: ["a#0", "a#1"] },
    "large.json": { "a#0": "Refunds take 30 days." },
    "small.json": { "a#0": "Refunds take", "a#1": "30 days." },
  });
  const both = ["labels.json", "run.json", "main.json", "--corpus", "small.json", "--corpus", "large.json"];
  const { result } = await dir.json(["retrieval", ...both, "--labels", "snippets", "--metrics", "mrr"]);
  assert.equal(result.comparison.winner, "main");
  const byIds = await dir.json(["retrieval", ...both]);
  const excerpts = byIds.result.comparison.perQuery[0].evidence.map(({ top }) => top[0].excerpt);
  assert.deepEqual(excerpts.sort(), ["Refunds take", "Refunds take 30 days."]);
  assert.match((await dir.run(["pool", ...both])).stdout, /a#1,,,30 days/);
  assertRefused(await dir.run(["retrieval", ...both, "--corpus", "large.json"]), /3 times for 2 runs/);

  const corpora = ["--labels", "snippets", "--corpus", "small.json", "--baseline-corpus", "large.json"];
  assert.equal((await dir.run([...GATE, ...corpora])).code, 1);
  assertRefused(await dir.run([...GATE, ...corpora, "--report", "large.json"]), /read that/);
});
