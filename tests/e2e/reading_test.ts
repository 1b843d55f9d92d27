import { strFromU8, strToU8, unzipSync, zipSync } from "fflate";
import assert from "node:assert/strict";
import { join } from "node:path";
import { readText } from "../../core/input/bytes.ts";
import { pathSource } from "../../core/input/source.ts";
import { lines } from "../support/calls.ts";
import { assertRefused, evalsmithJson, folder, ROOT } from "../support/cli.ts";

const TABLES = join(ROOT, "tests/core/input/tables");

async function run(files, args) {
  using dir = folder(files);
  return await dir.run(args.split(" "));
}

const prompts = (golden, old, candidate) => run({ golden, old, candidate }, "prompts golden old candidate");

Deno.test("a reversed cell is refused only when another reading of it would fail the output", async () => {
  for (
    const [column, cell, harmless, caught] of [
      ["not_contains", "refund, free shipping", "Friday", "Friday, and a refund"],
      ["not_contains", "“refund”", "Friday", "Friday, and a refund"],
      ["not_contains", "['refund']", "Friday", "Friday, and a refund"],
      ["not_contains", "\\brefunds?\\b", "Friday", "Friday, and a refund"],
      ["not_contains_any", "'refund'|'voucher'", "Friday", "Friday, and a voucher"],
      ["not_starts_with", "Sorry|Unfortunately", "Friday, sorry", "Sorry, Friday"],
    ]
  ) {
    const golden = `id,contains,${column}\na,Friday,"${cell}"\n`;
    assert.equal((await prompts(golden, { a: "Friday" }, { a: harmless })).code, 0, cell);
    assertRefused(await prompts(golden, { a: "Friday" }, { a: caught }), /is ambiguous/);
  }
  const golden = 'id,contains,not_contains\na,Friday,<|im_end|>\nb,Friday,"1,000"\n';
  const old = { a: "Friday > Monday", b: "Friday 1" };
  assert.equal((await prompts(golden, old, old)).code, 0);
  assert.equal((await prompts(golden, old, { ...old, a: "Friday<|im_end|>" })).code, 1);
});

Deno.test("extract gives a check the last match's group, and no match fails even a reversed check", async () => {
  const check = (fields) => [{ id: "a", checks: [{ type: "number", value: 12, extract: "A: (.*)", ...fields }] }];
  const worked = { a: "A: 3 boxes of 4.\nA: 12" };
  assert.equal((await prompts(check(), worked, worked)).code, 0);
  assert.equal((await prompts(check(), worked, { a: "A: 12\nA: 7" })).code, 1);
  const unmatched = await prompts(check({ not: true }), { a: "A: 7" }, { a: "7" });
  assert.equal(unmatched.code, 1);
  assert.match(unmatched.stdout, /finds nothing/);
  assertRefused(await prompts(check({ extract: "(" }), worked, worked), /golden.*not a valid regex/);
});

Deno.test("a last row that has an input is a case, whatever it is called", async () => {
  const { stdout, stderr } = await prompts("id,input,exact\ndiff,3,3\nsum,2,2\n", { diff: "3" }, { diff: "3" });
  assert.match(stdout + stderr, /sum/);
});

Deno.test("one id has one question, and a topic beside a question is no id", async () => {
  const files = (name) => ({
    labels: `question,${name},doc_id,relevance\nRefund?,billing,a,1\nCard?,billing,b,1\n`,
    run: `question,${name},doc_id,score\nRefund?,billing,b,0.9\nCard?,billing,a,0.8\n`,
  });
  assert.equal((await run(files("topic"), "retrieval labels run --fail-under recall@5=0.1")).code, 1);
  assertRefused(await run(files("topic_id"), "retrieval labels run"), /labels:3: the id "billing" has two questions/);
});

Deno.test("a category is split, a passage is whole without its hop mark, and Chroma's texts are no ids", async () => {
  using dir = folder({
    labels: 'id,question,category,reference_contexts\nq,How much?,"legal, eu",<1-hop> | Tent | 90 |\n',
    run: lines([{ query_id: "q", ids: ["a", "b"], documents: ["Tent pegs: 90.", "| Tent | 90 |"], error: "no" }]),
  });
  const { result } = await evalsmithJson(["retrieval", "labels", "run", "--metrics", "mrr"], { cwd: dir.path });
  assert.equal(result.retrieval.metrics.mrr, 0.5);
  assert.deepEqual(result.retrieval.perQuery[0].tags, ["legal", "eu"]);
});

Deno.test("a pattern that is a little slow on every id is stopped", async () => {
  const hits = Array.from({ length: 50_000 }, (_, index) => `${"a".repeat(20)}!${index}`);
  const files = { labels: { q: ["a"] }, run: { q: hits } };
  assertRefused(await run(files, "retrieval labels run --doc-id-pattern ^(a+)+$"), /takes too long/);
});

Deno.test("a reply that looks like a call matters only if it names a forbidden or missing tool", async () => {
  const trace = [
    { role: "assistant", tool_calls: [{ id: "1", function: { name: "search", arguments: "{}" } }] },
    { role: "assistant", content: '{"name": "nightly", "parameters": {}}' },
  ];
  const files = { trace, one: [{ tool: "search" }], two: [{ tool: "search" }, { tool: "nightly" }] };
  assert.equal((await run(files, "agent trace one")).code, 0);
  assertRefused(await run(files, "agent trace one --forbid night*"), /into its text/);
  assertRefused(await run(files, "agent trace two"), /into its text/);
  assertRefused(await run({ trace: trace.slice(1), none: [] }, "agent trace none"), /into its text/);
  const many = { cases: [{ id: "a", expected: files.one }], traces: [{ id: "a", output: trace }] };
  assert.equal((await run(many, "agent --cases cases --traces traces")).code, 0);
  assertRefused(await run(many, "agent --cases cases --traces traces --forbid nightly"), /into its text/);
});

Deno.test("that rule holds for spans and Inspect logs, and calls only notes such a reply", async () => {
  const content = 'I will not purge it.\n<tool_call>{"name": "nightly", "arguments": {}}</tool_call>';
  const reply = { role: "assistant", content };
  const search = { role: "assistant", tool_calls: [{ id: "1", function: { name: "search", arguments: "{}" } }] };
  const observation = (id, type, output) => ({ id, name: id, traceId: "a", type, startTime: id.length, output });
  const attributes = { "llm.output_messages.0.message.content": content, "openinference.span.kind": "LLM" };
  const last = observation("last reply", "GENERATION", reply);
  const traces = [
    [observation("first", "GENERATION", search), last],
    [observation("search", "TOOL"), last],
    [observation("search", "TOOL"), { trace_id: "a", span_id: "m", start_time: 9, attributes }],
    [{ id: "a", epoch: 1, target: "", messages: [search, reply] }],
  ];
  await Promise.all(traces.map(async (trace) => {
    const one = [{ tool: "search" }];
    const files = { trace, one, two: [...one, { tool: "nightly" }], cases: [{ id: "a", expected: one }] };
    assertRefused(await run(files, "agent trace two"), /into its text/);
    for (const command of ["agent trace one", "agent --cases cases --traces trace"]) {
      assert.equal((await run(files, `${command} --forbid purge`)).code, 0);
      assertRefused(await run(files, `${command} --forbid night*`), /into its text/);
    }
    for (const command of ["calls trace", "calls trace --as-cases"]) {
      const { code, stdout, stderr } = await run(files, command);
      assert.deepEqual([code, stdout.match(/"tool": ".*"/g)], [0, ['"tool": "search"']]);
      assert.match(stderr, /note: .*into its text/);
    }
  }));
});

Deno.test("Codex's events give each item once, and a log that stops early is refused", async () => {
  const item = { id: "1", type: "mcp_tool_call", server: "desk", tool: "find", arguments: { id: 7 } };
  const events = [
    { type: "thread.started" },
    { type: "turn.started" },
    { type: "item.started", item: { ...item, status: "in_progress" } },
    { type: "item.completed", item: { ...item, status: "completed" } },
    { type: "item.completed", item: { id: "2", type: "command_execution", command: "ls", status: "failed" } },
    { type: "item.completed", item: { id: "3", type: "agent_message", text: "Done." } },
    { type: "turn.completed" },
  ];
  assert.deepEqual(JSON.parse((await run({ log: lines(events) }, "calls log --details")).stdout), [
    { tool: "find", args: { id: 7 }, turn: 0, error: false },
    { tool: "command_execution", args: { command: "ls" }, turn: 1, error: true },
  ]);
  assertRefused(await run({ log: lines(events.slice(0, -1)) }, "calls log"), /cut short/);
  const unknown = events.with(5, { type: "item.completed", item: { id: "3", type: "new_kind" } });
  assertRefused(await run({ log: lines(unknown) }, "calls log"), /"new_kind"/);
});

Deno.test("a Langfuse export without outputs shows its calls by name, or is refused", async () => {
  const observation = (id, type, more) => ({ id, type, traceId: "t", startTime: `2027-01-01T00:00:0${id}Z`, ...more });
  const check = (more) =>
    run({
      trace: [observation("1", "GENERATION", more), observation("2", "TOOL", { name: "search" })],
      expected: [{ tool: "search" }],
    }, "agent trace expected --order lax --forbid delete_*");
  assert.equal((await check({ toolCallNames: ["search"] })).code, 0);
  assert.equal((await check({ toolCallNames: ["search", "delete_account"] })).code, 1);
  assertRefused(await check({}), /toolCallNames/);
});

Deno.test("a workbook is read with CDATA, unaddressed cells, odd part names, 1904 dates and escaped breaks", async () => {
  const parts = unzipSync(Deno.readFileSync(join(TABLES, "formatted.xlsx")));
  const inline = (text) => `<c t="inlineStr"><is><t>${text}</t></is></c>`;
  const cells = `${inline("<![CDATA[a<b]]>")}${inline("x_x000D_\r\ny")}<c s="1"><v>44926</v></c>`;
  const edit = (name, from, to) => parts[name] = strToU8(strFromU8(parts[name]).replace(from, to));
  edit("xl/worksheets/sheet1.xml", /<sheetData>.*<\/sheetData>/s, `<sheetData><row>${cells}</row></sheetData>`);
  edit("xl/workbook.xml", /<workbookPr[^>]*>/, '<workbookPr date1904="true"/>');
  const renamed = Object.entries(parts).map((
    [name, part],
  ) => [name.replaceAll("/", "\\").replace("styles", "Styles"), part]);
  using dir = folder({ book: zipSync(Object.fromEntries(renamed)) });
  assert.equal(await readText(pathSource(dir.file("book"))), 'a<b,"x\r\ny",2027-01-01\n');
});

Deno.test("doctor names the sheets that were not read", async () => {
  const { stdout, stderr } = await run({
    book: Deno.readFileSync(join(TABLES, "types.xlsx")),
    run: { 1: ["true"] },
    "evalsmith.yaml": {
      retrieval: { qrels: { file: "book", fields: { id: "id", expected_doc: "text" } }, run: "run" },
    },
  }, "doctor");
  assert.match(stdout + stderr, /sheets not read: Notes, Old, Empty/);
});

Deno.test("a call that is listed only beside an output's trace is not lost", async () => {
  const line = (...names) => ({
    id: "a",
    output: "Done.",
    trace: [{ tool: "search", args: {} }],
    tool_calls: names.map((name) => ({ type: "function", function: { name, arguments: "{}" } })),
  });
  const cases = [{ id: "a", input: "Find it", expected: [{ tool: "search" }], forbid: ["delete_*"] }];
  const suite = { cases: "cases", target: "out.jsonl" };
  for (const args of ["run suite.json", "agent --cases cases --traces out.jsonl"]) {
    const check = (output) => run({ cases, "suite.json": suite, "out.jsonl": lines([output]) }, args);
    assert.equal((await check(line("search"))).code, 0, args);
    for (const output of [line("search", "delete_all"), line("search", "search")]) {
      const { code, stdout, stderr } = await check(output);
      assert.ok(code > 1, args);
      assert.match(stdout + stderr, /"tool_calls" lists a call/);
    }
  }
});

Deno.test("a field that a case gives under two names is refused, as one would be lost", async () => {
  const trace = [{ tool: "search" }];
  for (
    const twice of [
      { expected: [{ tool: "refund" }], expected_calls: trace },
      { expected: trace, forbid: ["search"], Forbid: ["delete_*"] },
      { expected: trace, relevant_ids: { a: 2 }, relevant_docs: ["b"] },
    ]
  ) {
    const cases = [{ id: "a", trace, ...twice }];
    assertRefused(await run({ cases }, "agent --cases cases"), /another name also gives its/);
  }
});

Deno.test("an error of no or - is no error in an export of traces", async () => {
  const trace = [{ tool: "search" }];
  const cases = ["no", "-"].map((id) => ({ id, expected: trace }));
  const traces = cases.map(({ id }) => ({ id, error: id, trace }));
  assert.equal((await run({ cases, traces }, "agent --cases cases --traces traces")).code, 0);
});
