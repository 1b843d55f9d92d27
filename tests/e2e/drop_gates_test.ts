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
  assert.equal(outcome.code, 1);
  assert.deepEqual(outcome.result.baseline.losses.map(({ id }) => id), ["q0", "q1", "q2", "q3"]);
  assert.match(dir.read("r.md"), /FAIL.*on both the old and the new version/);
  assert.match(dir.read("r.xml"), /<failure/);
  assert.equal((await dir.run([...AGAINST, ...TOLERANT, "--accept-changes"])).code, 1);

  for (const flags of [[], ["--baseline", "main.json"], ["--baseline", "none"]]) {
    const { code, result } = await dir.json(["run", "--baseline-run", "main.run.json", ...TOLERANT, ...flags]);
    assert.deepEqual([code, result.baseline.gates[0].change, result.baseline.unpaired], [1, -0.2, []]);
  }
  const piped = ["retrieval", "-", "run.json", "--baseline-run", "main.run.json", ...TOLERANT];
  assert.equal((await dir.run(piped, { input: JSON.stringify(RELABELLED) })).code, 1);
  assertRefused(await dir.run(["run", "--baseline-run", "main.run.json", "--report", "main.run.json"]), /read that/);

  await using mcp = await stdioClient({ cwd: dir.path });
  const failOnDrop = ["mrr=0.02"];
  assert.equal((await mcp.call("run_suite", { baseline: "main.json", failOnDrop })).status, "fail");
  assert.equal((await mcp.call("run_suite", { baselineRun: "main.run.json", failOnDrop })).status, "fail");

  dir.write("run.json", GOOD);
  assert.match((await dir.run([...AGAINST, ...TOLERANT])).stdout, /PASS[^]*4 cases changed since the baseline/);
});

Deno.test("removed queries count at their worst until they are accepted", async () => {
  using dir = await project({ "qrels.json": byQuery(() => ({ a: 1 }), IDS.slice(2)) });
  assertRefused(await dir.run([...AGAINST, ...TOLERANT]), /2 edited or removed queries \(q0, q1\)/);
  assert.equal((await dir.run([...AGAINST, "--fail-on-drop", "mrr=0.2"])).code, 0);
  assert.equal((await dir.run(AGAINST)).code, 0);
  assert.equal((await dir.run([...AGAINST, ...TOLERANT, "--accept-changes"])).code, 0);
  dir.write("run.json", WORSE);
  assert.equal((await dir.run([...AGAINST, ...TOLERANT, "--accept-changes"])).code, 1);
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
    assert.match(stdout, /FAIL.*1 case that had results has none[^]*\n {2}q0\n/);
  }
  assert.equal((await dir.run([...AGAINST, "--fail-on-drop", "mrr=0.2"])).code, 0);
  assertRefused(await dir.run(["run", "--baseline-run", "run.json", "--fail-on-drop", "mrr"]), /its own baseline/);
});

Deno.test("both rules can gate one metric, and the losses are those of the gate that failed", async () => {
  using dir = await project({ "run.json": { ...WORSE, q9: ["x"] } });
  const gates = ["recall@5=0.5", "mrr=0.5", "mrr"].flatMap((gate) => ["--fail-on-drop", gate]);
  const { result: { baseline } } = await dir.json([...AGAINST, ...gates, "--report", "r.md"]);
  assert.deepEqual(baseline.gates.map(({ passed }) => passed), [true, true, false]);
  assert.deepEqual(baseline.losses.map(({ metric }) => metric), Array(5).fill("mrr"));
  assert.match(dir.read("r.md"), /- and 1 more\n/);
  assertRefused(await dir.run([...AGAINST, ...TOLERANT, "--fail-on-drop", "mrr=0.1"]), /set twice/);
});

const trial = (id, tool, tags) => ({ id, tags, trace: [{ tool, args: {} }], expected: [{ tool: "a" }] });

Deno.test("a drop gate on the pass rate decides about the failed cases, new ones too", async () => {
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
  const { code, result } = await dir.json(AGAINST);
  assert.deepEqual([code, result.baseline.unpaired], [0, [{ section: "toolCalls", id: "new", reason: "added" }]]);
  assert.equal((await dir.run([...AGAINST, "--fail-under", "tool_pass_rate=0.9"])).code, 1);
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

Deno.test("a gain on the queries that main had nothing for cannot hide a drop in the others", async () => {
  const outage = { ...byQuery(() => ["a"], IDS.slice(0, 8)), q8: [] };
  using dir = await project({ "run.json": outage, "main.run.json": outage });
  await dir.run(["run", "--report", "main.json"]);
  assert.match((await dir.run([...AGAINST, ...TOLERANT])).stdout, /^PASS: 1 gate met(?![^]*left out)/);

  dir.write("run.json", WORSE);
  for (const flags of [AGAINST, ["run", "--baseline-run", "main.run.json"]]) {
    const { code, result: { baseline } } = await dir.json([...flags, ...TOLERANT]);
    assert.deepEqual([code, baseline.gates[0].paired, baseline.gates[0].change], [1, 8, -0.25]);
    assert.deepEqual(baseline.unpaired.map(({ id }) => id).sort(), ["q8", "q9"]);
  }
  await using mcp = await stdioClient({ cwd: dir.path });
  assert.equal((await mcp.call("run_suite", { baseline: "main.json", failOnDrop: ["mrr=0.02"] })).status, "fail");

  dir.write("run.json", GOOD);
  assert.match((await dir.run([...AGAINST, ...TOLERANT])).stdout, /PASS.*2 with no results in\s+the\s+baseline/s);
  dir.write("main.run.json", byQuery((id) => id < 6 ? [] : ["a"]));
  const mostlyEmpty = await dir.json(["run", "--baseline-run", "main.run.json", ...TOLERANT]);
  assert.deepEqual([mostlyEmpty.code, mostlyEmpty.result.baseline.gates[0].paired], [0, 4]);
  dir.write("main.run.json", byQuery(() => []));
  assertRefused(await dir.run(["run", "--baseline-run", "main.run.json", ...TOLERANT]), /baseline has no results/);
});

Deno.test("main's run may lack new queries, which are listed and cannot hide a drop in the rest", async () => {
  using dir = await project({ "main.run.json": byQuery(() => ["a"], IDS.slice(0, 4)) });
  const against = ["run", "--baseline-run", "main.run.json", ...TOLERANT];
  const { code, result } = await dir.json(against);
  assert.deepEqual([code, result.baseline.unpaired.map(({ reason }) => reason)], [0, Array(6).fill("added")]);
  dir.write("run.json", WORSE);
  assert.equal((await dir.run(against)).code, 1);
});

Deno.test("a gain on the golden cases that had no output cannot hide a drop", async () => {
  using dir = folder({
    "golden.json": ["a", "b", "c"].map((id) => ({ id, checks: [{ type: "contains", value: "yes" }] })),
    "outage.json": { a: "yes", b: "yes" },
    "now.json": { a: "yes", b: "no", c: "yes" },
  });
  await dir.run(["prompts", "golden.json", "outage.json", "outage.json", "--report", "main.json"]);
  const gate = ["--baseline", "main.json", "--fail-on-drop", "prompt_pass_rate=0"];
  const { code, result } = await dir.json(["prompts", "golden.json", "now.json", "now.json", ...gate]);
  assert.deepEqual([code, result.baseline.gates[0].change], [1, -0.5]);
});

Deno.test("the verdict names the queries behind a failed gate", async () => {
  using dir = await project({ "run.json": { ...WORSE, q7: ["x", "y", "a"] } });
  const { result } = await dir.json([...AGAINST, ...TOLERANT, "--fail-under", "mrr=0.9", "--report", "r.md"]);
  assert.deepEqual(result.gates[0].weakest, ["q7", "q0", "q1", "q2", "q3"]);
  assert.match(dir.read("r.md"), /FAIL.*below 0.9[^|]*fell from[^|]*q7.*\n.*q0.*\n.*q1/);
});

Deno.test("only the commands that can score a run offer a baseline run", async () => {
  using dir = folder();
  const offers = async (command) => /--baseline-(run|corpus)/.test((await dir.run([command, "--help"])).stdout);
  const offered = await Promise.all(["run", "retrieval", "agent", "prompts"].map(offers));
  assert.deepEqual(offered, [true, true, false, false]);
});

Deno.test("a gate on a tag cannot pass over the cases that spell it another way", async () => {
  const tagged = (id, category) => ({ id, category, checks: [{ type: "contains", value: "yes" }] });
  using dir = folder({
    "golden.json": [tagged("a", "legal"), tagged("b", "Legal")],
    "now.json": { a: "yes", b: "no" },
  });
  const args = ["prompts", "golden.json", "now.json", "now.json", "--fail-under", "prompt_pass_rate:legal=1"];
  assertRefused(await dir.run(args), /would leave out the cases tagged "Legal"/);
});
