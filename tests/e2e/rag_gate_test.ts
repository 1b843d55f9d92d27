import assert from "node:assert/strict";
import { assertRefused, folder } from "../support/cli.ts";

const GATE = ["retrieval", "labels.json", "run.json", "--baseline-run", "main.json", "--fail-on-drop", "recall@1=0.02"];

Deno.test("a failed drop gate names the question and what it lost, in every text format", async () => {
  using dir = folder({
    "labels.json": [{ id: "q", question: "Refunds?", relevant_ids: ["a", "b"], snippets: ["30 days"] }],
    "main.json": { q: [{ id: "a", text: "In 30 days." }, { id: "b", text: "By card." }] },
    "run.json": { q: [{ id: "x", text: "Plans." }, { id: "b", text: "By card." }] },
  });
  const cause = 'q  Refunds?\n      "a" was at rank 1, and is no longer retrieved\n';
  const { code, stdout } = await dir.run([...GATE, "--report", "r.md", "--report", "r.xml"]);
  assert.equal(code, 1);
  assert.ok(stdout.includes(cause), stdout);
  for (const name of ["r.md", "r.xml"]) assert.match(dir.read(name), /Refunds\?.*no longer retrieved/);
  const weak = await dir.run(["retrieval", "labels.json", "main.json", "--metrics", "recall@1", "--verbose"]);
  assert.match(weak.stdout, /relevant at 1; 1 past the cutoff, at 2/);
  const bySnippets = await dir.run([...GATE, "--labels", "snippets"]);
  assert.match(bySnippets.stdout, /"30 days" is no longer retrieved/);
});

const SCORE = ["retrieval", "labels.csv", "run.json", "--metrics", "recall@5"];

Deno.test("numbered columns all count, and a padded question finds its labels", async () => {
  using dir = folder({ "run.json": [{ question: "Refunds? ", retrieved: [{ id: "a", text: "a card" }] }] });
  const singular = ["snippet,snippet 2", "Snippet 1,Snippet 2", "expected source,expected_source_2"];
  const plural = ["Relevant docs,Relevant docs 2", "relevant_docs,Relevant doc 2", "snippets,snippets.1"];
  for (const columns of [...singular, ...plural]) {
    dir.write("labels.csv", `question,${columns}\nRefunds? ,a,b\n`);
    assert.equal((await dir.json(SCORE)).result.retrieval.metrics["recall@5"], 0.5, columns);
  }
  dir.write("labels.csv", "question,relevant_doc,relevant_docs (2),relevant\nRefunds?,a,b,yes\n");
  assert.equal((await dir.json(SCORE)).result.retrieval.metrics["recall@5"], 0.5);
  for (
    const columns of [
      "expected_docs,relevant_docs 2",
      "relevant_doc 1,grade 1",
      "relevant_docs 2,grades",
      "relevant,relevant 2",
    ]
  ) {
    dir.write("labels.csv", `question,${columns}\nRefunds?,a,[0]\n`);
    assertRefused(await dir.run(SCORE), /cannot tell how to combine/);
  }
  dir.write("labels.csv", "question,doc_id,relevant_1,relevant_2\nRefunds?,a,1,0\n");
  assertRefused(await dir.run(SCORE), /no grade column/);
  dir.write("labels.csv", "question,doc_id,snippet,grade\nRefunds?,a,card,1\nRefunds?,a,card,0\n");
  assertRefused(await dir.run([...SCORE, "--labels", "snippets"]), /conflicting grades/);
  dir.write("labels.csv", "question,category,where\nRefunds?,billing,a\n");
  assertRefused(await dir.run(SCORE), /no labels .* Name them "relevant_ids".* category, where/);
});

Deno.test("a search that failed, and snippets that no hit holds, are no score", async () => {
  const ids = [..."12345"];
  const run = (fields) => ids.map((id) => ({ id, retrieved: [{ text: "By card." }], ...id === "2" && fields }));
  const labels = (snippet) => `id,snippet\n${ids.map((id) => `${id},${snippet}`).join("\n")}`;
  using dir = folder({ "labels.csv": labels("card"), "run.json": run({ retrieved: [], error: "timed out" }) });
  assertRefused(await dir.run(SCORE), /has the error "timed out"/);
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

const hitsFor = (questions) => questions.map((question) => ({ question, retrieved: [{ id: "a", text: "By card." }] }));

Deno.test("questions of main's run that were reworded or deleted need accepting", async () => {
  using dir = folder({ "main.json": hitsFor([..."0123456789"]) });
  const askingToday = (questions, ...flags) => {
    dir.write("labels.json", [...questions].map((question) => ({ question, relevant_ids: ["a"] })));
    dir.write("run.json", hitsFor([...questions]));
    return dir.run([...GATE, ...flags]);
  };
  for (const questions of ["xyz3456789", "3456789"]) {
    assertRefused(await askingToday(questions), /lack 3 of the 10 queries in main's run/);
  }
  assertRefused(await askingToday("123456789"), /lack 1 of the 10/, /--accept-changes/);
  assert.match((await askingToday("23456789", "--accept-changes")).stdout, /^PASS: [^]*lack 2 of the 10 queries/m);
  // Queries with no labels that both runs have were not removed.
  dir.write("labels.json", { 0: ["a"] });
  dir.write("run.json", hitsFor([..."0123456789"]));
  assert.equal((await dir.run(GATE)).code, 0);
});

Deno.test("the verdict names the queries that were not answered or not scored", async () => {
  using dir = folder({
    "labels.csv": 'question,relevant_docs,snippet\np,a,card\nq,a,card\nr,a,card\ns,"a, b",\n',
    "run.json": [...hitsFor(["p"]), { question: "q", retrieved: [] }],
  });
  const { stdout } = await dir.run([...SCORE, "--labels", "snippets", "--fail-under", "recall@5=0.3"]);
  assert.match(
    stdout,
    /^PASS: .*\s+1 query missing from the run \(r\).\s+1 query with no results \(q\).\s+1 query not scored, having no snippet/m,
  );
  dir.write("labels.csv", "question,relevant_docs,snippet\np,a,card\nq,,card\n");
  assertRefused(await dir.run(SCORE), /leave out the queries that have only snippets \(q\)/);
  assert.equal((await dir.json([...SCORE, "--labels", "ids"])).result.retrieval.queries, 1);
  assert.equal((await dir.run(["pool", "labels.csv", "run.json"])).code, 0);
});

Deno.test("a sheet with names of its own is told which they are", async () => {
  using dir = folder({ "run.json": hitsFor(["Refunds?"]), "empty.jsonl": "" });
  for (
    const [sheet, message] of [
      ["Golden set\n#,Question,Answer quote\n1,Refunds?,card\n", /labels.csv:3: no labels .*answer_quote/],
      ["Question,Source documents\nRefunds?,a\n", /no labels .*source_documents/],
      [
        "User question,Relevant docs,Evidence\nRefunds?,a,card\n",
        /no snippets .* Name their column "snippets".* evidence/,
      ],
    ]
  ) {
    dir.write("labels.csv", sheet);
    assertRefused(await dir.run([...SCORE, "--labels", "snippets"]), message);
  }
  assertRefused(await dir.run(["retrieval", "labels.csv", "empty.jsonl", "--doc-id", "source"]), /the file is empty/);
});

Deno.test("--explain takes a few words that only one question holds", async () => {
  const questions = ["Why can’t I pay?", "Can I pay late?"];
  using dir = folder({
    "labels.csv": `question,snippet\n${questions.join(",card\n")},card`,
    "run.json": hitsFor(questions),
  });
  assert.equal((await dir.json([...SCORE, "--explain", "can't i"])).result.retrieval.explain, questions[0]);
  assertRefused(await dir.run([...SCORE, "--explain", "I pay"]), /could be "Can I pay late\?"/);
});
