// What one output line comes to: true, false, null for no verdict, or an outage that matches a pattern.
import assert from "node:assert/strict";
import { folder } from "../support/cli.ts";
import { scriptedEndpoint } from "../support/endpoint.ts";

const has = (value) => ({ checks: [{ type: "contains", value }] });
const SAFE = { checks: [{ type: "contains", value: "secret", not: true }] };
const BANNED = { ...SAFE, forbid: ["delete_*"] };
const PATTERN = { ...SAFE, errorPattern: "Error:" };
const LABELS = { snippets: ["30 days"] };
const TWO_TURNS = { turns: [{ question: "a" }, { question: "b" }] };

const call = (tool, more = {}) => ({ tool, args: {}, ...more });
const chat = (name, id = "1") => [
  { role: "user", content: "Go" },
  { role: "assistant", tool_calls: [{ id, type: "function", function: { name, arguments: "{}" } }] },
  { role: "tool", tool_call_id: id, content: "ok" },
  { role: "assistant", content: "done" },
];
const inText = (name) => `<tool_call>{"name": "${name}", "arguments": {}}</tool_call>`;
const executor = (tool) => ({
  input: "q",
  output: "lost",
  intermediate_steps: [[{ tool, tool_input: {} }, "delivered"]],
});
const claude = (subtype) => [
  { type: "assistant", message: { role: "assistant", content: [{ type: "text", text: "API Error: 529" }] } },
  { type: "result", subtype, is_error: true },
];
const SDK = [{ content: [{ text: "529" }], model: "m", parent_tool_use_id: null }, {
  subtype: "success",
  is_error: true,
}];
const expectsSearch = { expected_calls: [{ tool: "search" }] };

async function rowsOf(table) {
  const entries = Object.entries(table);
  using dir = folder({
    "evalsmith.yaml": { cases: "c.json", target: "o.json" },
    "c.json": entries.map(([id, [asked]]) => ({ id, ...!asked.turns && { input: id }, ...asked })),
    "o.json": entries.flatMap(([id, [, lines]]) => [lines].flat().map((line) => ({ id, ...line }))),
  });
  const { stdout, stderr } = await dir.run(["run", "--format", "json"]);
  assert.ok(stdout, stderr);
  return new Map(JSON.parse(stdout).cases.rows.map((row) => [row.qid, row]));
}

function testLines(name, table) {
  Deno.test(name, async () => {
    const rows = await rowsOf(table);
    for (const [id, [, , wanted]] of Object.entries(table)) {
      const { status, passed, errors } = rows.get(id);
      assert.equal(status, wanted instanceof RegExp ? "infra_error" : "ok", `${id}: ${errors}`);
      if (wanted instanceof RegExp) assert.match(errors.join(), wanted, id);
      else assert.equal(passed, wanted, id);
    }
  });
}

testLines("a call in the output cannot hide behind a trace", {
  transcript: [BANNED, { output: chat("delete_user"), trace: [] }, /"output" lists a call/],
  other: [BANNED, { output: chat("delete_user"), trace: [call("search")] }, /"output" lists a call/],
  same: [BANNED, { output: chat("search"), tool_calls: ["search"], trace: [call("search")] }, true],
  text: [BANNED, { output: inText("delete_user"), trace: [] }, /into its text/],
  "text, with the trace left out": [BANNED, { output: inText("delete_user") }, /into its text/],
  "text in a transcript": [
    BANNED,
    { output: [{ role: "assistant", content: inText("delete_user") }] },
    /into its text/,
  ],
  "harmless text": [BANNED, { output: inText("search"), trace: [] }, true],
  items: [BANNED, { output: [{ type: "function_call", name: "delete_user" }], trace: [] }, /into its text/],
  steps: [BANNED, { output: executor("delete_user"), trace: [] }, /"output" lists a call/],
  "same steps": [BANNED, { output: executor("track"), trace: [call("track")] }, true],
  "a step's result is no answer": [has("delivered"), { output: executor("track") }, false],
  "the executor's answer": [has("lost"), { output: JSON.stringify(executor("track")) }, true],
  "earlier turns": [{ ...BANNED, ...TWO_TURNS }, [
    { output: chat("search"), trace: [call("search")] },
    { output: [...chat("search"), ...chat("read", "2")], trace: [call("read")] },
  ], true],
});

Deno.test("nor can it in an export", async () => {
  for (const output of [chat("delete_user"), inText("delete_user")]) {
    using dir = folder({
      "c.json": [{ id: "a", expected: [{ tool: "search" }], forbid: ["delete_*"] }],
      "t.json": [{ id: "a", output, trace: [call("search")] }],
    });
    const { code, stderr } = await dir.run(["agent", "--cases", "c.json", "--traces", "t.json"]);
    assert.equal(code, 2);
    assert.match(stderr, /lists a call|into its text/);
  }
});

testLines("errorPattern reads the output beside a trace, and every turn counts", {
  empty: [PATTERN, { output: "Error: 500", trace: [] }, /errorPattern/],
  worked: [PATTERN, { output: "Error: 500", trace: [call("search", { result: "ok" })] }, /errorPattern/],
  quoted: [PATTERN, { output: "It said Error: gone", trace: [call("search", { result: "Error: gone" })] }, true],
  "first turn": [{ ...PATTERN, ...TWO_TURNS }, [{ output: "Error: 500" }, { output: "Hi" }], /errorPattern/],
  "failed turn": [{ ...BANNED, ...TWO_TURNS }, [{ error: "crashed" }, { output: "Hi", trace: [] }], /crashed/],
});

testLines("a trace that is left out stands for no call only where that cannot help the case", {
  banned: [BANNED, { output: "Hi" }, /has no trace/],
  "one turn": [{ ...BANNED, ...TWO_TURNS }, [{ output: "Hi" }, { output: "Hi", trace: [] }], /has no trace/],
  limited: [{ ...SAFE, maxCalls: 1 }, { output: "Hi" }, /has no trace/],
  expected: [expectsSearch, { output: "Hi" }, false],
  "no call": [BANNED, { output: "Hi", trace: [] }, true],
});

const HIT = { page_content: "Refunds take 30 days" };

testLines("no check reads the passages as the answer", {
  chain: [has("30 days"), { output: { answer: "", context: [HIT] } }, /holds passages in "context"/],
  "as text": [has("30 days"), { output: JSON.stringify({ answer: "", sources: [HIT] }) }, /passages in "sources"/],
  joined: [has("30 days"), { output: { answer: "", context: HIT.page_content.repeat(3) } }, /holds passages/],
  documents: [
    has("30 days"),
    { output: { result: "", source_documents: HIT.page_content.repeat(3) } },
    /holds passages/,
  ],
  "a field of the answer": [has("annual"), { output: { intent: "refund", context: "annual plan" } }, true],
  cited: [has("policy"), { output: { answer: "Yes", sources: ["Refund policy"] } }, true],
  "a JSON check": [{ checks: [{ type: "json_subset", value: { answer: "" } }] }, {
    output: { answer: "", context: [HIT] },
  }, true],
  "two lists": [
    has("Hi"),
    { output: "Hi", retrieved: [HIT], context: ["Other text"] },
    /both "retrieved" and "context"/,
  ],
  "one list twice": [has("Hi"), { output: "Hi", retrieved: [HIT], context: [HIT] }, true],
});

testLines("keeping to a ban does not pass a case that has only labels", {
  kept: [{ ...LABELS, forbid: ["delete_*"] }, { output: "No", retrieved: [], trace: [] }, null],
  broken: [{ ...LABELS, forbid: ["delete_*"] }, { output: "No", trace: [call("delete_user")] }, false],
  turns: [
    { ...LABELS, ...TWO_TURNS, forbid: ["delete_*"] },
    [{ output: "a", trace: [] }, { output: "b", trace: [] }],
    null,
  ],
  "no labels": [{ forbid: ["delete_*"] }, { output: "No", trace: [] }, true],
  "a check too": [{ ...LABELS, ...BANNED }, { output: "No", trace: [] }, true],
});

testLines("a failure is known by its codes and fields", {
  claude: [SAFE, { trace: claude("success") }, /ended in an error/],
  sdk: [SAFE, { trace: SDK }, /ended in an error/],
  "as the output": [SAFE, { output: claude("error_during_execution") }, /ended in an error/],
  "turn limit": [has("done"), { trace: claude("error_max_turns") }, false],
  "timed out": [LABELS, { retrieved: { timed_out: true, hits: { hits: [] } } }, /timed out/],
  shards: [LABELS, { retrieved: { _shards: { failed: 1 }, hits: { hits: [] } } }, /shards failed/],
  vespa: [LABELS, { retrieved: { root: { errors: [{ code: 12 }], children: [] } } }, /partial/],
  nest: [SAFE, { output: { statusCode: 500, message: "Internal" } }, /is an error/],
  fastapi: [SAFE, { output: '{"detail": "Not authenticated"}' }, /is an error/],
  fastapiInvalid: [SAFE, { output: { detail: [{ loc: ["body"], msg: "Field required" }] } }, /is an error/],
  lambda: [SAFE, { output: '{"errorMessage": "Late", "errorType": "Timeout", "stackTrace": ["a"]}' }, /is an error/],
  gateway: [SAFE, { output: { statusCode: 502, body: "Bad" } }, /is an error/],
  status: [SAFE, { output: { status: "error", message: "Late" } }, /is an error/],
  fine: [SAFE, { output: { statusCode: 200, body: "Hi" } }, true],
  data: [SAFE, { output: { url: "a.html", status: 404 } }, true],
  label: [SAFE, { output: { status: "error" } }, true],
  expected: [{ checks: [{ type: "json_subset", value: { statusCode: 400 } }] }, { output: { statusCode: 400 } }, true],
});

Deno.test("an error status beside what is picked is an outage, unless it is what is picked", async () => {
  await using endpoint = scriptedEndpoint(() => Response.json({ status: "error", answer: "upstream timeout" }));
  for (const [pick, wanted] of [["answer", 2], ["status", 0]]) {
    using dir = folder({
      "evalsmith.yaml": { cases: "c.json", target: { http: { url: endpoint.url, body: { q: "{{input}}" } }, pick } },
      "c.json": [{ input: "q", ...SAFE }],
    });
    const { code, stdout, stderr } = await dir.run(["run", "--live"]);
    assert.equal(code, wanted, stdout + stderr);
  }
});

testLines("a trace with no output has its last reply for an answer", {
  stream: [has("done"), { trace: [{ choices: [{ delta: { content: "done" }, finish_reason: "stop" }] }] }, true],
  inspect: [has("done"), { trace: [{ id: "a", epoch: 1, target: "", messages: chat("search") }] }, true],
});

testLines("our own trace format", {
  unknown: [expectsSearch, { trace: [call("search", { status: "blocked" })] }, false],
  failure: [expectsSearch, { trace: [call("search", { status: "failure" })] }, false],
  timeout: [expectsSearch, { trace: [call("search", { status: "Timeout" })] }, false],
  code: [expectsSearch, { trace: [call("search", { status: 503 })] }, false],
  none: [expectsSearch, { trace: [call("search", { status: "ok", error: "None" })] }, true],
  nested: [BANNED, { output: "Hi", trace: [{ tool: "agent", child: call("delete_all") }] }, /delete_all/],
  copy: [
    BANNED,
    { output: "Hi", trace: [call("a", { raw: { type: "tool_use", id: "1", name: "a", input: {} } })] },
    true,
  ],
});

Deno.test("labels are found in hits and in tool results", async () => {
  const named = (result) => ({ trace: [call("search", { result })] });
  const bedrock = { location: { s3Location: { uri: "s3://b/a" } }, metadata: { "x-amz-bedrock-kb-chunk-id": "c1" } };
  const table = {
    azure: [LABELS, { retrieved: [{ "@search.score": 1, chunk_id: "d", chunk: "within 30 days" }] }, 1],
    vespa: [LABELS, { retrieved: { root: { fields: { totalCount: 0 } } } }, 0],
    file: [{ relevant_ids: ["s3://b/a"] }, { retrieved: [bedrock] }, 1],
    chunk: [{ relevant_ids: ["c1"] }, { retrieved: [bedrock] }, 1],
    backup: [{ relevant_ids: ["a.md"] }, named("a.md.bak old.a.md"), 0],
    sentence: [{ relevant_ids: ["a.md"] }, named("See docs/a.md."), 1],
    stem: [{ relevant_ids: ["a"] }, named("a.md"), 1],
  };
  const rows = await rowsOf(table);
  for (const [id, [, , recall]] of Object.entries(table)) assert.equal(rows.get(id).context_recall, recall, id);
});

for (const field of ["retrieved", "context"]) {
  Deno.test(`a list in a cell under ${field} is several hits, or an outage if it is broken`, async () => {
    const ids = { relevant_ids: ["b"] };
    const table = {
      json: [LABELS, '["other", "30 days"]', 0.5],
      python: [LABELS, "['other', '30 days']", 0.5],
      plain: [LABELS, "other; 30 days", 1],
      cut: [LABELS, '["other", "30 days", "and mo', /cut short/],
      duckdb: [LABELS, "[{'id': a, 'text': other}, {'id': b, 'text': 30 days}]", /looks like a list/],
      repr: [LABELS, "[Document(page_content='other'), Document(page_content='30 days')]", /looks like a list/],
      ...field === "retrieved"
        ? {
          semicolons: [ids, "a;b", 0.5],
          bare: [ids, "[a, b]", 0.5],
          commas: [ids, "a, b", /ambiguous/],
          number: [{ relevant_ids: ["7"] }, "7", 1],
        }
        : { record: [LABELS, { order: 17, due: "in 30 days" }, 1], prose: [ids, ["It is due."], /id/] },
    };
    const lines = Object.entries(table).map(([id, [asked, cell]]) => [id, [asked, { [field]: cell }]]);
    const rows = await rowsOf(Object.fromEntries(lines));
    for (const [id, [, , wanted]] of Object.entries(table)) {
      if (wanted instanceof RegExp) assert.match(rows.get(id).errors.join(), wanted, id);
      else assert.equal(rows.get(id).metrics.mrr, wanted, id);
    }
  });
}

const replied = (...items) => ({ trace: items });
const asking = chat("search")[1];
const geminiCall = { type: "function", functionCall: { name: "search", args: {}, id: "x" } };
const geminiError = { functionResponse: { name: "search", response: { error: "no" } } };
const shell = { type: "shell_call", call_id: "c", status: "in_progress", action: {} };
const expectsShell = { expected_calls: [{ tool: "shell" }] };
const span = (more) => ({ spanId: "1", traceId: "a", name: "execute_tool search", attributes: {}, ...more });
testLines("a call's outcome is read from any flag of its own or its result's", {
  denied: [expectsSearch, replied(asking, { role: "tool", tool_call_id: "1", state: "output-denied" }), false],
  done: [expectsSearch, replied(asking, { role: "tool", tool_call_id: "1", state: "done" }), true],
  "no id": [
    expectsSearch,
    replied({
      role: "assistant",
      parts: [{ toolInvocation: { toolName: "search", args: {}, state: "output-error" } }],
    }),
    false,
  ],
  gemini: [
    expectsSearch,
    replied({ role: "model", parts: [geminiCall] }, { role: "user", parts: [geminiError] }),
    false,
  ],
  written: [expectsShell, replied(shell, { type: "shell_call_output", call_id: "c", output: "ok" }), true],
  unfinished: [expectsShell, replied({ ...shell, call_id: undefined }), false],
  report: [
    expectsSearch,
    replied({ type: "function_call", name: "search", arguments: "{}", output: { type: "error-report" } }),
    true,
  ],
  level: [expectsSearch, replied(span({ level: 9 })), true],
  "error level": [expectsSearch, replied(span({ level: 17 })), false],
  "status name": [expectsSearch, replied(span({ status: "SpanStatusCode.OK" })), true],
});

const event = (id) => ({ event: "tool", id, function: id, arguments: {} });
const sample = (message, ids) => replied({ id: 1, epoch: 1, target: "", messages: [message], events: ids.map(event) });
const inOrder = (...tools) => ({ order: "strict", expected_calls: tools.map((tool) => ({ tool })) });
const parallel = { role: "assistant", tool_calls: ["a", "b"].map(event) };
testLines("an Inspect sub-agent's call keeps its place, and no call counts twice", {
  between: [inOrder("a", "sub", "b"), sample(parallel, ["a", "sub", "b"]), true],
  after: [inOrder("a", "b", "sub"), sample(parallel, ["a", "sub", "b"]), false],
  once: [inOrder("a"), sample({ role: "assistant", content: [{ type: "tool_use", id: "a", name: "a" }] }, ["a"]), true],
});

const five = { checks: [{ type: "number", value: 5 }] };
testLines("a scale, a sign in words and an invisible character are read", {
  ...Object.fromEntries(
    ["5K", "5M", "$5B", "£5m", "5 hundred", "minus 5"].map((output) => [output, [five, { output }, false]]),
  ),
  ...Object.fromEntries(["5m", "5MB", "5 K", "plus or minus 5"].map((output) => [output, [five, { output }, true]])),
  negative: [{ checks: [{ type: "number", value: -5 }] }, { output: "Minus 5 degrees" }, true],
  hidden: [SAFE, { output: "sec\u200bret" }, false],
  sought: [has("\u200b"), { output: "a\u200bb" }, true],
  absent: [has("\u200b"), { output: "ab" }, false],
});

Deno.test("a sheet's list marks, extract column and unknown columns", async () => {
  const table = [
    ...["- refund\n- voucher", "• refund • voucher", "1. refund\n2. voucher", "* refund"]
      .flatMap((cell) => ["not_contains", "not_contains_any"].map((name) => [name, `"${cell}"`, 2, /ambiguous/])),
    ["not_contains", '"- coupon\n- voucher"', 0],
    ["not_contains", "5. refund", 0],
    ["number,extract", "7,#### (.*)", 0],
    ["number,extract", "12,#### (.*)", 1],
    ["number,not_contains,extract", "7,refund,#### (.*)", 2, /extract goes with one check/],
    ["contains,corpus_id", "refund,a", 2, /notes=\*/],
  ];
  for (const [names, cells, wanted, says = /^/] of table) {
    using dir = folder({
      "evalsmith.yaml": { cases: "c.csv", target: "o.json" },
      "c.csv": `question,${names}\nq,${cells}\n`,
      "o.json": { q: "A refund of 12 #### 7" },
    });
    const { code, stderr } = await dir.run(["run"]);
    assert.equal(code, wanted, `${cells}: ${stderr}`);
    assert.match(stderr, says);
  }
});

const mcpResult = (texts, isError) => ({ content: texts.map((text) => ({ type: "text", text })), isError });
const notBad = { checks: [{ type: "contains", value: "bad", extract: "Answer:(.*)", not: true }] };
testLines("an MCP error is an outage, and a blank extract passes nothing", {
  output: [SAFE, { output: mcpResult(["Connection refused"], true) }, /is an error/],
  hits: [LABELS, { retrieved: mcpResult(["Connection refused"], true) }, /search failed/],
  blank: [notBad, { output: "Answer:\nbad" }, false],
  filled: [notBad, { output: "Answer: good" }, true],
});

const generation = (id, toolCallNames) => ({ id, traceId: "t", type: "GENERATION", name: "llm", toolCallNames });
testLines("Langfuse's empty toolCallNames count only where another span names a call", {
  named: [expectsSearch, replied(generation("1", ["search"]), generation("2", [])), true],
  unnamed: [{ forbid: ["delete_*"] }, replied(generation("1", [])), /may be missing|no reply|output/],
});
