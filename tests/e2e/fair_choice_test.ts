import assert from "node:assert/strict";
import { openPage } from "../support/browser.ts";
import { assertRefused, folder } from "../support/cli.ts";

const IDS = Array.from({ length: 60 }, (_, at) => `q${at}`);
const LABELS = IDS.map((id) => ({ id, snippets: ["the answer"] }));

/** Twelve chunks of one size for each query, with the answer at the rank that `rankOf` gives. */
function runOf(size, rankOf, fields = {}) {
  return IDS.map((id, query) => ({
    id,
    ...fields,
    retrieved: Array.from({ length: 12 }, (_, at) => ({
      id: `c${at}`,
      text: (at + 1 === rankOf(query) ? "the answer " : "").padEnd(size, "x"),
    })),
  }));
}
const FILES = { "labels.json": LABELS, "small.json": runOf(100, () => 7), "large.json": runOf(500, () => 3) };

Deno.test("large chunks win at one k, and small ones at one amount of text", async () => {
  using dir = folder(FILES);
  const compared = async (metric) =>
    (await dir.json(["retrieval", "labels.json", "small.json", "large.json", "--metrics", metric])).result.comparison;
  assert.equal((await compared("recall@5")).winner, "large");
  const { configs, summary } = await compared("recall@1499chars");
  const shown = configs.map(({ name, interval, context_chars }) => [name, interval.mean, context_chars]);
  assert.deepEqual(shown, [["small", 1, 1200], ["large", 0, 1000]]);
  assert.doesNotMatch(summary, /cheape/);
});

Deno.test("a cutoff in characters counts whole hits, can be gated, and needs their text", async () => {
  using dir = folder({ ...FILES, "ids.json": { q0: { b: 1 } }, "bare.txt": "q0 Q0 a 1 2 r\nq0 Q0 b 2 1 r\n" });
  const gate = (chars) => dir.run(["retrieval", "labels.json", "large.json", "--fail-under", `recall@${chars}chars=1`]);
  assert.deepEqual([(await gate(1500)).code, (await gate(1499)).code], [0, 1]);
  const byIds = ["retrieval", "ids.json", "bare.txt", "--metrics", "precision@5chars,precision@2chars"];
  assertRefused(await dir.run(byIds), /precision@5chars counts characters, and the hit "a" has no text/);
  dir.write("corpus.json", { a: "one", b: "to" });
  const { metrics } = (await dir.json([...byIds, "--corpus", "corpus.json"])).result.retrieval;
  assert.deepEqual(metrics, { "precision@5chars": 0.5, "precision@2chars": 0 });
});

Deno.test("each config has its own k, and the cheapest within the margin is named", async () => {
  const configs = [{ name: "large", run: "large.json" }, { name: "small", run: "small.json", k: 8 }];
  using dir = folder({
    ...FILES,
    "evalsmith.yaml": { compare: { qrels: "labels.json", metric: "recall@3", configs } },
  });
  const { comparison } = (await dir.json(["run"])).result;
  assert.partialDeepStrictEqual(comparison, { metric: "recall@k", cheapest: "small", margin: 0.1 });
  assert.deepEqual(comparison.configs.map(({ k, context_chars }) => [k, context_chars]), [[3, 1500], [8, 800]]);
  assert.match(
    (await dir.json(["run", "--margin", "0.01"])).result.comparison.summary,
    /tie .* Of those that tie, small is the cheapest/,
  );

  await dir.run(["run", "--report", "page.html"]);
  await using page = await openPage(dir.file("page.html"));
  const plot = page.getByRole("img", { name: /recall@k against context/i });
  await plot.locator("g g", { hasText: /^small: 1\.0+, 800 chars/ }).waitFor();

  dir.write("large.json", runOf(500, () => 3, { cost_usd: 0.001 }));
  dir.write("small.json", runOf(100, () => 7, { cost_usd: 0.002 }));
  assert.equal((await dir.json(["run"])).result.comparison.cheapest, undefined);
});

Deno.test("ten configs take at most 25 lines", async () => {
  const runs = Array.from(
    { length: 10 },
    (_, at) => [`run${at}.json`, runOf(200 - at, (query) => query < 2 * at ? 0 : 1)],
  );
  using dir = folder({ ...FILES, ...Object.fromEntries(runs) });
  const { stdout } = await dir.run(["retrieval", "labels.json", ...runs.map(([name]) => name)]);
  assert.match(stdout, /run0 .* best\n.*run1 .* cannot tell[^]*run9 .* worse/);
  assert.ok(stdout.trimEnd().split("\n").length <= 25, stdout);
});

Deno.test("misses are counted at the cutoff in hand, over all of a query's labels", async () => {
  const docs = (prefix, length) => Array.from({ length }, (_, at) => prefix + at);
  using dir = folder({
    ...FILES,
    "many.json": { q: [...docs("late", 12), ...docs("lost", 30)] },
    "deep.json": { q: [...docs("other", 10), ...docs("late", 12)] },
  });
  for (const flags of [["--metrics", "recall@5"], ["--fail-under", "recall@5=0.5"]]) {
    const { stdout } = await dir.run(["retrieval", "labels.json", "small.json", ...flags, "--verbose"]);
    assert.match(stdout, /outside the top 5: 60 ranked too low \(try a reranker\), 0 never retrieved\./);
  }
  const { stdout } = await dir.run(["retrieval", "many.json", "deep.json", "--verbose"]);
  assert.match(stdout, /12 ranked too low; 30 never retrieved/);
});

Deno.test("a pattern that is a little slow on each of many ids is stopped", async () => {
  const hits = (query) => Array.from({ length: 100 }, (_, at) => `${"a".repeat(20)}-${query}-${at}`);
  const ids = Array.from({ length: 400 }, (_, at) => `q${at}`);
  using dir = folder({ "labels.json": { q0: ["a"] }, "run.json": Object.fromEntries(ids.map((id) => [id, hits(id)])) });
  dir.write("labels.json", Object.fromEntries(ids.map((id) => [id, ["a"]])));
  assertRefused(
    await dir.run(["retrieval", "labels.json", "run.json", "--doc-id-pattern", "^(a+)+$"]),
    /takes too long/,
  );
});
