import assert from "node:assert/strict";
import { assertRefused, folder } from "../support/cli.ts";
import { scriptedEndpoint } from "../support/endpoint.ts";
import { questions, sweepFolder } from "../support/sweep.ts";

const checks = [{ type: "contains", value: "yes" }];
const GOLDEN = [
  { id: "a", tags: ["legal", "eu"], checks },
  { id: "b", category: "legal", checks },
  { id: "c", tags: "billing", checks },
  { id: "d", checks },
];
const FILES = {
  "golden.json": GOLDEN,
  "golden.csv":
    "id,input,contains,Tags,Category\na,,yes,\"legal, eu\",\nb,,yes,,legal\nc,,yes,['billing'],\nd,,yes,,\n",
  "outputs.json": { a: "yes", b: "no", c: "yes", d: "yes" },
  "worse.json": { a: "no", b: "no", c: "yes", d: "yes" },
  qrels: { q: ["hit"] },
  run: { q: ["miss", "hit"] },
};
const PROMPTS = ["prompts", "golden.json", "outputs.json", "outputs.json"];

async function assertStatus(dir, args, [status, stamp, exitCode, junit], options) {
  const reports = ["json", "md", "xml"].flatMap((extension) => ["--report", `out.${extension}`]);
  const { code, stdout } = await dir.run([...args, ...reports], options);
  assert.equal(code, exitCode);
  assert.partialDeepStrictEqual(JSON.parse(dir.read("out.json")), { status, passed: exitCode === 0 });
  assert.match(stdout, new RegExp(`^${stamp}: `, "m"));
  assert.ok(dir.read("out.md").includes(`**${stamp}**: `));
  assert.match(dir.read("out.xml"), new RegExp(`<testsuite [^>]*${junit}`));
  assert.doesNotMatch(dir.read("out.xml"), /<testsuites [^>]*skipped/);
}

Deno.test("every format and the exit code follow one status", async () => {
  using dir = folder(FILES);
  const retrieval = ["retrieval", "qrels", "run"];
  const scored = ["ungated", "SCORED", 0, 'failures="0" errors="0" skipped="1"'];
  await assertStatus(dir, retrieval, scored);
  await assertStatus(dir, [...retrieval, "--fail-under", "mrr=0"], scored);
  await assertStatus(dir, [...retrieval, "--fail-under", "mrr=0.5"], [
    "pass",
    "PASS",
    0,
    'failures="0" errors="0" skipped="0"',
  ]);
  await assertStatus(dir, [...retrieval, "--fail-under", "mrr=0.6"], ["fail", "FAIL", 1, 'failures="1"']);

  await using judge = scriptedEndpoint(() => Response.json({ error: { message: "bad key" } }, { status: 401 }));
  const incomplete = ["incomplete", "INCOMPLETE", 2, 'errors="1"'];
  const env = { EVALSMITH_JUDGE_BASE_URL: judge.url };
  await assertStatus(dir, ["prompts", "golden.json", "outputs.json", "worse.json", "--judge"], incomplete, { env });

  // The first release stored such a run as passed.
  await dir.run([...PROMPTS, "--report", "out.json"]);
  const { status: _, slices: __, ...stored } = JSON.parse(dir.read("out.json"));
  dir.write("old.json", { ...stored, regression: { ...stored.regression, judgeError: "the judge is down." } });
  await assertStatus(dir, ["report", "old.json"], incomplete);
});

Deno.test("golden cases are sliced by tag in every format, and tags stay out of digests", async () => {
  using dir = folder({ ...FILES, "bare.json": GOLDEN.map(({ id }) => ({ id, checks })) });
  const slices = [["billing", 1, 1], ["eu", 1, 1], ["legal", 2, 0.5]]
    .map(([tag, count, value]) => ({ section: "regression", tag, metric: "prompt_pass_rate", count, value }));
  for (const golden of ["golden.json", "golden.csv"]) {
    assert.deepEqual((await dir.json(PROMPTS.with(1, golden))).result.slices, slices);
  }
  for (const format of ["table", "markdown", "junit"]) {
    assert.match((await dir.run([...PROMPTS, "--format", format, "--verbose"])).stdout, /legal.*0\.500/);
  }
  await dir.run([...PROMPTS.with(1, "bare.json"), "--report", "main.json"]);
  const against = (gate) =>
    dir.json(["prompts", "golden.json", "worse.json", "worse.json", "--baseline", "main.json", "--fail-on-drop", gate]);
  const { code, result } = await against("prompt_pass_rate:legal=0.3");
  assert.deepEqual([code, result.baseline.unpaired, result.baseline.gates[0].change], [1, [], -0.5]);
  assert.equal((await against("prompt_pass_rate:billing=0")).code, 0);
});

Deno.test("a gate takes a tag, and an unknown one is exit 2", async () => {
  using dir = folder(FILES);
  const gated = (...gates) => dir.run([...PROMPTS, ...gates.flatMap((gate) => ["--fail-under", gate])]);
  assert.equal((await gated("prompt_pass_rate:billing=1", "prompt_pass_rate=0.7")).code, 0);
  assert.match((await gated("prompt_pass_rate:legal=0.7")).stdout, /FAIL: prompt_pass_rate:legal is 0.500, below 0.7/);
  assertRefused(await gated("prompt_pass_rate:legl=0.7"), /unknown tag "legl". Did you mean "legal"/);
  assertRefused(
    await dir.run([...PROMPTS, "--baseline", "none", "--fail-on-drop", "prompt_pass_rate:x"]),
    /unknown tag/,
  );
});

Deno.test("a gate on one tag excuses no failed agent case outside it", async () => {
  const trial = (id, tool, tags) => ({ id, tags, trace: [{ tool, args: {} }], expected: [{ tool: "a" }] });
  const hard = [trial("x", "a", ["hard"]), trial("x", "b"), trial("x", "a"), trial("y", "a", ["hard"])];
  using dir = folder({ "hard.json": hard, "all.json": [...hard, trial("z", "b", ["easy"])] });
  const gated = (file) => dir.json(["agent", "--cases", file, "--fail-under", "tool_pass_rate:hard=0.75"]);
  assert.partialDeepStrictEqual(await gated("hard.json"), {
    code: 0,
    result: { gates: [{ tag: "hard", actual: 0.75 }] },
  });
  assert.equal((await gated("all.json")).code, 1);
});

Deno.test("a sweep refuses an unknown tag before it spends, and its report keeps the tags and the margin", async () => {
  const asked = questions(2).map((question, index) => ({ ...question, tags: [`t${index}`] }));
  await using dir = sweepFolder({ asked, models: [{ id: "a" }, { id: "b" }] });
  assertRefused(await dir.run(["sweep", "--fail-under", "score:t9=3"]), /unknown tag "t9"/);
  assert.equal(dir.requests.length, 0);
  const { result } = await dir.json(["sweep", "--fail-under", "score:t1=3", "--margin", "0.25"]);
  assert.partialDeepStrictEqual(result, { status: "pass", profiles: [{ verdict: { margin: 0.25 } }] });
  assert.deepEqual((await dir.json(["report", ...dir.runsFiles()])).result, result);
});

Deno.test("no report replaces a file that the run read", async () => {
  using dir = folder({
    "cases.json": [{ id: "x", trace: "t.json", expected: "e.json" }],
    "t.json": [{ tool: "a", args: {} }],
    "e.json": [{ tool: "a" }],
    "suite.json": { agent: { cases: "cases.json" } },
  });
  for (const name of ["suite.json", "cases.json", "t.json", "./e.json"]) {
    assertRefused(await dir.run(["run", "suite.json", "--report", name]), /this run read that file/);
  }
  await using sweep = sweepFolder();
  assertRefused(await sweep.run(["sweep", "--report", "questions.json"]), /this run read that file/);
});

Deno.test("a drop gate on a baseline of 0 could not have failed, and is no pass", async () => {
  using dir = folder({ ...FILES, missed: { q: ["miss"] }, main: { q: ["miss"] } });
  const against = (run) => dir.run(["retrieval", "qrels", run, "--baseline-run", "main", "--fail-on-drop", "mrr=0"]);
  assertRefused(await against("missed"), /no case scores on mrr in the baseline or now/);
  assert.match((await against("run")).stdout, /^SCORED: mrr is 0 in the baseline, so it cannot drop/m);
});
