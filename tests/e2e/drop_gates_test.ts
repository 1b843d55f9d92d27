import assert from "node:assert/strict";
import { assertRefused, folder } from "../support/cli.ts";
import { stdioClient } from "../support/mcp_client.ts";

const IDS = [...Array(10).keys()];
const byQuery = (valueOf, ids = IDS) => Object.fromEntries(ids.map((id) => [`q${id}`, valueOf(id)]));
const GOOD = byQuery(() => ["a", "x"]);
const WORSE = byQuery((id) => id < 4 ? ["x", "a"] : ["a", "x"]);
const RELABELLED = byQuery((id) => id < 4 ? { a: 1, x: 0 } : { a: 1 });
const AGAINST = ["run", "--baseline", "main.json"];
const TOLERANT = ["--fail-on-drop", "mrr=0.02"];

async function project(changes) {
  const dir = folder({
    "qrels.json": byQuery(() => ({ a: 1 })),
    "run.json": GOOD,
    "main.run.json": GOOD,
    "evalsmith.yaml": "retrieval: { qrels: qrels.json, run: run.json, metrics: [mrr, recall@5] }",
  });
  await dir.run(["run", "--report", "main.json"]);
  for (const [name, content] of Object.entries(changes)) dir.write(name, content);
  return dir;
}

Deno.test("new labels cannot hide the queries that got worse", async () => {
  using dir = await project({ "qrels.json": RELABELLED, "run.json": WORSE });
  const outcome = await dir.json([...AGAINST, ...TOLERANT, "--report", "r.md", "--report", "r.xml"]);
  assertRefused(outcome, /drops 0.2000 with the 4/, /--baseline-run/);
  assert.equal(outcome.result.status, "incomplete");
  assert.deepEqual(outcome.result.baseline.losses.map(({ id }) => id), ["q0", "q1", "q2", "q3"]);
  assert.match(dir.read("r.md"), /INCOMPLETE.*4 cases left out/);
  assert.match(dir.read("r.xml"), /<error/);

  for (const flags of [[], ["--baseline", "main.json"], ["--baseline", "none"]]) {
    const { code, result } = await dir.json(["run", "--baseline-run", "main.run.json", ...TOLERANT, ...flags]);
    assert.deepEqual([code, result.baseline.gates[0].change, result.baseline.unpaired], [1, -0.2, []]);
  }
  const piped = ["retrieval", "-", "run.json", "--baseline-run", "main.run.json", ...TOLERANT];
  assert.equal((await dir.run(piped, { input: JSON.stringify(RELABELLED) })).code, 1);
  assertRefused(await dir.run(["run", "--baseline-run", "main.run.json", "--report", "main.run.json"]), /read that/);

  await using mcp = await stdioClient({ cwd: dir.path });
  const failOnDrop = ["mrr=0.02"];
  assert.equal((await mcp.call("run_suite", { baseline: "main.json", failOnDrop })).status, "incomplete");
  assert.equal((await mcp.call("run_suite", { baselineRun: "main.run.json", failOnDrop })).status, "fail");

  dir.write("run.json", GOOD);
  assert.match((await dir.run([...AGAINST, ...TOLERANT])).stdout, /PASS.*4 cases left out.*4 changed/);
});

Deno.test("a fifth of the baseline may be removed, and no more", async () => {
  using dir = await project({ "qrels.json": byQuery(() => ({ a: 1 }), IDS.slice(2)) });
  assert.equal((await dir.run([...AGAINST, ...TOLERANT])).code, 0);
  dir.write("qrels.json", byQuery(() => ({ a: 1 }), IDS.slice(3)));
  assertRefused(await dir.run([...AGAINST, ...TOLERANT]), /3 of the baseline's 10 queries/);
  assert.equal((await dir.run(AGAINST)).code, 0);
});

Deno.test("only a passing run replaces its baseline", async () => {
  using dir = await project({ "run.json": WORSE });
  const stored = dir.read("main.json");
  const { code, stderr } = await dir.run([...AGAINST, ...TOLERANT, "--report", "./main.json"]);
  assert.deepEqual([code, dir.read("main.json")], [1, stored]);
  assert.match(stderr, /kept as it was/);
  assertRefused(await dir.run([...AGAINST, "--report", "main.json", "--report-format", "html"]), /read that file/);
  const passing = await dir.json([...AGAINST, "--fail-on-drop", "mrr=0.5", "--report", "main.json"]);
  assert.deepEqual(JSON.parse(dir.read("main.json")), passing.result);
});

Deno.test("a query that stops returning anything fails a gate with no tolerance", async () => {
  using dir = await project({});
  for (const run of [undefined, [], {}].map((q0) => ({ ...byQuery(() => ["a"], IDS.slice(1)), q0 }))) {
    dir.write("run.json", run);
    const { code, stdout } = await dir.run([...AGAINST, "--fail-on-drop", "mrr"]);
    assert.equal(code, 1, JSON.stringify(run.q0));
    assert.match(stdout, /FAIL.*1 query that had results has none \(q0\)/);
  }
  assert.equal((await dir.run([...AGAINST, "--fail-on-drop", "mrr=0.2"])).code, 0);
  assert.equal((await dir.run(["run", "--baseline-run", "run.json", "--fail-on-drop", "mrr"])).code, 0);
});

Deno.test("both rules can gate one metric, and the losses are those of the gate that failed", async () => {
  using dir = await project({ "run.json": { ...WORSE, q9: ["x"] } });
  const gates = ["recall@5=0.5", "mrr=0.5", "mrr"].flatMap((gate) => ["--fail-on-drop", gate]);
  const { result: { baseline } } = await dir.json([...AGAINST, ...gates, "--report", "r.md"]);
  assert.deepEqual(baseline.gates.map(({ passed }) => passed), [true, true, false]);
  assert.deepEqual(baseline.losses.map(({ metric }) => metric), Array(5).fill("mrr"));
  assert.match(dir.read("r.md"), /5 in all lost on mrr/);
  assertRefused(await dir.run([...AGAINST, ...TOLERANT, "--fail-on-drop", "mrr=0.1"]), /set twice/);
});

const trial = (id, tool, tags) => ({ id, tags, trace: [{ tool, args: {} }], expected: [{ tool: "a" }] });

Deno.test("a drop gate on the pass rate decides about the failed cases that it compared", async () => {
  const cases = IDS.map((id) => trial(`c${id}`, id === 0 ? "b" : "a"));
  using dir = folder({
    "cases.json": cases,
    "evalsmith.yaml": "agent: { cases: cases.json }\nfailOnDrop: tool_pass_rate=0",
  });
  assert.equal((await dir.run(["run", "--baseline", "none", "--report", "main.json"])).code, 1);
  assert.equal((await dir.run([...AGAINST, "--report", "r.xml", "--report", "r.json"])).code, 0);
  assert.doesNotMatch(dir.read("r.xml"), /<failure/);
  assert.equal((await dir.run(["report", "r.json"])).code, 0);

  dir.write("cases.json", [...cases, trial("new", "b")]);
  const { code, stdout } = await dir.run([...AGAINST, "--report", "r.xml"]);
  assert.equal(code, 1);
  assert.match(stdout, /1 tool-call case failed with no baseline/);
  assert.match(dir.read("r.xml"), /<failure/);
  assert.equal((await dir.run([...AGAINST, "--fail-under", "tool_pass_rate=0.8"])).code, 0);
});

Deno.test("cutting a result to fit changes neither the verdict nor its reasons", async () => {
  const gated = Array.from({ length: 400 }, (_, id) => trial(`c${id}`, id < 300 ? "b" : "a", ["hard"]));
  using dir = folder({ "evalsmith.yaml": "agent: { cases: cases.json }\ngates: { 'tool_pass_rate:hard': 0.2 }" });
  await using mcp = await stdioClient({ cwd: dir.path });
  for (const [tool, status] of [["a", "pass"], ["b", "fail"]]) {
    dir.write("cases.json", [...gated, trial("last", tool)]);
    const whole = await dir.run(["run", "--format", "markdown"]);
    const cut = await mcp.call("run_suite");
    assert.ok(cut.toolCalls.omitted.cases > 200);
    assert.equal(cut.status, status);
    const verdictIn = (report) => /^.*\b(PASS|FAIL)\b.*(gate met|gated tags).*$/m.exec(report)[0];
    assert.equal(verdictIn(cut.report), verdictIn(whole.stdout));
    assert.equal((await mcp.call("run_suite", { format: "junit" })).report.includes("<failure"), status === "fail");
  }
});
