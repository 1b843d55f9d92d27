import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { gzipSync } from "node:zlib";
import { assertRefused, folder } from "../support/cli.ts";

const QRELS = "q1 0 é 2\nq1 0 b 1\nq2 0 c 1\n";
const RUN = "q1 Q0 x 1 3 t\nq2 Q0 c 1 1 t\nq1 Q0 é 2 2 t\n";

Deno.test("a run gives the same result plain, gzipped, with a BOM, as UTF-16 and from stdin", async () => {
  const utf16 = Buffer.from(`\uFEFF${RUN.replaceAll("\n", "\r\n")}`, "utf16le");
  const forms = {
    gzip: gzipSync(RUN),
    members: Buffer.concat([gzipSync(RUN.slice(0, 20)), gzipSync(RUN.slice(20))]),
    bom: `\uFEFF${RUN}`,
    utf16,
    utf16be: Buffer.from(utf16).swap16(),
    both: gzipSync(utf16),
  };
  using dir = folder({ qrels: QRELS, run: RUN, ...forms });
  const clean = await dir.json(["retrieval", "qrels", "run"]);
  assert.equal(clean.result.retrieval.metrics.mrr, 0.75);
  for (const name of Object.keys(forms)) assert.deepEqual(await dir.json(["retrieval", "qrels", name]), clean, name);
  assert.deepEqual(await dir.json(["retrieval", "qrels", "-"], { input: forms.gzip }), clean);
});

Deno.test("bytes that are not text are refused with the cause", async () => {
  const cases = [
    [gzipSync(RUN).subarray(0, -6), /gzip data is cut short/],
    [Buffer.from(RUN, "latin1"), /run:3: not valid UTF-8/],
    [Buffer.from(RUN, "utf16le"), /UTF-16 without a byte order mark|not valid UTF-8/],
    [gzipSync(RUN + `#${"-".repeat(99_999)}\n`.repeat(900)), /expands more than the limit/],
  ];
  for (const [run, message] of cases) {
    using dir = folder({ qrels: QRELS, run });
    assertRefused(await dir.run(["retrieval", "qrels", "run"]), message);
  }
});

Deno.test("flags choose metrics, cutoffs and scoring rules", async () => {
  using dir = folder({ qrels: `${QRELS}q3 0 d 0\n`, run: RUN });
  const metrics = async (...flags) =>
    (await dir.json(["retrieval", "qrels", "run", ...flags])).result.retrieval.metrics;
  assert.deepEqual(await metrics("--metrics", "Recall,MRR", "-k", "1,2"), {
    "recall@1": 0.5,
    "recall@2": 0.75,
    mrr: 0.75,
  });
  assert.deepEqual(await metrics("--metrics", "mrr", "--level", "2"), { mrr: 0.25 });
  assert.deepEqual(await metrics("--metrics", "mrr", "--empty-queries", "zero"), { mrr: 0.5 });
  for (
    const flags of [["-k", "0"], ["-k", "x"], ["--metrics", "ndgc@5"], ["--level", "0"], ["--order-by", "id"], [
      "--nope",
    ]]
  ) {
    assertRefused(await dir.run(["retrieval", "qrels", "run", ...flags]), /^error: /);
  }
});

Deno.test("several runs are compared on the first metric and named after their files", async () => {
  using dir = folder({ qrels: QRELS, "old.run": RUN, "new.v2.json": { q1: ["é"], q2: ["c"] }, "a/old.run": RUN });
  const { result } = await dir.json(["retrieval", "qrels", "old.run", "new.v2.json", "--metrics", "mrr,map"]);
  const { metric, winner, runnerUp, significant, wins, ties, losses, movers, summary } = result.comparison;
  assert.equal(result.retrieval, undefined);
  assert.deepEqual([metric, winner, runnerUp, significant, wins, ties, losses], [
    "mrr",
    "new.v2",
    "old",
    false,
    1,
    1,
    0,
  ]);
  assert.deepEqual(movers, [{ queryId: "q1", winner: 1, runnerUp: 0.5, delta: 0.5 }]);
  assert.match(summary, /cannot tell/);
  const twins = await dir.json(["retrieval", "qrels", "old.run", "a/old.run"]);
  assert.deepEqual(twins.result.comparison.configs.map(({ name }) => name), ["old", "a/old"]);
  assertRefused(await dir.run(["retrieval", "qrels", "old.run", "old.run"]), /duplicate name/);
  assertRefused(
    await dir.run(["retrieval", "qrels", "old.run", "a/old.run", "--fail-under", "mrr=0.1"]),
    /gate one run/,
  );
});

Deno.test("a run large enough for several threads scores exactly, and its faults keep their line", async () => {
  const queries = 2600;
  const depth = 100;
  const padding = "p".repeat(180);
  const block = (query) =>
    Array.from({ length: depth }, (_, at) => `q${query} Q0 ${padding}${at + 1} ${at + 1} ${depth - at} t\n`).join("");
  const ids = [...Array(queries).keys()];
  using dir = folder({
    qrels: ids.map((query) => `q${query} 0 ${padding}${query % depth + 1} 1\n`).join(""),
    run: ids.map(block).join(""),
  });
  const ranks = async () => {
    const { result } = await dir.json(["retrieval", "qrels", "run", "--metrics", "mrr"]);
    return result.retrieval.perQuery.map((
      { queryId, metrics },
    ) => [Number(queryId.slice(1)), Math.round(1 / metrics.mrr)])
      .sort((a, b) => a[0] - b[0]).map(([, rank]) => rank);
  };
  const expected = ids.map((query) => query % depth + 1);
  assert.deepEqual(await ranks(), expected);
  // Longer than a thread's buffer, at the start of the last query.
  const long = `q${queries - 1} Q0 ${"x".repeat(500_000)} 0 1000 t\n`;
  Deno.writeTextFileSync(dir.file("run"), ids.map(block).toSpliced(-1, 0, long).join(""));
  assert.deepEqual(await ranks(), expected.with(-1, depth + 1));
  Deno.writeTextFileSync(dir.file("run"), ids.map(block).join(""));
  Deno.writeTextFileSync(dir.file("run"), "q0 Q0 late 0 1000 t\n", { append: true });
  assert.deepEqual(await ranks(), expected.with(0, 2));
  Deno.writeTextFileSync(dir.file("run"), "q0 Q0 bad 0 oops t\n", { append: true });
  assertRefused(await dir.run(["retrieval", "qrels", "run"]), new RegExp(`run:${queries * depth + 2}: the score`));
});

Deno.test("a gzipped run large enough for a second thread reads whole, and its faults are told", async () => {
  const lines = Array.from({ length: 60_000 }, (_, at) => `q${at >> 6} Q0 d${at % 64}${"é".repeat(80)} 0 ${-at} t\n`);
  const stored = (text) => gzipSync(text, { level: 0 });
  const packed = stored(lines.join(""));
  using dir = folder({
    qrels: [...Array(900).keys()].map((query) => `q${query} 0 d${query % 64}${"é".repeat(80)} 1\n`).join(""),
    plain: lines.join(""),
    packed,
    cut: packed.subarray(0, -100),
    bad: stored(lines.with(100, "q1 Q0 d 0 oops t\n").join("")),
  });
  const resultOf = async (run) => (await dir.json(["retrieval", "qrels", run])).result.retrieval;
  assert.deepEqual(await resultOf("packed"), await resultOf("plain"));
  assertRefused(await dir.run(["retrieval", "qrels", "cut"]), /cut: the gzip data is cut short/);
  assertRefused(await dir.run(["retrieval", "qrels", "bad"]), /bad:101: the score/);
});

Deno.test("a large shuffled run gives the result of the grouped one, and one query's two tags are found", async () => {
  const queries = 500;
  const depth = 500;
  const padding = "p".repeat(190);
  // Ties, repeats, long ids and ranks, and every way in which a score is packed.
  const scores = [(at) => (depth - at >> 1) / 4, (at) => Math.fround(1 / (at + 3)), (at) => 1e4 / (at + 7)];
  const line = (query, at) =>
    `q${query} Q0 ${padding.repeat(at % 50 ? 1 : 2)}${at % 490} ${at * 5} ${scores[query % 3](at)} t${query % 2}\n`;
  const lines = Array.from({ length: queries * depth }, (_, at) => line(Math.floor(at / depth), at % depth));
  const shuffled = lines.map((_, at) => lines[at * 100_003 % lines.length]).join("");
  const judged = (query) => [query % 49 + 1, 77, 333].map((doc, at) => `q${query} 0 ${padding}${doc} ${at + 1}\n`);
  using dir = folder({
    qrels: [...Array(queries - 5).keys()].flatMap(judged).join(""),
    grouped: lines.join(""),
    shuffled,
    twoTags: `late Q0 a 1 2 first\n${shuffled}late Q0 b 2 1 second\n`,
  });
  const resultOf = async (run) => (await dir.json(["retrieval", "qrels", run, "--metrics", "map"])).result.retrieval;
  const expected = await resultOf("grouped");
  assert.equal(expected.facts.repeatedRows, (queries - 5) * 9);
  assert.deepEqual(await resultOf("shuffled"), expected);
  const refusal = new RegExp(`twoTags:${lines.length + 2}: the query "late" is under two tags`);
  assertRefused(await dir.run(["retrieval", "qrels", "twoTags"]), refusal);
});

Deno.test("retrieval and compare read the files that they share once, so those may be pipes", async () => {
  const suite = (qrels, run, compare) =>
    JSON.stringify({
      retrieval: { qrels, run, orderBy: "score" },
      compare: { configs: [{ name: "new", run }, { name: "old", run: "old.run" }], ...compare },
    });
  const inputs = { qrels: "q1 0 a 1\nq2 0 b 1\n", run: "q1 Q0 x 1 1 t\nq1 Q0 a 2 2 t\nq2 Q0 b 1 1 t\n" };
  using dir = folder({
    ...inputs,
    "old.run": "q1 Q0 a 1 1 t\n",
    "files.json": suite("qrels", "run"),
    "qrels.json": suite("/dev/stdin", "run"),
    "run.json": suite("qrels", "/dev/stdin"),
    "by_rank.json": suite("qrels", "run", { orderBy: "rank" }),
  });
  const scored = async (name, input) => {
    const { result } = await dir.json(["run", name], { input });
    return [result.retrieval, result.comparison];
  };
  const expected = await scored("files.json");
  for (const [name, input] of Object.entries(inputs)) assert.deepEqual(await scored(`${name}.json`, input), expected);
  const [retrieval, byRank] = await scored("by_rank.json");
  assert.deepEqual(retrieval, expected[0]);
  assert.notDeepEqual(byRank.perQuery, expected[1].perQuery);
});

Deno.test("stdin cannot stand for two inputs", async () => {
  using dir = folder();
  assertRefused(await dir.run(["retrieval", "-", "-"], { input: QRELS }), /stdin can be read only once/);
});
