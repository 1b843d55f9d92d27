import assert from "node:assert/strict";
import { agent as section } from "../../../core/results/agent/section.ts";
import { callsOf, check, evaluateAgent, lines, outline, source } from "../../support/calls.ts";
import { EXPORTS, observation, run } from "./exports.ts";
import { HIDDEN_CALLS } from "./hidden_calls.ts";

for (const [name, [trace, expected]] of Object.entries(EXPORTS)) {
  Deno.test(`reads ${name}`, async () => {
    assert.equal(await outline(trace), expected);
    for (const { args } of await callsOf(trace)) assert.deepEqual(args, { x: 1 });
  });
}

for (const [name, [trace, message]] of Object.entries(HIDDEN_CALLS)) {
  Deno.test(`refuses ${name}`, () => assert.rejects(callsOf(trace), message));
}

const sample = (name) => Deno.readTextFileSync(new URL(`samples/${name}.jsonl`, import.meta.url));

Deno.test("reads what the SDKs wrote of one scenario", async () => {
  const scenario = "find_customer refund!+delete_account";
  const langfuse = ["langfuse_observations", "langfuse_trace", "langfuse_trace_python"];
  const phoenix = ["phoenix_rows", "phoenix_columns", "phoenix_spans", "phoenix_otlp"];
  for (const name of ["claude_agent_sdk", "inspect_log", "langsmith_tree", ...langfuse, ...phoenix]) {
    assert.equal(await outline(sample(name)), scenario, name);
    assert.deepEqual((await callsOf(sample(name)))[1].args, { id: "ch_1", amount: 48 }, name);
  }
  assert.equal(await outline(sample("adk_spans")), scenario);
});

Deno.test("an Inspect sample has its sub-agents' calls, and each epoch is a trial", async () => {
  const log = JSON.parse(sample("inspect_log"));
  const [first] = log.samples;
  const events = first.events.toSpliced(1, 0, { event: "tool", id: "inner", function: "search", arguments: {} });
  assert.equal(await outline({ ...first, events }), "find_customer search refund!+delete_account");
  const traces = source({ ...log, samples: [first, { ...first, epoch: 2, events }] });
  const { cases } = await evaluateAgent({
    cases: source([{ id: "s", expected: [] }]),
    traces,
    order: "lax",
    forbid: ["search"],
  }, {});
  assert.deepEqual(cases.map(({ trial, passed }) => [trial, passed]), [[1, true], [2, false]]);
});

Deno.test("prose about tools, and a prompt's example, are not calls", async () => {
  const trace = [
    { role: "system", content: "Use this form.\nAction: name\nAction Input: text" },
    { role: "assistant", content: "Action: none is needed. I would write a <tool_call> tag for delete_account." },
    { role: "assistant", content: '{"name": "Ada", "plan": "annual"}' },
  ];
  assert.deepEqual(await callsOf(trace), []);
});

const expected = [{ tool: "a" }];
const withExport = (cases, items, more) =>
  evaluateAgent({ cases: source(cases, "cases.json"), traces: source(lines(items), "export.jsonl"), ...more }, {});

Deno.test("cases pair with mixed runs by traceId, and only a trace that is used must be readable", async () => {
  const runs = [["a", "t1"], ["b", "t2"], ["c", "t1"]].map(([name, trace_id], at) =>
    run(name, "tool", at, { trace_id })
  );
  const items = [...runs, run("r", "chain", 0, { trace_id: "empty" })];
  const { cases } = await withExport([{ id: "x", traceId: "t1", expected }, { id: "t2", expected }], items);
  assert.deepEqual(cases.map(({ calls }) => calls.map(({ tool }) => tool)), [["a", "c"], ["b"]]);
  await assert.rejects(withExport([{ id: "x", traceId: "t3", expected }], items), /no trace "t3" for case "x"/);
  await assert.rejects(withExport([{ id: "empty", expected }], items), /trace "empty": the trace has no model or tool/);
});

Deno.test("an export is refused when it lacks a page, or a span's kind", async () => {
  const tool = observation("a", "TOOL", 1, { output: "ok" });
  const cases = [{ id: "t", expected }];
  await assert.rejects(withExport(cases, [{ data: [tool], meta: { cursor: "c" } }]), /more pages/);
  await assert.rejects(withExport(cases, [tool, { ...tool, id: "b", type: null }]), /export.jsonl:2: not a span/);
});

Deno.test("{id, output} lines pair by case id, and a repeated id is another trial", async () => {
  const items = [{ id: "x", output: [{ tool: "a" }] }, { id: "x", output: [] }, { id: "down", error: "timeout" }];
  const failed = [{ id: "x", output: expected, success: false }];
  await assert.rejects(withExport([{ id: "x", expected }], failed), /this run ended in an error/);
  const { cases } = await withExport([{ id: "x", input: { any: ["json"] }, expected }], items);
  assert.deepEqual(cases.map(({ trial, passed }) => [trial, passed]), [[1, true], [2, false]]);
  assert.equal(cases[0].digest, (await withExport([{ id: "x", expected }], items)).cases[0].digest);
  await assert.rejects(withExport([{ id: "down", expected }], items), /export.jsonl:3: this run ended in an error/);
  await assert.rejects(
    withExport([{ id: "x", expected }, { id: "x", expected }], items),
    /cases.json:\d+: case 2: duplicate id "x"/,
  );
  await assert.rejects(withExport([{ id: "x", expected }], [{ id: "x", output: "Done" }]), /not a trace/);
});

Deno.test("beside a trace, a transcript's answer is its last reply, and not a tool's result", async () => {
  const output = [
    { role: "assistant", tool_calls: [{ id: "1", function: { name: "a" } }] },
    { role: "tool", tool_call_id: "1", content: "delivered" },
    { role: "assistant", content: "lost" },
  ];
  const ids = ["delivered", "lost"];
  const asked = ids.map((id) => ({ id, expected, checks: [{ type: "contains", value: id }] }));
  const { cases } = await withExport(asked, ids.map((id) => ({ id, output, trace: expected })));
  assert.deepEqual(cases.map(({ passed }) => passed), [false, true]);
});

Deno.test("errorPattern reads a result's text in each kind of trace, and only its own case's digest changes", async () => {
  const text = "Error: no seats";
  const traces = [
    [{ tool: "a", result: text }],
    [{ role: "assistant", tool_calls: [{ id: "1", function: { name: "a" } }] }, {
      role: "tool",
      tool_call_id: "1",
      content: text,
    }],
    [
      { role: "assistant", content: [{ type: "tool_use", id: "1", name: "a" }] },
      { role: "user", content: [{ type: "tool_result", tool_use_id: "1", content: [{ type: "text", text }] }] },
    ],
    [{ parts: [{ functionCall: { name: "a" } }] }, {
      parts: [{ functionResponse: { name: "a", response: { result: text } } }],
    }],
    [run("a", "tool", 0, { outputs: { output: text } })],
  ];
  for (const trace of traces) {
    const entries = [undefined, "^Error", "^Failed"].map((errorPattern) => ({
      id: "x",
      trace,
      expected,
      errorPattern,
    }));
    const { cases } = await evaluateAgent({ cases: source(entries) }, {});
    assert.deepEqual(cases.map(({ passed }) => passed), [false, false, true]);
    assert.equal(new Set(cases.map(({ digest }) => digest)).size, 3);
    assert.equal(
      cases[0].digest,
      (await evaluateAgent({ trace: source(trace), expected: source(expected) }, {})).digest,
    );
    assert.doesNotMatch(JSON.stringify(cases), /no seats/);
  }
});

Deno.test("every difference in an argument is reported", async () => {
  const value = [{ no: "Y1", day: 1 }, { no: "Y2" }];
  const { steps } = await check([{ tool: "a", args: { legs: [{ no: "X1" }, { no: "X2", seat: 3 }] } }], [
    { tool: "a", args: { legs: { type: "exact", value } } },
  ]);
  assert.deepEqual(steps[0].mismatches.map(({ path }) => path.join(".")), [
    "legs.0.no",
    "legs.0.day",
    "legs.1.no",
    "legs.1.seat",
  ]);
});

Deno.test("a call that matched another step is no near miss", async () => {
  const [one, two] = [1, 2].map((x) => ({ tool: "a", args: { x } }));
  const { reasons, nearestIndex, mismatches } = (await check([one], [one, two])).steps[1];
  assert.match(reasons[0], /never made/);
  assert.deepEqual([nearestIndex, mismatches], [undefined, undefined]);
});

Deno.test("forbid alone passes a reply with no calls, and refuses an empty trace", async () => {
  const verdictOf = async (trace) => {
    const job = { trace: source(trace), expected: source([]), order: "lax", forbid: ["z"] };
    return section.reasons(await evaluateAgent(job, {}), [])[0].text;
  };
  const declined = [{ role: "assistant", content: "No." }];
  assert.equal(await verdictOf(declined), "tool calls as expected");
  await assert.rejects(verdictOf([]), /trace\.json: .*the trace is \[\].*forbid alone shows nothing/);
  assert.equal(await verdictOf(expected), "tool calls as expected");
});
