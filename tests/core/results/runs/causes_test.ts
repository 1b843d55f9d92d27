import * as fc from "fast-check";
import assert from "node:assert/strict";
import { render } from "../../../../core/report/formats.ts";
import { cutSweep } from "../../../../core/results/runs/report.ts";
import { assertClose, SEEDED } from "../../../support/assert.ts";
import { call, calls, FAIL, offered, PASS, reportOn, runs, summaryOf, times } from "./support.ts";

const DOWN = { status: "infra_error", passed: null, errors: ["down"] };
const questionCases = (report) => report.testSuites().find(({ name }) => name === "questions.plain").cases;

Deno.test("each tool has its figures, with unused and made-up ones listed", async () => {
  const report = await reportOn(runs([
    calls(call("search"), call("search", "ok", { size: 20_000, cut: true }), call("search", "server_error")),
    calls(call("search", "invalid_arguments", { seconds: 0 }), call("serch", "unknown_tool")),
    { ...DOWN, ...calls(call("search", "server_error")) },
  ], { tools: [offered("idle", { size: 55 }), offered("search")] }));
  const [search, serch, idle] = report.data.profiles[0].tools;
  assert.deepEqual(search, {
    name: "search",
    calls: 4,
    errors: 2,
    server_errors: 1,
    invalid_arguments: 1,
    p95_s: 0.1,
    largest_result: 20_000,
    results_cut: 1,
    definition_size: 100,
  });
  assert.partialDeepStrictEqual(serch, { name: "serch", calls: 1, errors: 1, unknown: true });
  assert.partialDeepStrictEqual(idle, { name: "idle", calls: 0, p95_s: null, definition_size: 55 });
  const complete = await reportOn(runs([calls(call("search"))], { tools: [offered("idle"), offered("search")] }));
  for (const format of ["table", "markdown", "junit"]) {
    assert.match(
      await render(report, format, { verbose: true }),
      /search.*20000[^]*serch.*no such tool[^]*idle(?!.*unused)/,
    );
    assert.match(await render(complete, format, { verbose: true }), /idle.*unused/);
  }
});

Deno.test("older rows show what their transcripts or counts can tell", async () => {
  const said = (name, content, is_error = false) => ({ role: "tool", tool_call_id: "1", name, content, is_error });
  const old = { calls: undefined, n_tool_calls: 3, n_tool_errors: 1, tools_used: ["search", "read"] };
  const transcript = [
    said("search", "abc…\n[truncated: the result has 500 characters]"),
    said("search", "fine"),
    said("read", "boom", true),
  ];
  const toolsOf = async (fields) =>
    (await summaryOf(runs([{ ...old, ...fields }], { tools: undefined }))).profiles[0].tools;
  assert.partialDeepStrictEqual(await toolsOf({ transcript }), [
    { name: "read", calls: 1, errors: 1, server_errors: null, p95_s: null },
    { name: "search", calls: 2, errors: 0, largest_result: 500, results_cut: 1, definition_size: null },
  ]);
  assert.partialDeepStrictEqual(await toolsOf({ transcript: null, errors: ["read: boom"] }), [
    { name: "read", calls: 1, errors: 1 },
    { name: "search", calls: 1, errors: 0, largest_result: null, results_cut: null },
  ]);
});

Deno.test("tool_success_rate counts every call once, and cannot pass with no call", async () => {
  const busy = { tags: ["t"], ...calls(call("search"), ...times(7, call("search", "server_error"))) };
  const file = runs([busy, { tags: ["t"] }, PASS, calls()]);
  const { gates, profiles, status } = await summaryOf(file, {
    under: ["tool_success_rate=0.5", "tool_success_rate:t=0.2"],
  });
  assertClose(gates[0].actual, 3 / 10);
  assertClose(gates[1].actual, 2 / 9);
  assertClose(profiles[0].models[0].tool_success_rate, 3 / 10);
  assert.deepEqual([status, profiles[0].failures[0].reason], ["fail", "tool_success_rate is 0.125, below 0.5"]);
  assert.equal((await summaryOf(runs([calls()]), { under: ["tool_success_rate=0.5"] })).status, "incomplete");
});

Deno.test("a stored dimension keeps a name that is now built in", async () => {
  const file = runs([{ scores: { context_recall: 2 } }], {
    profile: { dimensions: ["context_recall"] },
    gates: [{ metric: "context_recall", threshold: 3 }],
  });
  const { status, gates } = await summaryOf(file);
  assert.deepEqual([status, gates[0].actual], ["fail", 2]);
});

Deno.test("context_recall is a gate, and splits the failed rows", async () => {
  const report = await reportOn(
    runs([
      { ...FAIL, context_recall: 0, ...calls() },
      { ...FAIL, context_recall: 0.5 },
      { ...FAIL, context_recall: 1 },
      { context_recall: 0.5 },
      FAIL,
    ], { profile: { has_snippets: true } }),
    { under: ["context_recall=0.5"] },
  );
  const [{ models: [model], failures }] = report.data.profiles;
  assert.deepEqual([report.data.status, model.context_recall], ["pass", 0.5]);
  assert.deepEqual(model.failed_rows, { never_returned: 2, no_call: 1, had_it: 1 });
  assert.deepEqual(failures.map(({ cause }) => cause), ["never_returned", "never_returned", "had_it", undefined]);
  assert.match(await render(report, "markdown"), /the tools never returned it.*the model had it and still failed/);
});

Deno.test("JUnit fails the questions that fail the sweep, and skips other failures", async () => {
  const file = runs({
    a: [[FAIL, PASS], [PASS, PASS], times(2, { ...FAIL, forbidden_calls: ["wipe"] })],
    b: [[FAIL, FAIL], [FAIL, PASS], [PASS, PASS]],
    c: [[FAIL, PASS], [PASS, PASS], [PASS, PASS]],
  });
  const outcomes = async (under) =>
    questionCases(await reportOn(file, { under })).map(({ name, ...rest }) => `${name} ${Object.keys(rest)}`.trim())
      .sort();
  assert.deepEqual(await outcomes(["pass_rate=0.8"]), [
    ...["q1 (a) failure", "q1 (b) failure", "q1 (c) skipped"],
    ...["q2 (a)", "q2 (b) failure", "q2 (c)"],
    ...["q3 (a) failure", "q3 (b)", "q3 (c)"],
  ]);
  assert.deepEqual((await outcomes([])).filter((text) => text.endsWith("failure")), ["q3 (a) failure"]);
});

Deno.test("JUnit agrees with the verdict whatever the rows and gates, also when cut", async () => {
  const poor = { scores: { quality: 1 } };
  const answer = fc.constantFrom(
    PASS,
    PASS,
    PASS,
    FAIL,
    FAIL,
    poor,
    calls(),
    { ...FAIL, forbidden_calls: ["x"] },
    DOWN,
  );
  const answers = fc.array(answer, { minLength: 3, maxLength: 3 });
  const under = fc.subarray(["pass_rate=0.6", "score=3.5", "tool_use_rate=1"]);
  const drop = fc.subarray(["pass_rate=0", "quality=0.5"]);
  const property = fc.asyncProperty(answers, answers, under, drop, async (before, now, under, drop) => {
    const report = await reportOn(runs(now), { baseline: runs(before), under, drop });
    const { status } = report.verdict;
    const cases = questionCases(report);
    assert.equal(cases.length, 3);
    if (status !== "incomplete") assert.equal(cases.some(({ failure }) => failure), status === "fail");
    const cut = cutSweep(report, { items: 1, characters: 200 });
    const listed = questionCases(cut).filter(({ name }) => name !== "summary");
    for (const one of listed) assert.deepEqual(one, cases.find(({ name }) => name === one.name));
    for (const xml of [await render(report, "junit"), await render(cut, "junit")]) {
      assert.equal(xml.includes("<error"), status === "incomplete");
      if (status !== "incomplete") assert.equal(xml.includes("<failure"), status === "fail");
    }
  });
  await fc.assert(property, { ...SEEDED, numRuns: 100 });
});
