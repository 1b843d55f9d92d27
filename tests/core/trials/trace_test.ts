import assert from "node:assert/strict";
import { assertInputError } from "../../support/assert.ts";
import { callsOf, lines, outline } from "../../support/calls.ts";
import {
  assistant,
  chatCall,
  chatResult,
  chunk,
  genAiTool,
  span,
  toolResult,
  toolUse,
  TRACES,
  user,
} from "./traces.ts";

for (const [name, [trace, expected]] of Object.entries(TRACES)) {
  Deno.test(`reads ${name}`, async () => {
    assert.equal(await outline(trace), expected);
    for (const { tool, args } of await callsOf(trace)) if (tool === "a") assert.deepEqual(args, { x: 1 });
  });
}

// What the `ai` package, 4.3.19 and 7.1.21, wrote for a mock model: a result, its messages, and UI messages.
for (const [version, expected] of [["v4", "weather+weather book"], ["v7", "weather+weather book! dyn weather!"]]) {
  Deno.test(`reads what the Vercel AI SDK ${version} writes`, async () => {
    const text = Deno.readTextFileSync(new URL(`samples/vercel_${version}.jsonl`, import.meta.url));
    const [result, messages, ui] = text.trim().split("\n").map((line) => JSON.parse(line).value);
    const withoutParts = ui.map((message) => message.toolInvocations ? { ...message, parts: undefined } : message);
    for (const trace of [result, result.steps, messages, ui, withoutParts]) {
      assert.equal(await outline(trace), expected);
      assert.deepEqual((await callsOf(trace))[1].args, { city: "Lima" });
    }
  });
}

Deno.test("a conversation with no calls is a valid trace", async () => {
  const reply = { role: "assistant", content: "Hi", tool_calls: [], function_call: null };
  const tools = [{ type: "function", function: { name: "a", parameters: {} } }];
  const spans = [span("1", 0, 1, { "gen_ai.operation.name": "chat" })];
  for (
    const trace of [[], { messages: [user, reply], tools }, { choices: [{ message: reply }] }, spans]
  ) {
    assert.deepEqual(await callsOf(trace), []);
  }
});

const REFUSED = {
  "an object of another kind": [{ name: "my-package", steps: [{ name: "build" }] }, /not a trace in a known format/],
  "tool definitions": [[{ type: "function", function: { name: "a", parameters: {} } }], /not a trace/],
  "plain text": ["password hunter2", /not valid JSON/],
  "the last step's calls alone": [{ text: "", toolCalls: [] }, /not a trace/],
  "an unknown kind of part": [[{ role: "assistant", content: [{ type: "tool_request" }] }], /:\d+: .*"tool_request"/],
  "an unknown field of calls": [[user, { role: "assistant", toolUses: [{ n: "a" }] }], /\[1\]: the field "toolUses"/],
  "calls beside the messages": [{ messages: [user], log: [{ tool: "a", tool_input: {} }] }, /log\[0\]/],
  "a reply whose calls were stripped": [
    { choices: [{ message: assistant(), finish_reason: "tool_calls" }] },
    /finish_reason/,
  ],
  "results without calls": [[user, chatResult("1")], /\[1\]: a tool result has no call/],
  "one result too many": [[assistant(chatCall("a")), chatResult("a"), chatResult("b")], /\[2\]: a tool result has no/],
  "a last reply under an unknown key": [
    { messages: [assistant(chatCall("a"))], completion: { choices: [{ message: assistant(chatCall("b")) }] } },
    /completion\.choices.*outside the conversation/,
  ],
  "a second list of messages": [
    { messages: [assistant(chatCall("a"))], history: [{ role: "model", parts: [{ functionCall: { name: "b" } }] }] },
    /history\[0\].*outside the conversation/,
  ],
  "calls nested in a call": [[{ tool: "a", args: {}, children: [{ tool: "b", args: {} }] }], /children\[0\]/],
  "a call as a role": [[user, { role: "function_call", content: '{"name": "a"}' }], /the role "function_call"/],
  "blocks encoded twice": [[{ role: "assistant", content: JSON.stringify([toolUse("a")]) }], /saved as text/],
  "blocks as Python reprs": [
    [{ role: "assistant", content: ["ToolUseBlock(id='1', input={}, name='a', type='tool_use')"] }],
    /saved as text/,
  ],
  "a model span whose reply was cut": [
    [span("1", 0, 1, { "gen_ai.output.messages": '[{"parts": [{"type": "tool_call", "na' })],
    /no span records/,
  ],
  "messages saved as text": [{ messages: [user, "AIMessage(tool_calls=[])"] }, /saved as text/],
  "a call without a name": [[{ tool: "a" }, { args: {} }], /\[1\]: a tool call has no name/],
  "alternative replies": [{ choices: [{ message: user }, { message: assistant(chatCall("a")) }] }, /2 alternatives/],
  "two conversations": [
    lines(["a", "b"].map((name) => ({ messages: [user, assistant(chatCall(name))] }))),
    /:2: .*another conversation/,
  ],
  "a stream that was cut": [lines([chunk({ role: "assistant" }), chunk({ content: "Hi" })]), /stops before the end/],
  "a Bedrock stream": [[{ contentBlockDelta: {} }], /Bedrock stream/],
  "spans with nothing about a model": [[span("1", 0, 1, { "http.method": "GET" })], /no GenAI or OpenInference/],
  "model spans that hide their calls": [
    [span("1", 0, 1, { "gen_ai.response.finish_reasons": ["tool_calls"] })],
    /no span records/,
  ],
  "spans with no times": [["a", "b"].map((id) => span(id, 0, 1, genAiTool(id), { start_time: null })), /no start time/],
};

for (const [name, [trace, message]] of Object.entries(REFUSED)) {
  Deno.test(`refuses ${name}`, () =>
    assertInputError(() => callsOf(trace), /^trace\.json/, message, /^(?!.*hunter2)/s));
}

Deno.test("a result goes to the nearest unanswered call with its id", async () => {
  const said = (block) => ({ role: "assistant", content: [block] });
  const told = (block) => ({ role: "user", content: [block] });
  assert.equal(await outline([said(toolUse("a", "1")), said(toolUse("b", "1")), told(toolResult("1", true))]), "a b!");
});

const WITH_STATUS = {
  "our own form": (status) => [{ tool: "a", status }],
  "a tool message": (status) => [assistant(chatCall("a")), chatResult("a", { status })],
  "a provider's call": (status) => [{ type: "mcp_call", name: "a", arguments: "{}", status }],
  "a LangSmith run": (status) => [{ id: "1", name: "a", run_type: "tool", status }],
  "a span": (code) => [span("1", 0, 1, genAiTool("a"), { status: { code } })],
};

for (const [name, traceWith] of Object.entries(WITH_STATUS)) {
  Deno.test(`only a known status is a success in ${name}`, async () => {
    for (const status of [undefined, null, "", "ok", "Success ", "completed", 200]) {
      assert.equal(await outline(traceWith(status)), "a", status);
    }
    for (const status of ["blocked", "pending", "incomplete", "cancelled", "not ok", "失败", -1, 302, false]) {
      assert.equal(await outline(traceWith(status)), "a!", status);
    }
  });
}

Deno.test("other signs that a call did not succeed", async () => {
  const part = (state) => [{ role: "assistant", parts: [{ type: "tool-a", toolCallId: "1", state }] }];
  const flags = [{ success: "false" }, { success: 0 }, { ok: false }, { status: { code: "ERROR" } }];
  for (const trace of [part("approval-requested"), part("aborted"), ...flags.map((flag) => [{ tool: "a", ...flag }])]) {
    assert.equal(await outline(trace), "a!", JSON.stringify(trace));
  }
  assert.equal(await outline([{ type: "function_call", name: "a", status: "in_progress" }]), "a");
  const unfinished = { id: "1", name: "m", run_type: "llm", status: "pending" };
  await assertInputError(() => callsOf([unfinished]), /reply is missing/);
});

Deno.test("arguments may be empty, broken, too deep or hold long integers", async () => {
  const deep = `{"x":${"[".repeat(50_000)}${"]".repeat(50_000)}}`;
  const texts = ["", '{"x": 1,}', "[1]", deep, '{"id": 12345678901234567891}'];
  const calls = await callsOf([assistant(...texts.map((text) => chatCall("a", "1", text)))]);
  assert.deepEqual(calls.map(({ args }) => JSON.stringify(args)), [
    "{}",
    undefined,
    undefined,
    undefined,
    '{"id":12345678901234567891}',
  ]);
  assert.deepEqual(calls.slice(1, 4).map(({ rawArgs }) => rawArgs), texts.slice(1, 4));
  const [unknown] = await callsOf([{ tool: "a", payload: { x: 1 } }]);
  assert.equal(unknown.args, undefined);
});

Deno.test("a file of several traces needs an id, in any of its spellings", async () => {
  const hex = "3cf2f582dd45872020700dfae35aef9d";
  const spans = [
    span("1", 0, 1, genAiTool("a")),
    span("2", 0, 1, genAiTool("b"), { trace_id: Uint8Array.fromHex(hex).toBase64() }),
  ];
  await assertInputError(() => callsOf(spans), /holds 2 traces.*--trace-id/, new RegExp(hex));
  await assertInputError(() => callsOf(spans, "ff"), /no trace "ff"/);
  await assertInputError(() => callsOf([], "ff"), /not a span file/);
  for (const id of [hex, `0x${hex.toUpperCase()}`, spans[1].trace_id, BigInt(`0x${hex}`).toString()]) {
    assert.equal(await outline(spans, id), "b");
  }
});
