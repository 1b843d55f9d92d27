import * as fc from "fast-check";
import assert from "node:assert/strict";
import { totalOf } from "../../core/base/omitted.ts";
import { MCP_LIMITS } from "../../mcp/limits.ts";
import { callTool, toolNamed } from "../../mcp/tools/table.ts";
import { assertClose, SEEDED } from "../support/assert.ts";
import { folder } from "../support/cli.ts";

const times = (length, make) => Array.from({ length }, (_, at) => make(at));
const byId = (length, make) => Object.fromEntries(times(length, (at) => [`id${at}`, make(at)]));

async function call(name, args, root = ".") {
  const { text, isError } = await callTool(name, JSON.stringify(args), root);
  assert.ok(!isError, text);
  assert.ok(new TextEncoder().encode(text).length <= MCP_LIMITS.resultBytes);
  toolNamed(name).output.parse(JSON.parse(text));
  return JSON.parse(text);
}

/** The Markdown report, having checked that every format gives the verdict `passed`. */
async function reported(args, passed) {
  const [markdown, json, junit] = await Promise.all(
    ["markdown", "json", "junit"].map((format) => call("generate_report", { ...args, format })),
  );
  assert.deepEqual(
    [markdown.passed, json.passed, JSON.parse(json.report).passed, junit.passed],
    times(4, () => passed),
  );
  assert.equal(junit.report.includes("<failure"), !passed);
  return markdown.report;
}

const qrels = byId(3000, (at) => ({ d: at < 500 ? 0 : 1 }));
const run = byId(2700, (at) => at === 999 ? ["x"] : ["d"]);
const checks = [{ type: "contains", value: "yes" }];
const exact = (value) => ({ type: "exact", value });

Deno.test("a cut retrieval result keeps the weakest queries and every total", async () => {
  const retrieval = await call("evaluate_retrieval", { qrels, run });
  assertClose(retrieval.metrics.mrr, 2199 / 2500);
  assert.ok(retrieval.perQuery.length >= 20 && retrieval.perQuery.every(({ metrics }) => metrics.mrr === 0));
  const totals = ["perQuery", "skippedQueries", "missingFromRun"].map((list) => totalOf(retrieval, list));
  assert.deepEqual(totals, [2500, 500, 300]);
  assert.match(
    await reported({ retrieval, gates: { mrr: 0.87 } }, true),
    /2500 queries scored, 500 skipped, 300 missing/,
  );
  await reported({ retrieval, gates: { mrr: 0.88 } }, false);
});

Deno.test("a cut comparison keeps its winner and the top pair", async () => {
  const configs = times(12, (at) => ({ name: `run${at}`, run: byId(600 + 200 * at, () => ["d"]) }));
  const comparison = await call("compare_configs", { qrels, configs, bootstrap: { samples: 100, confidence: 0.5 } });
  assert.deepEqual([comparison.winner, comparison.pairs[0].a, comparison.pairs[0].b], ["run11", "run11", "run10"]);
  assert.equal(totalOf(comparison, "pairs"), 66);
  assert.equal(totalOf(comparison.configs.at(-1), "missingFromRun"), 2400);
  assert.match(await reported({ comparison }, true), /2500 queries scored/);
});

Deno.test("a cut trace keeps its one miss and the nearest call, however long the arguments", async () => {
  const argsOf = (at) => ({
    at,
    text: "é".repeat(3000),
    ...at === 590 && { rows: times(5000, String), ...byId(500, String) },
  });
  const trace = times(600, (at) => ({ tool: `tool${at}`, args: argsOf(at) }));
  const expected = times(
    600,
    (at) => ({ tool: `tool${at}`, args: { at: exact(at === 590 ? times(5000, String) : at) } }),
  );
  const toolCalls = await call("check_tool_calls", { trace, expected });
  assert.deepEqual([toolCalls.steps[0].index, toolCalls.calls[0].index, toolCalls.matched], [590, 590, 599]);
  assert.match(toolCalls.calls[0].args.text, /^é+… \(\d+ more characters\)$/);
  assert.match(await reported({ toolCalls }, false), /599 of 600/);
});

Deno.test("cut agent cases keep a forbidden call ahead of other failures", async () => {
  const caseOf = (at) => ({
    id: `id${at}`,
    trace: [{ tool: at === 900 ? "drop" : at % 2 ? "a" : "b" }],
    expected: [{ tool: "a" }],
  });
  const cases = times(1000, caseOf);
  const gates = { tool_pass_rate: 0.5 };
  await reported({ toolCalls: await call("check_tool_calls", { cases }), gates }, true);
  const toolCalls = await call("check_tool_calls", { cases, forbid: ["drop"] });
  assert.deepEqual([toolCalls.cases[0].id, totalOf(toolCalls, "cases"), toolCalls.passRate], ["id900", 1000, 0.5]);
  await reported({ toolCalls, gates }, false);
});

Deno.test("cut prompt cases keep the regression, however long the outputs", async () => {
  const golden = times(1000, (at) => ({ id: `id${at}`, checks }));
  const baseline = byId(1000, () => "yes");
  for (const bad of ["no ".repeat(100_000), times(2000, () => "no")]) {
    const candidate = byId(1000, (at) => at === 990 ? bad : "yes");
    const regression = await call("detect_prompt_regression", { golden, baseline, candidate });
    assert.deepEqual(regression.regressions, ["id990"]);
    if (typeof bad === "string") assert.match(regression.perCase[0].candidate.output, /^no no .*more characters/);
    assert.match(await reported({ regression }, false), /1000 cases: 1 regression/);
  }
});

Deno.test("run_suite cuts its sections and its report to fit together", async () => {
  using dir = folder({
    "suite.json": {
      retrieval: { qrels: "qrels.json", run: "run.json" },
      prompts: { golden: "golden.json", baseline: "yes.json", candidate: "no.json" },
    },
    "qrels.json": qrels,
    "run.json": run,
    "golden.json": times(2000, (at) => ({ id: `id${at}`, checks })),
    "yes.json": byId(2000, () => "yes"),
    "no.json": byId(2000, () => "no"),
  });
  for (const format of ["markdown", "json", "junit"]) {
    const { passed, report, regression } = await call("run_suite", { config: "suite.json", format }, dir.path);
    assert.deepEqual([passed, totalOf(regression, "regressions")], [false, 2000]);
    assert.match(report, /2000 (prompt )?regressions/);
  }
});

Deno.test("generate_report refuses a section that contradicts itself", async () => {
  const small = { qrels: { a: ["d"], b: ["d"] } };
  const half = { a: ["d"], b: ["x"] };
  const miss = { trace: [{ tool: "b" }], expected: [{ tool: "a" }] };
  const retrieval = await call("evaluate_retrieval", { ...small, run: half });
  const configs = [{ name: "all", run: small.qrels }, { name: "half", run: half }];
  const comparison = await call("compare_configs", { ...small, configs });
  const single = await call("check_tool_calls", miss);
  const many = await call("check_tool_calls", { cases: [{ id: "a", ...miss }] });
  const prompts = { golden: [{ id: "a", checks }], baseline: { a: "yes" }, candidate: { a: "no" } };
  const regression = await call("detect_prompt_regression", prompts);
  const mended = { verdict: "pass", regressions: [] };
  for (
    const [key, section, change] of [
      ["retrieval", retrieval, { metrics: { mrr: 0.50001 } }],
      ["retrieval", retrieval, { metrics: { map: 1 } }],
      ["retrieval", retrieval, { metrics: {} }],
      ["retrieval", retrieval, { perQuery: [] }],
      ["retrieval", retrieval, { perQuery: [], queries: 0 }],
      ["comparison", comparison, { winner: "half", runnerUp: "all" }],
      ["comparison", comparison, { significant: true }],
      ["comparison", comparison, { configs: [] }],
      ["toolCalls", single, { passed: true }],
      ["toolCalls", single, { score: 1 }],
      ["toolCalls", single, { passRate: 1 }],
      ["toolCalls", single, { passed: true, score: 1, matched: 1, unexpected: [] }],
      ["toolCalls", many, { passed: true }],
      ["toolCalls", many, { passRate: 1 }],
      ["toolCalls", many, { passHatK: { 1: 1 } }],
      ["toolCalls", many, { passed: true, passRate: 1, caseCounts: { ids: 1, failed: 0, forbidden: 0 } }],
      ["toolCalls", many, { cases: [], passed: true }],
      ["regression", regression, { verdict: "pass" }],
      ["regression", regression, mended],
      ["regression", regression, { ...mended, perCase: [] }],
      ["regression", regression, { ...mended, perCase: [{ ...regression.perCase[0], status: "pass" }] }],
      ["regression", regression, { omitted: { regressions: -1 }, verdict: "pass" }],
      ["regression", regression, { candidatePassRate: 1 }],
    ]
  ) {
    const { text } = await callTool("generate_report", JSON.stringify({ [key]: { ...section, ...change } }), ".");
    assert.match(text, new RegExp(`^InvalidParams: ${key}: `), JSON.stringify(change));
  }
  const down = await call("generate_report", { regression: { ...regression, judgeError: "down" } });
  assert.partialDeepStrictEqual(down, { status: "incomplete", passed: false });
});

Deno.test("generate_report accepts whatever the tools give, with their verdict", async () => {
  const tool = fc.record({ tool: fc.constantFrom("a", "b", "c") });
  const calls = fc.array(tool, { maxLength: 4 });
  const trace = calls.map((made) => made.length > 0 ? made : [{ role: "assistant", content: "No." }]);
  const oneCase = fc.record({ id: fc.constantFrom("x", "y"), trace });
  const options = fc.record({
    order: fc.constantFrom("strict", "ordered", "lax"),
    extra: fc.constantFrom("fail", "allow"),
    ignore: fc.constantFrom([], ["b"]),
    forbid: fc.constantFrom(["z"], ["z", "d"]),
    maxCalls: fc.nat(4),
  });
  const answer = fc.constantFrom("yes", "no");
  const outputs = fc.record({ id0: answer, id1: fc.oneof(answer, fc.array(answer, { minLength: 1 })), id2: answer }, {
    requiredKeys: ["id0"],
  });
  const golden = times(3, (at) => ({ id: `id${at}`, checks }));
  await fc.assert(
    fc.asyncProperty(fc.array(oneCase, { minLength: 1 }), calls, options, outputs, outputs, async (...given) => {
      const [trials, expected, settings, baseline, candidate] = given;
      const data = trials.length === 1
        ? { trace: trials[0].trace, expected }
        : { cases: trials.map((trial) => ({ ...trial, expected })) };
      const toolCalls = await call("check_tool_calls", { ...data, ...settings });
      const regression = await call("detect_prompt_regression", { golden, baseline, candidate });
      const { passed } = await call("generate_report", { toolCalls, regression });
      assert.equal(passed, toolCalls.passed && regression.verdict === "pass");
    }),
    { ...SEEDED, numRuns: 100 },
  );
});
