import assert from "node:assert/strict";
import { assertClose } from "../support/assert.ts";
import { assertRefused, folder } from "../support/cli.ts";

const byQuery = (values) => Object.fromEntries(values.map((value, index) => [`q${index}`, value]));
const qrelsOf = (queries) => byQuery(Array(queries).fill(["a"]));
/** A run that has the relevant document at these ranks. */
const runOf = (...ranks) => byQuery(ranks.map((rank) => [...Array(rank - 1).keys(), "a"]));

async function withBaseline(queries) {
  const dir = folder({ qrels: qrelsOf(queries), run: runOf(...Array(queries).fill(1)) });
  const args = ["retrieval", "qrels", "run", "--metrics", "mrr"];
  await dir.run([...args, "--report", "main.json"]);
  const against = (run, ...flags) => {
    dir.write("run", run);
    return [...args, "--baseline", "main.json", ...flags];
  };
  return Object.assign(dir, { against });
}

Deno.test("a drop gate without a tolerance fails on a significant drop only", async () => {
  using dir = await withBaseline(8);
  const steady = await dir.json(dir.against(runOf(2, 2, 2, 2, 2, 1, 1, 1), "--fail-on-drop", "MRR"));
  assert.equal(steady.code, 1);
  assert.partialDeepStrictEqual(steady.result.baseline.gates, [{
    metric: "mrr",
    change: -2.5 / 8,
    pValue: 1 / 32,
    passed: false,
  }]);
  const few = await dir.json(dir.against(runOf(4, 2, 1, 1, 1, 1, 1, 1), "--fail-on-drop", "mrr"));
  assert.equal(few.code, 0);
  assert.deepEqual(few.result.baseline.losses.map(({ id, after }) => [id, after]), [["q0", 0.25], ["q1", 0.5]]);
});

Deno.test("a tolerance decides alone, and every format shows the change", async () => {
  using dir = await withBaseline(4);
  const run = runOf(2, 1, 1, 1);
  assert.equal((await dir.run(dir.against(run, "--fail-on-drop", "mrr=0.125"))).code, 0);
  for (const format of ["table", "markdown", "junit"]) {
    const { code, stdout } = await dir.run(
      dir.against(run, "--fail-on-drop", "mrr=0.12", "--format", format, "--verbose"),
    );
    assert.equal(code, 1);
    for (const part of [/-0\.125/, /-0\.375 to 0\.000/, /q0/, /mrr fell from 1.000 to 0.875/]) {
      assert.match(stdout, part);
    }
  }
});

Deno.test("cases too few to be significant fail a gate with no tolerance when they break", async () => {
  using dir = await withBaseline(4);
  assert.equal((await dir.run(dir.against(runOf(2, 1, 1, 1), "--fail-on-drop", "mrr"))).code, 0);
  const { code, result } = await dir.json(dir.against({ ...runOf(1, 1, 1, 1), q0: ["x"] }, "--fail-on-drop", "mrr"));
  assert.deepEqual([code, result.baseline.gates[0].broken], [1, { count: 1, ids: ["q0"], mended: 0 }]);
});

Deno.test("added and changed judgments are listed, and only a removed one needs accepting", async () => {
  using dir = await withBaseline(5);
  dir.write("qrels", { q0: ["a"], q1: ["a", "new"], q3: ["a"], q4: ["a"], q9: ["a"] });
  const args = dir.against(runOf(1, 1, 1, 1, 1), "--fail-on-drop", "mrr=0", "--report", "main.json");
  assertRefused(await dir.run(args), /1 edited or removed query \(q2\)/, /--accept-changes/);
  const { code, result } = await dir.json([...args, "--accept-changes"]);
  assert.deepEqual([code, result.baseline.changes[0].paired], [0, 3]);
  assert.deepEqual(result.baseline.unpaired.map(({ id, reason }) => `${id} ${reason}`), [
    "q1 changed",
    "q9 added",
    "q2 removed",
  ]);
  assert.deepEqual(JSON.parse(dir.read("main.json")), result);
});

Deno.test("a baseline that cannot be compared is exit 2 and says why", async () => {
  using dir = await withBaseline(6);
  const run = runOf(1, 1, 1, 1, 1, 1);
  const stored = JSON.parse(dir.read("main.json"));
  assertRefused(
    await dir.run(dir.against(run, "--empty-queries", "zero")),
    /emptyQueries was "skip" and is now "zero"/,
  );
  assertRefused(await dir.run(dir.against(run, "--fail-on-drop", "map=0")), /drop gate on map: the baseline lacks it/);
  const others = [
    [{ ...stored, formatVersion: 2 }, /newer than this release/],
    [{ ...stored, retrieval: { ...stored.retrieval, omitted: { perQuery: 3 } } }, /cut short/],
    [run, /not an evalsmith result/],
  ];
  for (const [content, message] of others) {
    dir.write("main.json", content);
    assertRefused(await dir.run(dir.against(run)), message);
  }
  dir.write("main.json", stored);
  dir.write("qrels", { other: ["a"] });
  assertRefused(await dir.run(dir.against({ other: ["a"] })), /shares nothing/);
});

Deno.test("a suite's drop gates need a baseline, or none for a first run", async () => {
  using dir = folder({ qrels: qrelsOf(1), run: runOf(1) });
  for (const written of ["[mrr=0.1, map]", "{ mrr: 0.1, map: null }"]) {
    dir.write("evalsmith.yaml", `retrieval: { qrels: qrels, run: run }\nfailOnDrop: ${written}`);
    assertRefused(await dir.run(["run"]), /mrr, map needs a stored result/, /--baseline none/);
    const first = await dir.run(["run", "--baseline", "none", "--verbose"]);
    assert.equal(first.code, 0);
    assert.match(first.stdout, /Not compared: mrr, map, because there is no baseline yet/);
    assert.match(first.stdout, /SCORED: drop gates skipped, having no baseline/);
  }
});

Deno.test("agent and prompt cases are paired by id, and those that newly fail are named", async () => {
  const trials = (...tools) =>
    tools.map((tool, index) => ({ id: `t${index >> 1}`, trace: [{ tool, args: {} }], expected: [{ tool: "a" }] }));
  using dir = folder({
    "cases.json": trials("a", "a", "a", "a"),
    "golden.json": ["x", "y"].map((id) => ({ id, input: "", checks: [{ type: "contains", value: "yes" }] })),
    "old.json": { x: "no", y: "no" },
    "new.json": { x: "yes", y: "yes" },
    "evalsmith.yaml":
      "agent: { cases: cases.json }\nprompts: { golden: golden.json, baseline: old.json, candidate: new.json }\n" +
      "gates: { tool_pass_rate: 0.5 }",
  });
  await dir.run(["run", "--report", "main.json"]);
  dir.write("cases.json", trials("a", "a", "a", "b"));
  dir.write("new.json", { x: "no", y: "yes" });
  const { code, result: { baseline } } = await dir.json([
    "run",
    "--baseline",
    "main.json",
    "--fail-on-drop",
    "pass^2=0.4",
  ]);
  assert.equal(code, 1);
  assert.deepEqual(baseline.newlyFailing, [{ section: "toolCalls", id: "t1" }, { section: "regression", id: "x" }]);
  const expected = {
    tool_calls: -0.25,
    tool_pass_rate: -0.25,
    "pass^1": -0.25,
    "pass^2": -0.5,
    prompt_pass_rate: -0.5,
  };
  assert.deepEqual(baseline.changes.map(({ metric }) => metric), Object.keys(expected));
  for (const { metric, delta } of baseline.changes) assertClose(delta.mean, expected[metric]);
});
