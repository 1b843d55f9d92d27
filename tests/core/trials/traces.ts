/** One small trace for each way of logging, with its `outline`. Every call of `a` has the argument x = 1. */
import { lines } from "../../support/calls.ts";

export const user = { role: "user", content: "Hello" };
export const chatCall = (name, id = name, text = '{"x": 1}') => ({
  id,
  type: "function",
  function: { name, arguments: text },
});
export const assistant = (...tool_calls) => ({ role: "assistant", content: null, tool_calls });
export const chatResult = (id, more) => ({ role: "tool", tool_call_id: id, content: "ok", ...more });
export const toolUse = (name, id = name) => ({ type: "tool_use", id, name, input: { x: 1 } });
export const toolResult = (id, is_error) => ({ type: "tool_result", tool_use_id: id, is_error });
export const rpc = (fields) => ({ jsonrpc: "2.0", ...fields });
export const rpcCall = (id, name) => rpc({ id, method: "tools/call", params: { name, arguments: { x: 1 } } });
export const chunk = (delta, finish_reason = null) => ({ choices: [{ index: 0, delta, finish_reason }] });

export function span(id, start, end, attributes, more) {
  const time = (offset) => JSON.rawJSON(String(1_800_000_000_000_000_000n + BigInt(offset)));
  return {
    trace_id: "ab12",
    span_id: id,
    parent_span_id: "root",
    name: id,
    start_time: time(start),
    end_time: time(end),
    attributes,
    ...more,
  };
}

export const genAiTool = (name, more) => ({
  "gen_ai.operation.name": "execute_tool",
  "gen_ai.tool.name": name,
  "gen_ai.tool.call.arguments": '{"x": 1}',
  ...more,
});

const item = (name) => ({ type: "function_call", call_id: name, name, arguments: '{"x": 1}' });
const geminiCall = (name, id) => ({ functionCall: { name, id, args: { x: 1 } } });
const geminiReply = (name, response) => ({ functionResponse: { name, response } });
const parsedCall = (name) => ({ name, id: name, args: { x: 1 }, type: "tool_call" });
const ai = (name) => ({ type: "ai", content: "", tool_calls: [parsedCall(name)] });
const human = { type: "human", content: "Hello" };
const line = (type, id, block) => ({ type, message: { id, content: [block] } });
const otlp = (attributes) => Object.entries(attributes).map(([key, stringValue]) => ({ key, value: { stringValue } }));
const asked = (...ids) => ({
  "gen_ai.operation.name": "chat",
  "gen_ai.output.messages": JSON.stringify([{
    parts: ids.map((id) => ({ type: "tool_call", id, name: id, arguments: { x: 1 } })),
  }]),
});

export const TRACES = {
  "our own form": [
    [{ tool: "a", args: { x: 1 }, turn: 0 }, { tool: "b", turn: 0, error: true }, { tool: "c" }],
    "a+b! c",
  ],
  "OpenAI Chat, beside tool definitions": [{
    tools: [{ type: "function", function: { name: "unused", parameters: {} } }],
    messages: [user, assistant(chatCall("a"), chatCall("b")), chatResult("a"), assistant(chatCall("a")), {
      role: "assistant",
      tool_calls: null,
    }],
  }, "a+b a"],
  "OpenAI Chat, legacy": [[user, { role: "assistant", function_call: chatCall("a").function }], "a"],
  "a log of requests and responses": [
    lines([
      { request: { messages: [user] }, response: { choices: [{ message: assistant(chatCall("a")) }] } },
      {
        request: { messages: [user, assistant(chatCall("a")), chatResult("a")] },
        response: { choices: [{ message: assistant(chatCall("a")) }] },
      },
      {
        request: {
          messages: [
            user,
            assistant(chatCall("a")),
            chatResult("a"),
            assistant(chatCall("a")),
            chatResult("a", { status: "error" }),
          ],
        },
      },
    ]),
    "a a!",
  ],
  "OpenAI Responses": [{
    input: [user, item("a"), item("b"), { type: "function_call_output", call_id: "a", output: "ok" }],
    output: [
      { type: "mcp_list_tools", tools: [{ name: "unused" }] },
      { type: "mcp_approval_request", name: "unused", arguments: "{}" },
      { type: "mcp_call", id: "1", name: "c", arguments: "{}", error: "down" },
      { type: "web_search_call", id: "2", action: { query: "q" } },
      { type: "custom_tool_call", call_id: "3", name: "d", input: "text" },
    ],
  }, "a+b c! web_search d"],
  "Anthropic": [[
    user,
    { role: "assistant", content: [{ type: "text", text: "" }, toolUse("a"), toolUse("b")] },
    { role: "user", content: [toolResult("b", true), toolResult("a", false)] },
    {
      role: "assistant",
      content: [
        { ...toolUse("web_search"), type: "server_tool_use" },
        {
          type: "web_search_tool_result",
          tool_use_id: "web_search",
          content: { type: "web_search_tool_result_error" },
        },
        toolUse("c"),
      ],
    },
  ], "a+b! web_search! c"],
  "Gemini, with an id on one side only": [{
    contents: [
      {
        role: "model",
        parts: [geminiCall("a"), geminiCall("a"), { ...geminiCall("b", "7"), text: null, function_response: null }],
      },
      {
        role: "user",
        parts: [geminiReply("a", { error: "no" }), geminiReply("a", {}), geminiReply("b", { error: "no" })],
      },
    ],
  }, "a!+a+b!"],
  "ADK, with a partial event": [{
    events: [
      { author: "agent", invocationId: "1", partial: true, content: { parts: [geminiCall("a")] } },
      { author: "agent", invocationId: "1", content: { parts: [geminiCall("a")] } },
      { author: "agent", invocationId: "1", actions: {} },
    ],
  }, "a"],
  "a Vercel UI tool whose name ends as OpenAI's own do": [
    [{ role: "assistant", parts: [{ type: "tool-phone_call", toolCallId: "1", state: "output-available" }] }],
    "phone_call",
  ],
  "Gemini's code, in LangChain's typed blocks": [[{
    role: "assistant",
    content: [
      { type: "executableCode", executableCode: { code: "1/0" } },
      { type: "codeExecutionResult", codeExecutionResult: { outcome: "OUTCOME_FAILED" } },
    ],
  }], "code_execution!"],
  "Bedrock": [{
    messages: [
      { role: "assistant", content: [{ toolUse: { toolUseId: "1", name: "a", input: { x: 1 } } }] },
      { role: "user", content: [{ toolResult: { toolUseId: "1", status: "error" } }] },
    ],
    output: { message: { role: "assistant", content: [{ toolUse: { toolUseId: "2", name: "b", input: {} } }] } },
  }, "a! b"],
  "LangChain, with one call in three fields": [{
    messages: [
      human,
      {
        ...ai("a"),
        content: [toolUse("a")],
        additional_kwargs: { tool_calls: [chatCall("a")] },
        invalid_tool_calls: [{ name: "b", args: "{", id: "b" }],
      },
      { type: "ai", data: ai("c") },
      { type: "tool", data: chatResult("c", { status: "error" }) },
    ],
  }, "a+b! c!"],
  "LangGraph snapshots that drop old messages": [
    lines([
      { messages: [human] },
      { messages: [human, ai("a")] },
      { messages: [human, ai("a"), ai("b")] },
      { messages: [ai("b"), ai("c")] },
    ]),
    "a b c",
  ],
  "LangGraph updates": [
    lines([{ agent: { messages: [ai("a")] } }, { tools: { messages: [chatResult("a", { status: "error" })] } }, {
      agent: { messages: [ai("b")] },
    }]),
    "a! b",
  ],
  "Claude Code": [
    lines([
      { type: "summary", summary: "" },
      line("assistant", "m1", toolUse("a")),
      line("user", undefined, toolResult("a", true)),
      line("assistant", "m1", toolUse("b")),
      line("assistant", "m1", toolUse("b")),
      { type: "progress", data: { message: line("assistant", "m2", toolUse("c")) } },
    ]),
    "a!+b c",
  ],
  "MCP, where the server reuses a call's id": [
    lines([
      rpcCall(1, "a"),
      rpc({ id: 1, method: "roots/list" }),
      rpc({ id: 1, result: {} }),
      rpc({ id: 1, result: { isError: true } }),
      rpcCall(2, "b"),
      rpcCall(3, "c"),
      rpc({ id: 3, error: { code: -1 } }),
      rpc({ id: 2, result: {} }),
    ]),
    "a! b+c!",
  ],
  "MCP requests alone": [lines([rpcCall(1, "a"), rpcCall(2, "b")]), "a b"],
  "GenAI spans, nanoseconds apart and out of order": [[
    span("3", 5, 6, genAiTool("c"), { status: { code: "ERROR" } }),
    span("2", 2, 4, genAiTool("b")),
    span("1", 1, 3, genAiTool("a")),
    span("1", 1, 3, genAiTool("a")),
    span("4", 5, 6, genAiTool("(merged tools)")),
  ], "a+b c!"],
  "GenAI spans of one reply, run one after another": [[
    span("m", 0, 1, asked("a", "b")),
    span("1", 1, 2, genAiTool("a", { "gen_ai.tool.call.id": "a" })),
    span("2", 3, 4, genAiTool("b", { "gen_ai.tool.call.id": "b" })),
  ], "a+b"],
  "a call that was asked for and has no tool span": [[
    span("m", 0, 1, asked("a", "b")),
    span("1", 1, 2, genAiTool("a", { "gen_ai.tool.call.id": "a" })),
    span("n", 3, 4, { "gen_ai.output.messages": [{ parts: [{ type: "server_tool_call", name: "search" }] }] }),
  ], "b!+a search"],
  "a tool span known by its name alone": [[span("1", 0, 1, {}, { name: "execute_tool b" })], "b"],
  "messages with fixed columns": [
    [user, { ...assistant(chatCall("a")), role: "AI" }, chatResult("a")].map((one) => ({ tool_call_id: "", ...one })),
    "a",
  ],
  "messages beside a copy of a call and a reference answer": [
    { messages: [assistant(chatCall("a"))], last: chatCall("a"), reference: [{ name: "b", args: {} }] },
    "a",
  ],
  "a result for a call that was logged without its id": [[assistant({ name: "b", args: {} }), chatResult("7")], "b"],
  "model spans alone": [[span("2", 2, 3, asked("c")), span("1", 0, 1, asked("a", "b"))], "a+b c"],
  "OpenInference in OTLP": [{
    resourceSpans: [{
      scopeSpans: [{
        spans: [{
          traceId: "ab",
          spanId: "1",
          name: "A",
          startTimeUnixNano: "1",
          status: { code: 2 },
          attributes: otlp({
            "openinference.span.kind": "TOOL",
            "tool.name": "a",
            "input.value": "{'args': (), 'kwargs': {'x': 1}}",
          }),
        }],
      }],
    }],
  }, "a!"],
  "Python's console exporter, within a millisecond": [
    ["b", "a"].map((name, at) => ({
      name,
      context: { trace_id: "0xab", span_id: `0x${at}` },
      start_time: `2026-01-01T00:00:00.00000${5 - at}Z`,
      attributes: genAiTool(name),
    })),
    "a b",
  ],
  "an OpenAI Chat stream": [
    [
      chunk({ role: "assistant", tool_calls: [{ index: 0, ...chatCall("a", "1", '{"x"') }] }),
      chunk({ tool_calls: [{ index: 1, ...chatCall("b") }, { index: 0, function: { arguments: ": 1}" } }] }),
      chunk({}, "tool_calls"),
    ].map((event) => `data: ${JSON.stringify(event)}\r\n\r\n`).join("") + "data: [DONE]\r\n",
    "a+b",
  ],
  "an Anthropic stream": [
    [
      { type: "message_start", message: { content: [] } },
      { type: "content_block_start", index: 0, content_block: { ...toolUse("a"), input: {} } },
      ...['{"x', '": 1}'].map((partial_json) => ({ type: "content_block_delta", index: 0, delta: { partial_json } })),
      { type: "message_stop" },
    ].map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join(""),
    "a",
  ],
  "a Responses stream": [
    lines([
      { type: "response.output_item.added", item: { ...item("a"), arguments: "" } },
      { type: "response.output_item.done", item: item("a") },
      { type: "response.completed", response: { output: [item("a")] } },
    ]),
    "a",
  ],
};
