import assert from "node:assert/strict";
import { assertAccessible, dropFiles, openPage, rowsOf } from "../support/browser.ts";
import { assertRefused, folder, ROOT } from "../support/cli.ts";

/** Four commits whose names are out of order: "b" breaks at the second, "c" is added at the third and "a" breaks last. */
async function stored() {
  const dir = folder({ "results/notes.json": { about: "no result" } });
  const commits = [
    ["zeta", { a: ["x"], b: ["x"] }],
    ["beta", { a: ["x"], b: ["y"] }],
    ["omega", { a: ["x"], b: ["y"], c: ["x"] }],
    ["alpha", { a: ["y"], b: ["y"], c: ["x"] }],
  ];
  for (const [commit, run] of commits) {
    dir.write("labels.json", Object.fromEntries(Object.keys(run).map((id) => [id, { x: 1 }])));
    dir.write("run.json", run);
    const flags = ["--fail-under", "recall@1=0.5", "--commit", commit, "--report", `results/${commit}.json`];
    await dir.run(["retrieval", "labels.json", "run.json", ...flags]);
  }
  return dir;
}

Deno.test("a result records its commit only when it is given one", async () => {
  using dir = folder({ "labels.json": { q: { x: 1 } }, "run.json": { q: ["x"] } });
  const score = (env) => dir.json(["retrieval", "labels.json", "run.json"], { env });
  assert.equal((await score({ CI_COMMIT_SHA: "abc" })).result.commit, "abc");
  assert.equal((await score()).stdout, (await score()).stdout);
});

Deno.test("a history has a row for each commit, marks changed cases and says where each case broke", async () => {
  using dir = await stored();
  const { code, result: { commits, tracks: [track] } } = await dir.json(["report", "results"]);
  assert.equal(code, 0);
  assert.deepEqual(commits.map(({ label, status }) => `${label} ${status}`), [
    "zeta pass",
    "beta pass",
    "omega pass",
    "alpha fail",
  ]);
  assert.deepEqual(track.series[0], { name: "recall@1", values: [1, 0.5, 2 / 3, 1 / 3] });
  assert.deepEqual(track.changes, ["", "", "1 added", ""]);
  assert.deepEqual(track.broken.map(({ id, at }) => [id, commits[at].label]), [["a", "alpha"], ["b", "beta"]]);
  for (const format of ["table", "markdown"]) {
    const { stdout } = await dir.run(["report", "results/alpha.json", "results/zeta.json", "--format", format]);
    assert.match(stdout, /went from 1\.0+ at zeta to 0\.3+ at alpha/);
  }
  assertRefused(await dir.run(["report", "results", "--fail-under", "mrr=1"]), /takes no gates/);
  assertRefused(await dir.run(["report", "results", "--report", "results/zeta.json"]), /this run read that file/);
  dir.write("results/torn.json", dir.read("results/zeta.json").slice(0, 300));
  assertRefused(await dir.run(["report", "results"]), /torn.json: not a whole evalsmith result/);

  await dir.run(["report", "results/zeta.json", "results/omega.json", "--report", "history.html"]);
  await using page = await openPage(dir.file("history.html"));
  assert.equal(await page.getByRole("img", { name: /^recall@1 by commit/ }).locator("circle").count(), 2);
  assert.deepEqual((await rowsOf(page, "Cases that broke"))[0].slice(0, 2), ["b", "omega"]);
  await assertAccessible(page);

  await dir.run(["report", "--viewer", "viewer.html"]);
  await using viewer = await openPage(dir.file("viewer.html"));
  await dropFiles(viewer, { "1.json": dir.read("results/beta.json"), "2.json": dir.read("results/zeta.json") });
  await viewer.getByLabel("Report, of 2").selectOption({ label: "History of these reports" });
  await viewer.getByText(/went from 1\.0+ at zeta to 0\.50+ at beta/).waitFor();
});

Deno.test("sweeps of several commits, and results from before commits, have a history too", async () => {
  const rows = Deno.readTextFileSync(`${ROOT}/tests/stored/runs_v1.jsonl`).trim().split("\n").map((line) =>
    JSON.parse(line)
  );
  const sweep = (commit, change) =>
    rows.map((row) => `${JSON.stringify({ ...row, ...change(row), sweep: { ...row.sweep, commit } })}\n`).join("");
  const { qid, model } = rows.find(({ passed }) => passed);
  using dir = folder({
    "runs_1.jsonl": sweep("one", () => ({})),
    "runs_2.jsonl": sweep("two", (row) => row.qid === qid && row.model === model && { passed: false }),
  });
  const { tracks } = (await dir.json(["report", "runs_1.jsonl", "runs_2.jsonl"])).result;
  const broke = tracks.flatMap(({ broken }) => broken).filter(({ was }) => was !== null);
  assert.deepEqual(broke.map(({ id, at }) => [id, at]), [[qid, 1]]);
  assert.ok(tracks[0].series.some(({ name, isBudget }) => name === "tokens" && isBudget));
  const old = ["result_v1.json", "e7e3c7f/result.json"].map((name) => `${ROOT}/tests/stored/${name}`);
  assert.equal((await dir.json(["report", ...old])).result.commits.length, 2);
});
