import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { assertRefused, folder } from "../support/cli.ts";
import { calling, completion, failure, scriptedEndpoint } from "../support/endpoint.ts";
import { contains, program, suiteFolder } from "../support/suite.ts";
import { toolServer } from "../support/sweep.ts";

const REFUND = {
  id: "refund",
  input: "Refund?",
  checks: contains("30 days"),
  relevant_ids: ["policy"],
  expected_calls: [{ tool: "search" }],
};
const LINE = {
  output: "Within 30 days.",
  retrieved: [{ id: "other", text: "Hello." }, { id: "policy", text: "Refunds take 30 days." }],
  trace: [{ tool: "search", args: {} }],
  usage: { input_tokens: 90, output_tokens: 10, cost_usd: 0.5 },
  latency_s: 1.5,
};
const METRICS = { pass_rate: 1, contains: 1, mrr: 0.5, tool_calls: 1, tokens: 100, cost_usd: 0.5, latency_s: 1.5 };

const meansOf = ({ cases }, position = 0) =>
  Object.fromEntries(
    Object.entries(cases.models[position].metrics).map(([name, value]) => [name, value?.mean ?? value]),
  );

Deno.test("a file, a command, a service and a tool that say the same get the same scores", async (t) => {
  await using service = scriptedEndpoint(() => ({ data: LINE }));
  const pick = Object.fromEntries(Object.keys(LINE).map((field) => [field, `data.${field}`]));
  const result = { content: [{ type: "text", text: JSON.stringify({ data: LINE }) }] };
  const targets = {
    file: "outputs.jsonl",
    command: program(`() => (${JSON.stringify(LINE)})`),
    http: { http: { url: service.url, body: { q: "{{input}}" } }, pick },
    tool: { mcp: { stdio: toolServer() }, tool: "search", args: { query: "{{input}}", result }, pick },
  };
  for (const [kind, target] of Object.entries(targets)) {
    await t.step(kind, async () => {
      using dir = suiteFolder([REFUND], { target }, { "outputs.jsonl": JSON.stringify({ id: "refund", ...LINE }) });
      if (kind !== "file") assertRefused(await dir.run(["run"]), /--live/);
      const { code, result } = await dir.check(...kind === "file" ? [] : ["--live"]);
      assert.deepEqual([code, result.status], [0, "pass"]);
      assert.partialDeepStrictEqual(meansOf(result), METRICS);
    });
  }
  assert.deepEqual(service.requests.map(({ body }) => body), [{ q: "Refund?" }]);
});

Deno.test("a model with a server runs the tool loop, and is blamed for the search that it never made", async () => {
  let tool = "search";
  await using endpoint = scriptedEndpoint(({ body }) =>
    body.messages.at(-1).role === "tool"
      ? tool === "search" ? "Within 30 days." : "Done."
      : completion(calling([tool, { query: tool === "search" ? "refunds take 30 days" : "order 7" }]))
  );
  const cases = [{ ...REFUND, relevant_ids: undefined, snippets: ["refunds take 30 days"] }];
  using dir = suiteFolder(cases, {
    providers: { local: { base_url: endpoint.url } },
    target: { model: { id: "small" }, mcp: { stdio: toolServer({ tools: ["search", "refund"] }), isolate: "none" } },
  });
  const good = await dir.check("--live");
  assert.equal(good.code, 0);
  assert.partialDeepStrictEqual(meansOf(good.result), { pass_rate: 1, tool_calls: 1, tokens: 220 });
  tool = "refund";
  const { code, result } = await dir.check("--live");
  assert.equal(code, 1);
  assert.partialDeepStrictEqual(result.cases.failures, [{ qid: "refund", blame: "never searched" }]);
});

Deno.test("a failed case is blamed on retrieval, on generation or on never searching", async () => {
  const lines = {
    missed: { ...LINE, output: "No idea.", retrieved: LINE.retrieved.slice(0, 1) },
    ignored: { ...LINE, output: "No idea." },
    skipped: { output: "No idea.", trace: [{ tool: "refund", args: {} }] },
    right: LINE,
  };
  const outputs = Object.entries(lines).map(([id, line]) => ({ id, ...line }));
  const cases = outputs.map(({ id }) => ({ ...REFUND, id, input: id }));
  using dir = suiteFolder(cases, { target: "outputs.json" }, { "outputs.json": outputs });
  const { code, result } = await dir.check();
  assert.equal(code, 1);
  assert.deepEqual(Object.fromEntries(result.cases.failures.map(({ qid, blame }) => [qid, blame])), {
    missed: "retrieval",
    ignored: "generation",
    skipped: "never searched",
  });
  assert.equal((await dir.check("--fail-under", "pass_rate=0.25")).code, 0);
});

Deno.test("with several targets, only gates and forbidden calls fail the run", async () => {
  const cases = [..."abcdefgh"].map((id) => ({ id, input: id, checks: contains("yes") }));
  const good = program(() => ({ output: "yes", trace: [{ tool: "search", args: {} }] }));
  const poor = program(({ id }) => ({ output: id === "a" ? "yes" : "no", trace: [{ tool: "delete_all", args: {} }] }));
  using dir = suiteFolder(cases, { targets: { poor, good } });
  const { code, result } = await dir.check("--live");
  assert.equal(code, 0);
  assert.deepEqual(result.cases.models.map(({ model, pass_rate }) => [model, pass_rate.mean]), [
    ["good", 1],
    ["poor", 1 / 8],
  ]);
  assert.equal((await dir.check("--live", "--fail-under", "pass_rate=0.5")).code, 1);
  dir.configure({ targets: { poor, good }, forbid: ["delete_*"] });
  assert.equal((await dir.check("--live")).code, 1);
});

Deno.test("each turn of a conversation is asked after the one before, and any may fail it", async () => {
  const turns = [{ input: "I am Ada.", checks: contains("0 before") }, { input: "Who?", checks: contains("Ada") }];
  const target = program(({ history }) => ({ output: `${history.length} before: ${JSON.stringify(history)}` }));
  using dir = suiteFolder([{ id: "talk", turns }], { target });
  const { code, result } = await dir.check("--live");
  assert.equal(code, 0);
  assert.equal(result.cases.rows[0].answer, '1 before: [{"input":"I am Ada.","output":"0 before: []"}]');
  dir.write("cases.json", [{ id: "talk", turns: turns.with(0, { ...turns[0], checks: contains("Hello") }) }]);
  assert.equal((await dir.check("--live")).code, 1);

  await using endpoint = scriptedEndpoint(({ body }) =>
    `${body.messages.length - 1} before ${body.messages[0].content}`
  );
  dir.write("cases.json", [{ id: "talk", turns }]);
  dir.configure({ providers: { local: { base_url: endpoint.url } }, target: { model: { id: "small" } } });
  assert.equal((await dir.check("--live")).code, 0);
  assert.deepEqual(endpoint.requests[1].body.messages.map(({ role }) => role), ["user", "assistant", "user"]);
});

Deno.test("the answer in a transcript is its last assistant message, and its calls count", async () => {
  const transcript = (answer) => [
    { role: "user", content: "Where is it?" },
    { role: "assistant", ...calling(["track"]) },
    { role: "tool", tool_call_id: "call_0", content: "delivered" },
    { role: "assistant", content: answer },
  ];
  const cases = [{
    id: "a",
    input: "Where is it?",
    checks: contains("delivered"),
    expected_calls: [{ tool: "track" }],
  }];
  using dir = suiteFolder(cases, { target: "outputs.json" });
  for (const field of ["output", "trace"]) {
    for (const [answer, exitCode] of [["It was delivered.", 0], ["Your order is lost.", 1]]) {
      dir.write("outputs.json", [{ id: "a", [field]: transcript(answer) }]);
      const { code, result } = await dir.check();
      assert.deepEqual([code, meansOf(result).tool_calls], [exitCode, 1], `${field}: ${answer}`);
    }
  }
});

Deno.test("a service that is down for one case is an outage, and is not asked twice", async () => {
  await using service = scriptedEndpoint(({ body }) => body.q === "b" ? failure(500) : Response.json("yes"));
  const cases = [..."ab"].map((input) => ({ input, checks: contains("yes") }));
  using dir = suiteFolder(cases, { target: { http: { url: service.url, body: { q: "{{input}}" } } } });
  const { code, result } = await dir.check("--live", "--fail-under", "pass_rate=0.5");
  assert.deepEqual([code, result.status, service.requests.length], [2, "incomplete", 2]);
});

Deno.test("doctor reads the whole suite, and starts neither its target nor its scorer", async () => {
  const starting = program(() => Deno.writeTextFileSync("started", ""));
  using dir = suiteFolder([REFUND], { target: starting, scorers: { tone: starting }, gates: { tone: 0.5 } });
  assert.equal((await dir.run(["doctor"])).code, 0);
  dir.configure({ target: starting, scorers: { tone: starting }, gates: { tune: 0.5 } });
  assertRefused(await dir.run(["doctor"]), /tune/);
  dir.configure({ target: starting });
  dir.write("cases.json", [REFUND, { id: "idle", input: "Hello" }]);
  assertRefused(await dir.run(["doctor"]), /case 2: .*cannot fail/);
  assert.ok(!existsSync(dir.file("started")));
});

Deno.test("doctor finds each outage in a file of outputs, and a verdict blames a cause only on its own cases", async () => {
  const starting = program(() => Deno.writeTextFileSync("started", ""));
  const cases = [REFUND, { ...REFUND, id: "lost" }];
  using dir = suiteFolder(cases, { target: "o.json" }, { "o.json": [{ ...LINE, id: "refund", trace: undefined }] });
  assert.match((await dir.check()).stdout, /for 2 cases \(refund, lost\). For refund: the case checks calls/);
  dir.configure({ target: "o.json", scorers: { tone: starting }, checks: [{ type: "rubric", value: "Is polite" }] });
  assertRefused(await dir.run(["doctor"]), /refund: the case checks calls/, /lost: o.json has no line for it/);
  dir.write("o.json", cases.map(({ id }) => ({ ...LINE, id })));
  assert.equal((await dir.run(["doctor"])).code, 0);
  assert.ok(!existsSync(dir.file("started")));
});

Deno.test("the system that init writes passes, and fails for retrieval when its retriever is broken", async () => {
  using dir = folder();
  await dir.run(["init"]);
  const run = ["run", "live/evalsmith.yaml", "--live"];
  assert.equal((await dir.run(run)).code, 0);
  dir.write("live/app.mjs", dir.read("live/app.mjs").replace("b.score - a.score", "a.score - b.score"));
  const { code, result } = await dir.json(run);
  assert.deepEqual([code, meansOf(result)["recall@3"]], [1, 0]);
  assert.deepEqual(result.cases.failures.map(({ blame }) => blame), Array(6).fill("retrieval"));
});

Deno.test("a saved conversation keeps its usage and latency", async () => {
  const turns = [{ question: "One?" }, { question: "Two?", checks: contains("30 days") }];
  using dir = suiteFolder([{ id: "a", turns }], { target: program(`() => (${JSON.stringify(LINE)})`) });
  await dir.check("--live", "--save", "saved");
  dir.configure({ target: "saved/target.jsonl" });
  assert.partialDeepStrictEqual(meansOf((await dir.check()).result), { tokens: 200, cost_usd: 1, latency_s: 3 });
});
