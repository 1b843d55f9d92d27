import assert from "node:assert/strict";
import { join } from "node:path";
import { assertClose } from "../support/assert.ts";
import { assertRefused, evalsmithJson, EXAMPLES, folder, REAL_DATA } from "../support/cli.ts";
import { scriptedEndpoint } from "../support/endpoint.ts";

const calls = (...tools) => tools.map((tool) => ({ tool, args: {} }));
const trial = (id, ...tools) => ({ id, trace: calls(...tools), expected: calls("a") });

Deno.test("the example trace passes, with the documented fields", async () => {
  const { code, result } = await evalsmithJson([
    "agent",
    ...["trace", "expected"].map((name) => join(EXAMPLES, "agent", `${name}.json`)),
  ]);
  const { passed, order, score, steps, unexpected } = result.toolCalls;
  assert.deepEqual([code, passed, order, score, unexpected], [0, true, "strict", 1, []]);
  assert.deepEqual(steps.map(({ matchedIndex }) => matchedIndex), [0, 1, 2, 3]);
});

Deno.test("an extra call fails strict as a JUnit case, and is only reported by lax", async () => {
  using files = folder({ "trace.json": calls("a", "x\u001b[2J"), "expected.json": calls("a") });
  const run = (...flags) => files.run(["agent", "trace.json", "expected.json", "--report", "out.xml", ...flags]);
  const strict = await run("--fail-under", "tool_calls=1");
  assert.equal(strict.code, 1);
  assert.ok(!strict.stdout.includes("\u001b"));
  assert.match(files.read("out.xml"), /<failure message="call 2 \(x/);
  const lax = await run("--order", "lax", "--verbose");
  assert.deepEqual([lax.code, /not expected, but allowed/.test(lax.stdout)], [0, true]);
  assert.equal((await run("--ignore", "{x,y}*,z")).code, 0);
  assert.equal((await run("--order", "lax", "--max-calls", "1")).code, 1);
});

Deno.test("a rate gate decides about failed cases, but never about a forbidden call", async () => {
  using files = folder({ "cases.json": [trial("x", "a"), trial("x", "rm"), trial("y", "a"), trial("y", "a")] });
  const run = (...flags) => files.run(["agent", "--cases", "cases.json", "--report", "out.xml", ...flags]);
  assert.equal((await run("--fail-under", "tool_calls=0.5")).code, 1);
  assert.equal((await run("--fail-under", "tool_pass_rate=0.75")).code, 0);
  assert.match(files.read("out.xml"), /failures="0" errors="0" skipped="1"/);
  assert.equal((await run("--fail-under", "pass^2=0.6")).code, 1);
  const forbidden = await run("--fail-under", "pass^2=0.5", "--forbid", "rm");
  assert.deepEqual([forbidden.code, /FAIL: 1 case called a forbidden tool/.test(forbidden.stdout)], [1, true]);
  assertRefused(await run("--fail-under", "pass^3=0.1"), /at least 3 trials/);
});

Deno.test("doctor reports the problems of the trace and of the expected file together", async () => {
  using files = folder({
    "evalsmith.yaml": "agent: { trace: trace.json, expected: expected.yaml }",
    "trace.json": { version: 1 },
    "expected.yaml": "- tool: a\n  agrs: {}",
  });
  assertRefused(await files.run(["doctor"]), /trace\.json:1: not a trace/, /expected\.yaml:2: .*Did you mean "args"/);
});

Deno.test("a runaway regex ends with exit 2 and names the case", async () => {
  const entry = (x) => [{ tool: "a", args: { x } }];
  using files = folder({
    "cases.json": [{
      id: "slow",
      trace: entry(`${"a".repeat(60)}!`),
      expected: entry({ type: "regex", pattern: "^(a+)+$" }),
    }],
  });
  assertRefused(await files.run(["agent", "--cases", "cases.json"]), /case "slow": .*runaway/);
});

Deno.test("the tau-bench figures are reproduced", { ignore: !REAL_DATA }, async () => {
  const file = (name) => join(REAL_DATA, "tau-bench", name);
  const passes = ({ result }) => result.toolCalls.cases.filter(({ passed }) => passed).length;
  const scoring = (cases, order) => ["agent", "--cases", cases, "--order", order];
  assert.equal(passes(await evalsmithJson(scoring(file("cases.jsonl"), "strict"))), 12);
  // Of the 76 runs that pass when other calls are allowed, 28 expect none, and so cannot fail.
  const lines = Deno.readTextFileSync(file("cases.jsonl")).trim().split("\n");
  using dir = folder({ "cases.jsonl": lines.filter((line) => JSON.parse(line).expected.length > 0).join("\n") });
  for (const order of ["ordered", "lax"]) {
    assertRefused(await dir.run(scoring(file("cases.jsonl"), order)), /any calls would pass/);
    assert.equal(passes(await dir.json(scoring("cases.jsonl", order))), 76 - 28, order);
  }
  const tuned = await evalsmithJson(["run", file("evalsmith.yaml")]);
  assert.equal(passes(tuned), 77);
  [0.385, 0.2667, 0.22, 0.2].forEach((value, at) => assertClose(tuned.result.toolCalls.passHatK[at + 1], value, 5e-5));
});

Deno.test("calls --as-cases writes cases that the export passes, by flag and in a suite", async () => {
  const runs = [{ id: "x", output: [{ tool: "a", result: "Oops: full" }] }, { id: "y", output: calls("b") }];
  using files = folder({ "export.json": runs, "suite.yaml": "agent: { cases: cases.json, traces: export.json }" });
  const { stdout } = await files.run(["calls", "export.json", "--as-cases"]);
  using both = folder({ "export.json": runs, "cases.json": stdout, "suite.yaml": files.read("suite.yaml") });
  assert.equal((await both.run(["run", "suite.yaml"])).code, 0);
  const run = (...flags) => both.run(["agent", "--cases", "cases.json", "--traces", "export.json", ...flags]);
  assert.equal((await run()).code, 0);
  assert.equal((await run("--error-pattern", "^Oops")).code, 1);
  assert.equal((await run("--error-pattern", "(")).code, 2);
});

Deno.test("a logged run's passages reach the judge, and its verify is refused", async () => {
  await using judge = scriptedEndpoint(() => '{"reason": "Stated.", "unsupported_claim": "", "verdict": "yes"}');
  const line = { id: "a", output: "Two years.", trace: [], retrieved: [{ text: "The warranty lasts two years." }] };
  using dir = folder({
    "cases.json": [{ id: "a", input: "How long?", checks: [{ type: "grounded" }] }],
    "verified.json": [{ id: "a", expected: [], verify: [{ tool: "read" }] }],
    "traces.jsonl": JSON.stringify(line),
  });
  const env = { EVALSMITH_JUDGE_BASE_URL: judge.url, EVALSMITH_JUDGE_MODEL: "m", EVALSMITH_JUDGE_CONTROLS: "false" };
  const run = (cases) => dir.run(["agent", "--cases", cases, "--traces", "traces.jsonl", "--live"], { env });
  assert.equal((await run("cases.json")).code, 0);
  assert.match(judge.requests[0].body.messages[1].content, /The warranty lasts two years/);
  assertRefused(await run("verified.json"), /verify needs a model's MCP server/);
});
