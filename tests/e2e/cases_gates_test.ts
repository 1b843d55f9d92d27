import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { FORMAT_NAMES } from "../../core/report/formats.ts";
import { assertRefused } from "../support/cli.ts";
import { failure, scriptedEndpoint } from "../support/endpoint.ts";
import { stdioClient } from "../support/mcp_client.ts";
import { contains, program, suiteFolder } from "../support/suite.ts";

const casesOf = (ids) => [...ids].map((id) => ({ id, input: `Question ${id}`, checks: contains("yes") }));
const linesOf = (cases, fields) => cases.map(({ id }, index) => ({ id, output: "yes", ...fields(index) }));

Deno.test("a scorer sees the whole exchange, and its name is a metric", async () => {
  const cases = casesOf("ab").map((one) => ({ ...one, tags: [one.id], metadata: { mark: one.id === "a" ? 1 : 0.5 } }));
  const outputs = linesOf(
    cases,
    () => ({ retrieved: [{ id: "d", text: "T" }], trace: [{ tool: "t", args: { n: 1 } }] }),
  );
  const tone = program((line) => {
    Deno.writeTextFileSync(`${line.id}.seen`, JSON.stringify(line));
    return { score: line.metadata.mark };
  });
  using dir = suiteFolder(cases, { target: "outputs.json", scorers: { tone } }, { "outputs.json": outputs });
  assertRefused(await dir.run(["run"]), /scorer tone.*--live/);
  assert.ok(!readdirSync(dir.path).includes("a.seen"));

  const { code, result } = await dir.check("--live", "--fail-under", "tone=0.7", "--fail-under", "tone:b=0.7");
  assert.deepEqual([code, ...result.gates.map(({ actual, passed }) => [actual, passed])], [1, [0.75, true], [
    0.5,
    false,
  ]]);
  assert.partialDeepStrictEqual(JSON.parse(dir.read("a.seen")), {
    id: "a",
    input: "Question a",
    output: "yes",
    retrieved: [{ id: "d", text: "T" }],
    calls: [{ tool: "t", args: { n: 1 } }],
  });

  dir.write("main.json", result);
  dir.configure({ target: "outputs.json", scorers: { tone: program(() => ({ score: 0.5 })) } });
  assert.equal((await dir.check("--live", "--baseline", "main.json", "--fail-on-drop", "tone=0.2")).code, 1);
  assert.equal(
    (await dir.check("--live", "--baseline", "main.json", "--fail-on-drop", "tone=0.3", "--accept-changes")).code,
    0,
  );
});

Deno.test("a scorer may fail a case, and one that crashes or gives no mark is an outage", async () => {
  const cases = casesOf("ab");
  using dir = suiteFolder(cases, {}, { "outputs.json": linesOf(cases, () => ({})) });
  const scorers = [
    [() => ({ pass: true }), "pass"],
    [({ id }) => ({ pass: id === "a", reason: "rude" }), "fail"],
    [({ id }) => id === "a" ? { score: 1 } : Deno.exit(3), "incomplete"],
    [() => ({ score: 7 }), "incomplete"],
    [() => ({ pass: "false" }), "incomplete"],
    [() => ({}), "incomplete"],
  ];
  for (const [reply, status] of scorers) {
    dir.configure({ target: "outputs.json", scorers: { tone: program(reply) }, gates: { tone: 0.4 } });
    assert.equal((await dir.check("--live")).result.status, status, String(reply));
  }
});

Deno.test("a ceiling holds a budget's real figure, and one that is unknown is exit 2", async () => {
  const cases = casesOf("abcdefghijklmnopqrst");
  const outputs = linesOf(cases, (index) => ({ latency_s: index < 3 ? 8 : 1 }));
  using dir = suiteFolder(cases, { target: "outputs.json" }, { "outputs.json": outputs });
  const { code, result } = await dir.check("--fail-over", "latency_p95_s=2", "--fail-over", "latency_s=3");
  assert.deepEqual([code, ...result.gates.map(({ actual, passed }) => [actual, passed])], [1, [8, false], [
    2.05,
    true,
  ]]);
  for (const metric of ["tokens", "cost_usd", "context_chars"]) {
    assertRefused(await dir.run(["run", "--fail-over", `${metric}=1000`]), new RegExp(metric));
  }
  dir.write("outputs.json", outputs.with(0, { id: "a", output: "yes" }));
  assertRefused(await dir.run(["run", "--fail-over", "latency_s=3"]), /latency_s/);

  dir.configure({ target: program(() => ({ output: "yes" })) });
  assertRefused(await dir.run(["run", "--live", "--fail-over", "latency_p95_s=60"]), /latency_p95_s/);
  assertRefused(await dir.run(["run", "--live", "--max-cost", "1"]), /--max-cost/);
});

Deno.test("a rise in a budget fails beyond its allowance, and cannot hide by becoming unknown", async () => {
  const cases = casesOf("abc");
  using dir = suiteFolder(cases, { target: "outputs.json" });
  const spending = (tokens) => linesOf(cases, () => ({ usage: { input_tokens: tokens, output_tokens: 0 } }));
  dir.write("outputs.json", spending(100));
  dir.write("main.json", (await dir.check()).result);
  const outcomes = [
    [spending(120), 0],
    [spending(50), 0],
    [spending(121), 1],
    [linesOf(cases, () => ({})), 2],
    [spending(100).with(0, { id: "a", output: "yes" }), 2],
  ];
  for (const [outputs, exitCode] of outcomes) {
    dir.write("outputs.json", outputs);
    const { code } = await dir.run(["run", "--baseline", "main.json", "--fail-on-rise", "tokens=20%"]);
    assert.equal(code, exitCode, JSON.stringify(outputs));
  }
});

const serviceAt = ({ url }) => ({ http: { url, body: { q: "{{input}}" } } });
const runsIn = (dir, name) => readdirSync(dir.file(name)).filter((file) => file.endsWith(".jsonl"));

Deno.test("a resume asks only what an outage left unanswered", async () => {
  let isDown = true;
  await using service = scriptedEndpoint(({ body }) =>
    isDown && body.q === "Question c" ? failure(500) : Response.json("yes")
  );
  using dir = suiteFolder(casesOf("abcd"), { target: serviceAt(service) });
  assert.equal((await dir.check("--live")).code, 2);
  isDown = false;
  service.requests.length = 0;
  const { code, result } = await dir.check("--live", "--resume", `results/${runsIn(dir, "results")[0]}`);
  assert.deepEqual([code, result.cases.rows.length], [0, 4]);
  assert.deepEqual(service.requests.map(({ body }) => body.q), ["Question c"]);
});

Deno.test("shards ask each case once, and only all of them together give a verdict", async () => {
  await using service = scriptedEndpoint(({ body }) => Response.json(body.q === "Question c" ? "no" : "yes"));
  using dir = suiteFolder(casesOf("abcd"), { target: serviceAt(service) });
  const mergedWith = async (settings) => {
    dir.configure({ target: serviceAt(service), ...settings });
    const files = [];
    for (const shard of ["1/2", "2/2"]) {
      const outdir = crypto.randomUUID();
      await dir.run(["run", "--live", "--shard", shard, "--outdir", outdir]);
      files.push(`${outdir}/${runsIn(dir, outdir)[0]}`);
    }
    assert.equal(service.requests.splice(0).length, 4);
    const half = await dir.run(["report", files[0]]);
    assert.equal(half.code, 2);
    assert.match(half.stdout, /no rows of shard 2\/2/);
    return (await dir.run(["report", ...files])).code;
  };
  assert.equal(await mergedWith({}), 1);
  assert.equal(await mergedWith({ gates: { pass_rate: 0.75 } }), 0);
  assert.equal(await mergedWith({ gates: { pass_rate: 0.8 } }), 1);
});

Deno.test("a shard says that it is one, leaves known failures to the merged drop gate, and is no baseline", async () => {
  const cases = casesOf("ab");
  const outputs = linesOf(cases, (index) => ({ output: index ? "no" : "yes" }));
  using dir = suiteFolder(cases, { target: "outputs.json" }, { "outputs.json": outputs });
  dir.write("main.json", (await dir.check()).result);
  const gate = ["--fail-on-drop", "pass_rate", "--baseline"];
  for (const shard of ["1/2", "2/2"]) {
    const { code, stdout } = await dir.check("--shard", shard, ...gate, "main.json", "--format", "markdown");
    assert.equal(code, 0, shard);
    assert.match(stdout, /shard \d of 2 only/);
  }
  const files = runsIn(dir, "results").map((name) => `results/${name}`);
  const merged = await dir.json(["report", ...files, "--baseline", "main.json"]);
  assert.deepEqual([merged.code, merged.result.baseline.gates[0].paired], [0, 2]);
  assertRefused(await dir.run(["run", ...gate, "result.json"]), /one shard's result/);
});

/** The exit code of the whole run, of a report on its runs file, and of a report on its two shards. */
async function codesAgainstMain(dir, beforeEach = () => {}) {
  const gate = ["--live", "--fail-on-drop", "pass_rate", "--baseline", "main.json"];
  const codes = [];
  for (const parts of [[[]], [["--shard", "1/2"], ["--shard", "2/2"]]]) {
    const outdir = crypto.randomUUID();
    beforeEach();
    for (const part of parts) {
      const { code } = await dir.run(["run", ...gate, ...part, "--outdir", outdir]);
      if (part.length === 0) codes.push(code);
    }
    const files = runsIn(dir, outdir).map((name) => `${outdir}/${name}`);
    codes.push((await dir.run(["report", ...files, "--baseline", "main.json"])).code);
  }
  return codes;
}

Deno.test("rows keep their fresh repeats, so shards tell an unlucky case from a broken one", async () => {
  let failuresLeft = 0;
  await using service = scriptedEndpoint(({ body }) =>
    Response.json(body.q === "Question c" && failuresLeft-- > 0 ? "no" : "yes")
  );
  using dir = suiteFolder(casesOf("abcd"), { target: serviceAt(service) });
  dir.write("main.json", (await dir.check("--live")).result);
  assert.deepEqual(await codesAgainstMain(dir, () => failuresLeft = 1), [0, 0, 0]);
  assert.deepEqual(await codesAgainstMain(dir, () => failuresLeft = 6), [1, 1, 1]);
});

Deno.test("an edited case is asked again too, as main had it", async () => {
  let replies = [];
  await using service = scriptedEndpoint(({ body }) =>
    Response.json(body.q === "Question c" && replies.shift() || "yes sir")
  );
  using dir = suiteFolder(casesOf("abcd"), { target: serviceAt(service) });
  dir.write("main.json", (await dir.check("--live")).result);
  dir.write("cases.json", casesOf("abcd").map((one) => ({ ...one, checks: contains("sir") })));
  assert.deepEqual(await codesAgainstMain(dir, () => replies = ["no"]), [0, 0, 0]);
  assert.deepEqual(await codesAgainstMain(dir, () => replies = Array(6).fill("no")), [1, 1, 1]);
  // The fresh repeats pass only today's weaker check.
  assert.deepEqual(await codesAgainstMain(dir, () => replies = ["no", ...Array(5).fill("no sir")]), [1, 1, 1]);
  assert.deepEqual(await codesAgainstMain(dir, () => replies = Array(6).fill("no sir")), [2, 2, 2]);
});

Deno.test("a scorer is part of every case: adding one breaks none, and removing one hides nothing", async () => {
  const cases = casesOf("abcd");
  const polite = program(({ output }) => ({ passed: !output.includes("!"), score: 1 }));
  const rude = linesOf(cases, (index) => index ? {} : { output: "yes!" });
  using dir = suiteFolder(cases, { target: "outputs.json" }, { "outputs.json": rude });
  dir.write("main.json", (await dir.check()).result);
  dir.configure({ target: "outputs.json", scorers: { polite } });
  assert.equal((await dir.check("--live")).code, 1);
  assert.deepEqual(await codesAgainstMain(dir), [0, 0, 0]);

  dir.write("outputs.json", linesOf(cases, () => ({})));
  dir.write("main.json", (await dir.check("--live")).result);
  dir.write("outputs.json", rude);
  dir.configure({ target: "outputs.json" });
  assert.deepEqual(await codesAgainstMain(dir), [2, 2, 2]);
  assert.equal((await dir.check("--baseline", "main.json", "--fail-on-drop", "pass_rate", "--accept-changes")).code, 0);
  dir.write("outputs.json", linesOf(cases, () => ({ output: "no" })));
  assert.equal((await dir.check("--baseline", "main.json", "--fail-on-drop", "pass_rate", "--accept-changes")).code, 1);
});

Deno.test("a resume keeps an edited case's fresh repeats, and the samples that a file added", async () => {
  let replies = [];
  await using service = scriptedEndpoint(() => Response.json(replies.shift() ?? "yes sir"));
  using dir = suiteFolder(casesOf("a"), { target: serviceAt(service) });
  dir.write("main.json", (await dir.check("--live")).result);
  dir.write("cases.json", [{ ...casesOf("a")[0], checks: contains("sir") }]);
  const gate = ["--live", "--baseline", "main.json", "--fail-on-drop", "pass_rate"];
  const resumed = (name) => ["--resume", `${name}/${runsIn(dir, name)[0]}`];
  replies = Array(6).fill("no");
  assert.equal((await dir.check(...gate, "--outdir", "asked")).code, 1);
  assert.equal((await dir.check(...gate, ...resumed("asked"))).code, 1);

  dir.configure({ target: "o.json" });
  dir.write("o.json", [{ id: "a", output: "sir" }, { id: "a", output: "no" }]);
  assert.equal((await dir.check("--outdir", "logged")).code, 1);
  assert.equal((await dir.check(...resumed("logged"))).code, 1);
});

Deno.test("cases that failed only a scorer that is gone offset none that broke", async () => {
  const cases = casesOf("abcd");
  const polite = program(({ output }) => ({ pass: !output.includes("!") }));
  const outputs = (second) => linesOf(cases, (index) => ({ output: ["yes!", second][index] ?? "yes" }));
  using dir = suiteFolder(cases, { target: "o.json", scorers: { polite } }, { "o.json": outputs("yes") });
  dir.write("main.json", (await dir.check("--live")).result);
  dir.configure({ target: "o.json" });
  dir.write("o.json", outputs("no"));
  assert.equal((await dir.check("--baseline", "main.json", "--fail-on-drop", "pass_rate", "--accept-changes")).code, 1);
});

Deno.test("changing a scorer erases no other gain, and a mended scorer is no fault", async () => {
  const cases = casesOf("abcdefgh");
  const outputs = (failing) => linesOf(cases, (index) => ({ output: failing.includes(index) ? "no" : "yes" }));
  for (const [pass, failing] of [[true, [1, 2, 3, 4]], [false, []]]) {
    const scorers = { tone: program(`() => ({ pass: ${pass} })`) };
    using dir = suiteFolder(cases, { target: "o.json", scorers }, { "o.json": outputs(failing) });
    dir.write("main.json", (await dir.check("--live")).result);
    dir.configure({ target: "o.json", scorers: { tone: program(() => ({ pass: true, score: 0.9 })) } });
    dir.write("o.json", outputs([0]));
    const gate = ["--baseline", "main.json", "--fail-on-drop", "pass_rate", "--accept-changes"];
    assert.equal((await dir.check("--live", ...gate)).code, 0);
  }
});

Deno.test("a large float in main's version of a case is still a number", async () => {
  const asked = {
    id: "a",
    checks: [{ type: "number", value: "FLOAT", tolerance: "FLOAT" }],
    expected_calls: [{ tool: "get", args: { size: { type: "range", max: "FLOAT" } } }],
  };
  const cases = (more) => JSON.stringify([{ ...asked, ...more }]).replaceAll('"FLOAT"', "1e18");
  const line = { id: "a", output: "5", trace: [{ tool: "get", args: { size: 5 } }] };
  using dir = suiteFolder(cases(), { target: "o.json" }, { "o.json": [line] });
  await dir.run(["run", "--report", "main.json"]);
  dir.write("cases.json", cases({ contains: "5" }));
  assert.equal((await dir.check("--baseline", "main.json", "--fail-on-drop", "pass_rate")).code, 0);
  dir.write("o.json", [{ ...line, latency_s: 1.7e18 }]);
  assert.match((await dir.check("--outdir", "kept")).stdout, /^INCOMPLETE.*latency_s is "17/);
});

Deno.test("a runs file keeps long integers exact when an edited case is scored again", async () => {
  const call = '{"tool": "get", "args": {"id": 12345678901234567891}}';
  const cases = (more) => `[{"id": "a", "expected_calls": [${call}]${more}}]`;
  const files = { "o.json": `[{"id": "a", "output": "yes", "trace": [${call}]}]` };
  using dir = suiteFolder(cases(""), { target: "o.json" }, files);
  await dir.run(["run", "--report", "main.json"]);
  dir.write("cases.json", cases(', "contains": "yes"'));
  const gate = ["--baseline", "main.json", "--fail-on-drop", "pass_rate"];
  assert.equal((await dir.check(...gate, "--outdir", "kept")).code, 0);
  assert.doesNotMatch(dir.read(`kept/${runsIn(dir, "kept")[0]}`), /12345678901234567000/);
});

Deno.test("a rise gate with no tolerance lets noise pass when a case is removed, and not a clear rise", async () => {
  const cases = casesOf("abcdefgh");
  const lines = (seconds) => linesOf(cases, (index) => ({ latency_s: seconds(index) }));
  using dir = suiteFolder(cases, { target: "o.json" }, { "o.json": lines(() => 1) });
  dir.write("main.json", (await dir.check()).result);
  const codeWith = async (seconds) => {
    dir.write("o.json", lines(seconds));
    return (await dir.check("--baseline", "main.json", "--fail-on-rise", "latency_s")).code;
  };
  dir.write("cases.json", cases.slice(1));
  assert.equal(await codeWith((index) => index % 2 ? 1.1 : 0.9), 0);
  dir.write("cases.json", cases.map((one, index) => index ? { ...one, input: `${one.input}?` } : one));
  assert.equal(await codeWith((index) => index ? 9 : 1), 2);

  // The spread between cases is far wider than the rise of each.
  dir.write("cases.json", cases);
  dir.write("o.json", lines((index) => 2 ** index));
  dir.write("main.json", (await dir.check()).result);
  dir.write("cases.json", cases.map((one) => ({ ...one, input: `${one.input}?` })));
  assert.equal(await codeWith((index) => 1.4 * 2 ** index), 2);
});

Deno.test("fresh repeats of an edited case keep to today's bans", async () => {
  const replies = [{ output: "yes" }, { output: "no" }, { output: "yes", trace: [{ tool: "delete_all" }] }];
  await using service = scriptedEndpoint(() => Response.json({ trace: [], ...replies.shift() ?? { output: "yes" } }));
  const target = { ...serviceAt(service), pick: { output: "output", trace: "trace" } };
  using dir = suiteFolder(casesOf("a"), { target });
  dir.write("main.json", (await dir.check("--live")).result);
  dir.configure({ target, forbid: ["delete_*"] });
  const { stdout } = await dir.check("--live", "--fail-on-drop", "pass_rate", "--baseline", "main.json");
  assert.match(stdout, /^FAIL: target on cases called the forbidden delete_all/);
});

Deno.test("a ban on every case adds nothing to tool_calls, and holds for an agent section too", async () => {
  const cases = casesOf("abcd").with(0, { id: "a", input: "Refund", expected_calls: [{ tool: "refund" }] });
  const settings = { target: "outputs.json", forbid: ["delete_*"], gates: { pass_rate: 0.5 } };
  using dir = suiteFolder(cases, settings, {
    "outputs.json": linesOf(cases, () => ({ trace: [] })),
    "agent.json": [{ id: "x", trace: [{ tool: "search" }, { tool: "delete_all" }], expected: [{ tool: "search" }] }],
  });
  const alone = await dir.check();
  assert.deepEqual([alone.code, alone.result.cases.models[0].metrics.tool_calls], [0, 0]);

  dir.configure({ ...settings, agent: { cases: "agent.json", order: "lax" } });
  assert.equal((await dir.check("--outdir", "kept")).code, 1);
  // Rows say nothing of another section.
  assertRefused(await dir.run(["run", "--shard", "1/2"]), /splits only "cases".*agent/);
  const { code, stdout } = await dir.run(["report", `kept/${runsIn(dir, "kept")[0]}`]);
  assert.deepEqual([code, /the suite also has agent/.test(stdout)], [2, true]);
});

Deno.test("a lone shard is compared, and a folder of shards is one run", async () => {
  const cases = casesOf("abcd");
  using dir = suiteFolder(cases, { target: "o.json", failOnDrop: ["pass_rate"] }, {
    "o.json": linesOf(cases, () => ({})),
  });
  dir.write("main.json", (await dir.check("--baseline", "none")).result);
  dir.write("o.json", linesOf(cases, () => ({ output: "no" })));
  assert.equal((await dir.check("--baseline", "main.json", "--shard", "1/1")).code, 1);
  for (const shard of ["1/2", "2/2"]) {
    const { stdout } = await dir.check("--baseline", "main.json", "--shard", shard, "--outdir", "parts");
    assert.match(stdout, /held to the baseline once/);
    assert.doesNotMatch(stdout, /no gate is set/);
  }
  assert.equal((await dir.run(["report", "parts"])).code, 2);
  assert.equal((await dir.run(["report", "parts", "--baseline", "main.json"])).code, 1);
});

Deno.test("a resume scores stored answers on new labels and metrics, and refuses what it cannot see into", async () => {
  const cases = casesOf("ab");
  const target = program(({ id }) => ({ output: "yes", retrieved: [{ id: "about " + id }] }));
  using dir = suiteFolder(cases, { target });
  await dir.check("--live", "--outdir", "kept", "--commit", "one");
  const resume = ["--live", "--resume", `kept/${runsIn(dir, "kept")[0]}`];
  const metricsOf = async (...flags) => (await dir.check(...resume, ...flags)).result.cases.models[0].metrics;
  dir.write("cases.json", cases.map((one) => ({ ...one, relevant_ids: ["about a"] })));
  assert.equal((await metricsOf())["recall@1"], 0.5);
  assert.equal((await metricsOf("--fail-under", "recall@7=0.1"))["recall@7"], 0.5);
  assertRefused(await dir.run(["run", ...resume, "--commit", "two"]), /from the commit one/);

  dir.configure({ target: "o.json" });
  dir.write("o.json", linesOf(cases, () => ({})));
  await dir.check("--outdir", "logged");
  dir.write("o.json", linesOf(cases, () => ({ output: "no" })));
  assertRefused(
    await dir.run(["run", "--resume", `logged/${runsIn(dir, "logged")[0]}`]),
    /a file of outputs changed/,
  );
});

Deno.test("no gain offsets a search that now finds nothing, and one that is not reported is no score", async () => {
  const cases = [..."abc"].map((id) => ({ id, input: id, relevant_ids: [id] }));
  const hits = (...lists) => linesOf(cases, (index) => ({ retrieved: lists[index] }));
  using dir = suiteFolder(cases, { target: "o.json" }, { "o.json": hits(["a"], ["x"], ["c"]) });
  dir.write("main.json", (await dir.check()).result);
  const gate = ["--baseline", "main.json", "--fail-on-drop", "recall@1=0"];
  dir.write("o.json", hits(["x"], ["b"], ["c"]));
  assert.equal((await dir.check(...gate)).code, 0);
  dir.write("o.json", hits([], ["b"], ["c"]));
  assert.match((await dir.check(...gate)).stdout, /^FAIL: recall@1: 1 case that had results has none/);
  dir.write("o.json", hits(["x"], ["y"], ["z"]));
  assert.match((await dir.check()).stdout, /no hit has the id of any label/);

  dir.write("o.json", [{ id: "a", output: "", retrieved: ["a"] }, { id: "b", output: "", trace: [] }, {
    id: "c",
    output: "",
  }]);
  dir.configure({ target: "o.json", forbid: ["delete_*"] });
  assert.equal((await dir.check("--fail-under", "recall@1=0.4")).code, 2);
});

Deno.test("a forbidden call in a fresh repeat fails the run", async () => {
  const replies = [{ output: "yes" }, { output: "no" }, { output: "yes", trace: [{ tool: "delete_all" }] }];
  await using service = scriptedEndpoint(() => Response.json({ trace: [], ...replies.shift() ?? { output: "yes" } }));
  const target = { ...serviceAt(service), pick: { output: "output", trace: "trace" } };
  using dir = suiteFolder(casesOf("a"), { target, forbid: ["delete_*"] });
  dir.write("main.json", (await dir.check("--live")).result);
  const { code, stdout } = await dir.run(["run", "--live", "--fail-on-drop", "pass_rate", "--baseline", "main.json"]);
  assert.equal(code, 1);
  assert.match(stdout, /called the forbidden delete_all/);
});

Deno.test("merged shards are scored on main's version of an edited case, under any name of the target", async () => {
  const cases = casesOf("abcd");
  const answers = (first) => linesOf(cases, (index) => ({ output: index ? "yes" : first }));
  const polite = program(({ output }) => ({ pass: !output.includes("!") }));
  const files = { "outputs.json": answers("yes sir") };
  using dir = suiteFolder(cases, { target: "outputs.json", scorers: { polite } }, files);
  dir.write("main.json", (await dir.check("--live")).result);
  dir.configure({ targets: { renamed: "outputs.json" }, scorers: { polite } });
  dir.write("cases.json", cases.with(0, { ...cases[0], checks: contains("sir") }));
  for (const [answer, code] of [["yes sir", 0], ["no sir", 2], ["yes sir!", 1]]) {
    dir.write("outputs.json", answers(answer));
    assert.deepEqual(await codesAgainstMain(dir), [code, code, code], answer);
  }
});

Deno.test("every format, a stored result and run_suite give the same verdict and name the case", async () => {
  const cases = casesOf(["steady", "broken-case"]);
  const outputs = linesOf(cases, (index) => ({ output: index ? "<b>no</b>" : "yes", latency_s: 1 }));
  using dir = suiteFolder(cases, { target: "outputs.json" }, { "outputs.json": outputs });
  const { result } = await dir.check();
  for (const format of FORMAT_NAMES) {
    for (const command of [["run"], ["report", "result.json"]]) {
      const { code, stdout } = await dir.run([...command, "--format", format]);
      assert.deepEqual([code, stdout.includes("broken-case")], [1, true], `${command} ${format}`);
    }
  }
  assert.deepEqual((await dir.json(["report", "result.json"])).result, result);

  await using mcp = await stdioClient({ cwd: dir.path });
  const { status, cases: { failures } } = await mcp.call("run_suite");
  assert.deepEqual([status, failures.map(({ qid }) => qid)], ["fail", ["broken-case"]]);
  const gates = { pass_rate: 0.5 };
  assert.equal((await mcp.call("run_suite", { gates })).status, "pass");
  assert.equal((await mcp.call("run_suite", { gates, ceilings: { latency_s: 0.5 } })).status, "fail");
});

Deno.test("a shard without a gated tag still runs and opens, and the merge decides the gate", async () => {
  await using service = scriptedEndpoint(({ body }) => Response.json(body.q === "Question b" ? "no" : "yes"));
  const cases = casesOf("ab").map((one) => ({ ...one, tags: [one.id] }));
  using dir = suiteFolder(cases, { target: serviceAt(service), gates: { pass_rate: 0.5, "pass_rate:b": 1 } });
  const files = [];
  for (const shard of ["1", "2"]) {
    const { stdout, stderr } = await dir.run(["run", "--live", "--shard", `${shard}/2`, "--outdir", shard]);
    assert.doesNotMatch(stdout + stderr, /unknown tag/);
    files.push(`${shard}/${runsIn(dir, shard)[0]}`);
    assert.match((await dir.run(["report", files.at(-1)])).stdout, /^INCOMPLETE.*no rows of shard/s);
  }
  assert.match((await dir.run(["report", ...files])).stdout, /^FAIL.*pass_rate:b/s);
});
