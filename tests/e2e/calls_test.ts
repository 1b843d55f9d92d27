import assert from "node:assert/strict";
import { join } from "node:path";
import { readTraceData, traceOf } from "../../core/trials/trace.ts";
import { pathSource } from "../../core/input/source.ts";
import { assistant, chatCall, chatResult, genAiTool, span } from "../core/trials/traces.ts";
import { assertRefused, evalsmith, folder, REAL_DATA } from "../support/cli.ts";

const TRACE = [
  assistant(
    chatCall("a", "1", '{"id": 12345678901234567891, "to": {"type": "any"}, "cc": null}'),
    chatCall("b", "2", "{"),
  ),
  chatResult("1", { status: "error" }),
];

Deno.test("calls prints tool and args, and with --details a trace that loses nothing", async () => {
  const input = JSON.stringify(TRACE);
  const plain = await evalsmith(["calls", "-"], { input });
  assert.match(plain.stdout, /"id": 12345678901234567891/);
  assert.deepEqual(JSON.parse(plain.stdout)[1], { tool: "b", args: "{" });
  assert.match(plain.stderr, /1 call ended in an error/);
  const { stdout } = await evalsmith(["calls", "-", "--details"], { input });
  assert.deepEqual(JSON.parse(stdout).map(({ turn, error }) => [turn, error]), [[0, true], [0, false]]);
  assert.equal((await evalsmith(["calls", "-", "--details"], { input: stdout })).stdout, stdout);
});

Deno.test("--as-expected writes a file that this trace passes and a changed one fails", async () => {
  using files = folder({ "trace.json": TRACE, "changed.json": JSON.stringify(TRACE).replace("67891", "67892") });
  files.write("expected.json", (await files.run(["calls", "trace.json", "--as-expected"])).stdout);
  assert.equal((await files.run(["agent", "trace.json", "expected.json"])).code, 0);
  assert.equal((await files.run(["agent", "changed.json", "expected.json"])).code, 1);
});

Deno.test("an unknown file, or several traces with none chosen, is exit 2", async () => {
  const spans = ["a", "b"].map((name) => span(name, 0, 1, genAiTool(name), { trace_id: name + name }));
  using files = folder({ "other.json": { version: 1 }, "spans.json": spans });
  assertRefused(await files.run(["calls", "other.json"]), /not a trace in a known format/);
  assertRefused(await files.run(["calls", "spans.json"]), /2 traces.*aa, bb/);
  const { stdout } = await files.run(["calls", "spans.json", "--trace-id", "bb"]);
  assert.deepEqual(JSON.parse(stdout), [{ tool: "b", args: { x: 1 } }]);
});

Deno.test("every real trace gives its known calls", { ignore: !REAL_DATA }, async () => {
  const known = Object.entries(JSON.parse(Deno.readTextFileSync(join(REAL_DATA, "traces-expected.json"))));
  assert.ok(known.length >= 35);
  for (const [name, expected] of known) {
    const { calls } = traceOf(await readTraceData(pathSource(join(REAL_DATA, "traces", name))));
    // Null stands for arguments that the data set did not work out.
    const found = calls.map(({ tool, args }, at) => ({ tool, args: expected[at]?.args === null ? null : args }));
    assert.deepEqual(found, expected, name);
  }
});

Deno.test("--as-cases writes cases that a live target can answer as they are", async () => {
  const asked = (content) => ({ role: "user", content });
  const runs = [{ id: "x", output: [asked("refund"), assistant(chatCall("refund")), asked("Thanks")] }];
  const agent = `
    for (const line of (await new Response(Deno.stdin.readable).text()).trim().split("\\n")) {
      const { id, input } = JSON.parse(line);
      console.log(JSON.stringify({ id, output: [{ tool: input, args: { x: 1 } }] }));
    }`;
  const suite = { agent: { cases: "cases.json", trace: { command: [Deno.execPath(), "run", "agent.js"] } } };
  using files = folder({ "export.json": runs, "agent.js": agent, "evalsmith.yaml": suite });
  const { stdout, stderr } = await files.run(["calls", "export.json", "--as-cases"]);
  assert.equal(JSON.parse(stdout)[0].input, "refund");
  assert.match(stderr, /the user wrote again in 1 case/);
  files.write("cases.json", stdout);
  const { code, stderr: errors } = await files.run(["run", "evalsmith.yaml", "--live"]);
  assert.equal(code, 0, errors);
});

Deno.test("--as-cases takes a run's input from its line or its top span, and says when there is none", async () => {
  const casesOf = async (items) => {
    const { stdout, stderr } = await evalsmith(["calls", "-", "--as-cases"], { input: JSON.stringify(items) });
    return { inputs: JSON.parse(stdout).map(({ input }) => input), stderr };
  };
  const outputs = await casesOf([{ id: "x", input: { q: 1 }, output: TRACE }, { id: "y", output: TRACE }]);
  assert.deepEqual(outputs.inputs, [{ q: 1 }, undefined]);
  assert.match(outputs.stderr, /no message from the user for 1 case/);
  const prompt = ["Earlier", "Context: ... Question: Why?"].map((content) => ({ role: "user", content }));
  const model = span("m", 1, 2, { "gen_ai.input.messages": prompt });
  const top = span("root", 0, 9, { "input.value": "Why?" }, { parent_span_id: null });
  assert.deepEqual((await casesOf([model, top])).inputs, ["Why?"]);
  assert.deepEqual((await casesOf([model])).inputs, [prompt[1].content]);
});
