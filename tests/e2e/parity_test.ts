// The forms of a suite must agree on the same answers, and none may leave out what it cannot score.
import assert from "node:assert/strict";
import { Random } from "../../core/stats/random.ts";
import { assertClose } from "../support/assert.ts";
import { assertRefused, folder } from "../support/cli.ts";
import { scriptedEndpoint } from "../support/endpoint.ts";
import { stdioClient } from "../support/mcp_client.ts";
import { contains, program, suiteFolder } from "../support/suite.ts";

const casesOf = (ids, more = () => ({})) =>
  [...ids].map((id) => ({ id, input: `Question ${id}`, checks: contains("yes"), ...more(id) }));
const linesOf = (ids, more = () => ({})) => [...ids].map((id) => ({ id, output: "yes", ...more(id) }));
const DROP = ["--baseline", "main.json", "--fail-on-drop"];

Deno.test("a suite's cases score random hits as the retrieval section does", async () => {
  const random = new Random(7);
  const words = new Uint32Array(1);
  function below(bound) {
    random.fill(words);
    return words[0] % bound;
  }
  const some = (most, make) => Array.from({ length: 1 + below(most) }, make);
  const ids = Array.from({ length: 200 }, (_, index) => `q${index}`);
  const labels = ids.map((id) => ({ id, relevant_ids: Object.fromEntries(some(3, () => [`d${below(6)}`, below(3)])) }));
  for (const docId of ["source", undefined]) {
    const hitOf = (doc) => ({ id: docId ? `d${doc}#${below(2)}` : `d${doc}`, source: `d${doc}` });
    const lines = ids.map((id) => ({ id, retrieved: some(6, () => hitOf(below(6))) }));
    const scoring = { docId, metrics: ["recall", "precision", "ndcg", "judged", "mrr", "map"], k: [1, 3] };
    const retrieval = { qrels: "cases.json", run: "lines.json", ...scoring };
    using dir = suiteFolder(labels, { target: "lines.json", ...scoring, retrieval }, { "lines.json": lines });
    const { result } = await dir.check();
    assert.equal(Object.keys(result.retrieval.metrics).length, 10);
    for (const [name, value] of Object.entries(result.retrieval.metrics)) {
      assertClose(result.cases.models[0].metrics[name], value);
    }
  }
});

Deno.test("a gate cannot pass on the few answers that have its metric", async () => {
  const cases = [{ id: "a", relevant_ids: ["d"] }, { id: "b", snippets: ["30 days"] }, {
    id: "c",
    relevant_ids: ["d"],
  }];
  const hits = { a: { id: "d", text: "Yes" }, b: { id: "x", text: "No" }, c: { id: "x" } };
  using dir = suiteFolder(cases, { target: "o.json" }, {
    "o.json": linesOf("abc", (id) => ({ retrieved: [hits[id]] })),
  });
  // Snippets give no nDCG, whatever the target does.
  assert.equal((await dir.check("--fail-under", "ndcg@3=0.4")).result.gates[0].actual, 0.5);
  assert.match((await dir.check("--fail-under", "recall@9chars=0.4")).stdout, /^INCOMPLETE.*1 of 3 answers. "c"/);

  await using service = scriptedEndpoint(({ body }) =>
    Response.json({ output: "yes", trace: body.id === "a" ? [{ tool: "search" }] : null })
  );
  const target = { http: { url: service.url, body: { id: "{{id}}" } }, pick: { output: "output", trace: "trace" } };
  dir.configure({ target });
  dir.write("cases.json", casesOf("abc"));
  assert.equal((await dir.check("--live", "--fail-under", "tool_use_rate=0.9")).code, 2);
});

Deno.test("a line that a file lacks, and a sample that is an error, are outages", async () => {
  using dir = suiteFolder(casesOf("ab"), { targets: { whole: "whole.json", cut: "cut.json" } }, {
    "whole.json": linesOf("ab"),
    "cut.json": linesOf("a"),
    "down.json": [...linesOf("ab"), { id: "b", error: "HTTP 503" }],
  });
  assert.match((await dir.check()).stdout, /^INCOMPLETE: cut gave no answer for 1 case \(b\): cut.json has no line/);
  assert.equal((await dir.run(["prompts", "cases.json", "whole.json", "down.json"])).code, 2);
  dir.write("labels.json", { a: ["d"] });
  dir.write("run.json", [{ id: "a", retrieved: ["d"], error: "a shard is down" }]);
  assertRefused(await dir.run(["retrieval", "labels.json", "run.json"]), /has the error "a shard is down"/);
});

Deno.test("a change to how hits or answers are scored needs accepting", async () => {
  const cases = casesOf("ab", () => ({ relevant_ids: ["d"] }));
  const lines = (source) => linesOf("ab", () => ({ retrieved: [{ id: "1", source, wish: "d" }] }));
  const suite = (docId, reply) => ({ target: "o.json", docId, scorers: { tone: program(reply) } });
  const strict = ({ output }) => ({ pass: output === "yes" });
  using dir = suiteFolder(cases, suite("source", strict), { "o.json": lines("d") });
  dir.write("main.json", (await dir.check("--live")).result);
  dir.write("o.json", lines("other"));
  dir.configure(suite("wish", strict));
  assert.match((await dir.check("--live", ...DROP, "recall@1")).stdout, /^INCOMPLETE.*docId was "source"/);
  dir.configure(suite("source", () => ({ pass: true })));
  for (const metric of ["tone", "pass_rate"]) {
    assert.match((await dir.check("--live", ...DROP, metric)).stdout, /^INCOMPLETE.*the scorer tone as it was/);
    assert.equal((await dir.check("--live", ...DROP, metric, "--accept-changes")).code, 0);
  }
});

Deno.test("retagging its cases takes no tag out of a gate on every tag", async () => {
  const tagged = (name) => casesOf("abcdefgh", (id) => ({ tags: [id < "c" ? name : "other"] }));
  using dir = suiteFolder(tagged("legal"), { target: "o.json" }, { "o.json": linesOf("abcdefgh") });
  dir.write("main.json", (await dir.check()).result);
  dir.write("o.json", linesOf("abcdefgh", (id) => id < "c" && { output: "no" }));
  dir.write("cases.json", tagged("other"));
  assert.match(
    (await dir.check(...DROP, "pass_rate:*=0.3")).stdout,
    /^INCOMPLETE: only the baseline has the tag legal/,
  );
  assert.equal((await dir.check(...DROP, "pass_rate:*=0.3", "--accept-changes")).code, 0);
});

Deno.test("an agent's answer is held to main's checks, and to none that neither side has", async () => {
  const cases = (content, more) => [{ id: "a", trace: [{ role: "assistant", content }], expected: [], ...more }];
  using dir = folder({ "cases.json": cases("Error codes: yes", { checks: contains("yes") }) });
  await dir.run(["agent", "--cases", "cases.json", "--report", "main.json"]);
  for (const [content, code] of [["Error codes: yes", 0], ["Error codes: no", 2]]) {
    dir.write("cases.json", cases(content, { errorPattern: "^Error" }));
    assert.equal((await dir.run(["agent", "--cases", "cases.json", ...DROP, "tool_pass_rate"])).code, code);
  }
});

Deno.test("an export's output shows an outage or a refusal, with or without a baseline", async () => {
  for (const [more, code] of [[{ errorPattern: "^Upstream" }, 2], [{ forbid: ["rm"], order: "lax" }, 0]]) {
    using dir = folder({ "cases.json": [{ id: "a", expected: [], ...more }] });
    const codeOf = async (output, ...flags) => {
      dir.write("traces.jsonl", JSON.stringify({ id: "a", output, trace: [] }));
      return (await dir.run(["agent", "--cases", "cases.json", "--traces", "traces.jsonl", ...flags])).code;
    };
    assert.equal(await codeOf("I will not.", "--report", "main.json"), 0);
    assert.equal(await codeOf("Upstream 503"), code);
    assert.equal(await codeOf("Upstream 503", ...DROP, "tool_pass_rate"), code);
  }
});

Deno.test("an agent's results are held to main's errorPattern", async () => {
  const cases = (result) => [{ id: "a", trace: [{ tool: "search", result }], expected: [{ tool: "search" }] }];
  using dir = folder({ "main.cases.json": cases("Found"), "cases.json": cases("FAILED: down") });
  await dir.run(["agent", "--cases", "main.cases.json", "--error-pattern", "^FAILED", "--report", "main.json"]);
  assert.equal((await dir.run(["agent", "--cases", "cases.json", ...DROP, "tool_pass_rate"])).code, 2);
});

Deno.test("each form repeats as run.repeats says, and refuses what a log cannot show", async () => {
  await using service = scriptedEndpoint(() => Response.json([{ tool: "search" }]));
  const target = { http: { url: service.url, body: { q: "{{input}}" } } };
  const asked = { id: "a", input: "Find it", expected_calls: [{ tool: "search" }] };
  using dir = folder({
    "evalsmith.yaml": { agent: { cases: "cases.json", trace: target }, run: { repeats: 3 } },
    "cases.json": [asked],
    "turns.json": [{ id: "a", turns: [{ question: "Hi", expected_calls: asked.expected_calls }], trace: [] }],
    "verify.json": [{ id: "a", checks: contains("yes"), verify: [{ tool: "read" }] }],
    "o.json": linesOf("a"),
  });
  assert.deepEqual([(await dir.run(["run", "--live"])).code, service.requests.length], [0, 3]);
  assertRefused(await dir.run(["agent", "--cases", "turns.json"]), /not divided into turns/);
  assertRefused(await dir.run(["prompts", "verify.json", "o.json", "o.json"]), /needs a model's MCP server/);
});

Deno.test("no mark of a scorer is dropped, for a second line or a dimension of its name", async () => {
  const script = `for (const pass of [true, false]) console.log(JSON.stringify({ id: "a", pass }))`;
  const scorers = { tone: { command: [Deno.execPath(), "eval", script] } };
  using dir = suiteFolder(casesOf("a"), { target: "o.json", scorers }, { "o.json": linesOf("a") });
  assert.match((await dir.check("--live")).stdout, /^INCOMPLETE[^]*more lines/);
  dir.configure({ target: "o.json", scorers, dimensions: [{ name: "tone" }] });
  assertRefused(await dir.run(["doctor"]), /"tone" is a scorer's name too/);
});

Deno.test("the judge of dimensions sees passages and results, and no blank answer, and a lost score is told", async () => {
  await using judge = scriptedEndpoint(({ body }) =>
    body.messages[1].content.includes("Question c") ? "Hm" : JSON.stringify({ tone: { reason: "So.", score: 5 } })
  );
  const said = {
    a: { retrieved: [{ text: "POLICY" }], trace: [{ tool: "pay", result: "DECLINED" }] },
    b: { output: " " },
  };
  using dir = suiteFolder(casesOf("abc", () => ({ checks: undefined })), {
    target: "o.json",
    providers: { local: { base_url: judge.url } },
    judge: { id: "judge", controls: false },
    dimensions: [{ name: "tone" }],
  }, { "o.json": linesOf("abc", (id) => said[id]) });
  const { result, stdout } = await dir.check("--live");
  assert.deepEqual(result.cases.rows.map(({ scores }) => scores.tone), [5, 1, null]);
  assert.ok(judge.requests.some(({ body }) => /POLICY[^]*DECLINED/.test(body.messages[1].content)));
  assert.match(stdout, /no usable score for 1 answer/);
});

Deno.test("a folder of shards keeps its verdict beside their results", async () => {
  const lines = linesOf("ab", () => ({ output: "no" }));
  using dir = suiteFolder(casesOf("ab"), { target: "o.json", gates: { pass_rate: 0.9 } }, { "o.json": lines });
  for (const [index, code] of [[1, 2], [2, 1]]) {
    await dir.run(["run", "--shard", `${index}/2`, "--outdir", "parts", "--report", `parts/${index}.json`]);
    assert.equal((await dir.run(["report", "parts"])).code, code);
  }
});

Deno.test("run_suite gives the verdict of a drop gate on hundreds of tags", async () => {
  const ids = Array.from({ length: 300 }, (_, index) => `c${index}`);
  using dir = suiteFolder(casesOf(ids, (id) => ({ tags: [id] })), { target: "o.json" }, { "o.json": linesOf(ids) });
  dir.write("main.json", (await dir.check()).result);
  dir.configure({ target: "o.json", failOnDrop: ["pass_rate:*"] });
  await using client = await stdioClient({ cwd: dir.path });
  for (const [broken, status] of [["none", "pass"], ["c299", "fail"]]) {
    dir.write("o.json", linesOf(ids, (id) => id === broken && { output: "no" }));
    const { baseline, ...result } = await client.call("run_suite", { baseline: "main.json" });
    assert.deepEqual([result.status, baseline.gates[0].passed], [status, status === "pass"]);
  }
});
