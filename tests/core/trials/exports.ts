import { lines } from "../../support/calls.ts";
import { span } from "./traces.ts";

export const tool = (name, more) => ({ "gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": name, ...more });
const withX = { "gen_ai.tool.call.arguments": '{"x": 1}' };
const under = (parent_span_id) => ({ parent_span_id });
export const chat = (...names) => ({
  "gen_ai.operation.name": "chat",
  "gen_ai.output.messages": JSON.stringify([{
    parts: names.map((name) => ({ type: "tool_call", name, arguments: { x: 1 } })),
  }]),
});
export const at = (second) => `2026-05-01T10:00:0${second}Z`;
export const run = (id, run_type, second, more) => ({ id, name: id, run_type, start_time: at(second), ...more });
export const observation = (id, type, second, more) => ({
  id,
  name: id,
  traceId: "t",
  type,
  startTime: at(second),
  ...more,
});
export const reply = (name) => ({
  role: "assistant",
  tool_calls: [{ id: name, function: { name, arguments: '{"x": 1}' } }],
});
export const update = (data) => ({ type: "updates", ns: [], data });
const agentSpan = (id, second, span_data, error) => ({ id, trace_id: "t", started_at: at(second), span_data, error });
const mlflow = (type) => ({ "mlflow.spanType": `"${type}"`, "mlflow.spanInputs": '{"x": 1}' });
export const page = (name, second, meta) => ({ data: [observation(name, "TOOL", second, { input: { x: 1 } })], meta });
export const completionRepr = (id) => `ChatCompletion(tool_calls=[ChatCompletionMessageFunctionToolCall(id='${id}')])`;
const unfinished = span("1", 1, 2, tool("a", withX), { end_time: undefined });
const finished = span("1", 1, 2, tool("a", withX), { status: { code: 2 } });

/** Each trace with its outline. Every call has the arguments {x: 1}. */
export const EXPORTS = {
  "a LangSmith tree with no trace ids": [
    run("r", "chain", 0, { child_runs: [run("a", "tool", 1, { inputs: { x: 1 }, error: "no" })] }),
    "a!",
  ],
  "a LangSmith run with tags": [run("a", "tool", 1, { inputs: { x: 1 }, tags: ["seq:step:1"] }), "a"],
  "one tool in two replies, with no call ids": [[
    span("m", 0, 1, chat("a", "a")),
    ...[2, 4].map((start) => span(`${start}`, start, start + 1, tool("a", withX))),
    span("n", 6, 7, chat("a", "b")),
    ...["a", "b", "a"].map((name, at) => span(`${name}${at}`, 8 + 2 * at, 9 + 2 * at, tool(name, withX))),
  ], "a+a a+b a"],
  "LangSmith runs linked by parent alone": [[
    run("a", "tool", 2, { parent_run_id: "c", inputs: { input: { type: "tool_call", name: "a", args: { x: 1 } } } }),
    run("c", "chain", 1, { parent_run_id: "r" }),
    run("r", "chain", 0),
  ], "a"],
  "a LangSmith run whose output is the conversation": [
    run("r", "chain", 0, {
      outputs: { messages: [reply("a"), { type: "tool", content: "", tool_call_id: "a", status: "error" }] },
    }),
    "a!",
  ],
  "a Langfuse trace with decorated names": [{
    id: "t",
    observations: [
      observation("running tool: a", "SPAN", 1, { input: { args: [], kwargs: { x: 1 } } }),
      observation("execute_tool b", "TOOL", 2, { input: '{"x": 1}', level: "ERROR" }),
    ],
  }, "a b!"],
  "a kind that was typed by hand": [{ data: [observation("a", " Tool", 1, { input: { x: 1 } })] }, "a"],
  "Langfuse generations alone": [{ data: [observation("m", "GENERATION", 1, { output: reply("a") })] }, "a"],
  "a provider's call that failed, in a generation": [
    [observation("m", "GENERATION", 1, { output: [{ type: "mcp_call", name: "a", args: { x: 1 }, error: "down" }] })],
    "a!",
  ],
  "an MLflow trace": [{
    info: {},
    data: { spans: [span("a", 1, 2, mlflow("TOOL")), span("c", 0, 3, mlflow("CHAIN"))] },
  }, "a"],
  "openai-agents spans": [[
    { object: "trace", id: "t" },
    agentSpan("1", 1, { type: "function", name: "a", input: '{"x": 1}' }, { message: "no" }),
  ], "a!"],
  "an error that openai-agents gives as text": [[
    { type: "function_call", call_id: "1", name: "a", arguments: '{"x": 1}' },
    {
      type: "function_call_output",
      call_id: "1",
      output: "An error occurred while running the tool. Please try again.",
    },
  ], "a!"],
  "pydantic-ai messages": [[
    {
      kind: "response",
      parts: ["a", "b"].map((id) => ({ part_kind: "tool-call", tool_name: id, tool_call_id: id, args: { x: 1 } })),
    },
    { kind: "request", parts: [{ part_kind: "retry-prompt", tool_name: "b", tool_call_id: "b", content: "no" }] },
  ], "a+b!"],
  "LangGraph v2 updates": [[
    update({ start: null }),
    update({ one: { messages: [reply("a")] }, two: [{ messages: reply("b") }] }),
  ], "a b"],
  "one call in two spans, with a layer between": [[
    span("1", 1, 9, tool("a")),
    span("2", 2, 8, {}, under("1")),
    span("3", 3, 7, tool("a", withX), { ...under("2"), status: { code: 2 } }),
  ], "a!"],
  "a sub-agent that calls a tool of its own name": [[
    span("1", 1, 9, tool("a", withX)),
    span("2", 2, 8, { "gen_ai.operation.name": "invoke_agent" }, under("1")),
    span("3", 3, 7, tool("a", withX), under("2")),
  ], "a a"],
  "a finished span before its unfinished copy": [[finished, unfinished], "a!"],
  "a finished span after its unfinished copy": [[unfinished, finished], "a!"],
  "an error in ADK's response": [[
    span("1", 1, 2, tool("a", { ...withX, "gcp.vertex.agent.tool_response": '{"error": "no"}' })),
  ], "a!"],
  "an output tool, refused once": [[
    span("m", 0, 1, chat("final_result")),
    span("1", 2, 3, tool("a", withX)),
    span("n", 4, 5, chat("final_result")),
  ], "final_result! a final_result"],
  "a lone argument that only the model span names": [[
    span("m", 0, 1, chat("a", "b")),
    ...["a", "b"].map((name, at) =>
      span(name, 2 + 2 * at, 3 + 2 * at, { "openinference.span.kind": "TOOL", "tool.name": name, "input.value": "1" })
    ),
  ], "a+b"],
  "spans and their attributes as JSON text": [
    { spans: [span("1", 1, 2, JSON.stringify(tool("a", withX))), JSON.stringify(span("2", 3, 4, tool("b", withX)))] },
    "a b",
  ],
  "OTLP values with null for the other kinds": [[
    span(
      "1",
      1,
      2,
      Object.entries(tool("a", withX)).map(([key, text]) => ({ key, value: { int_value: null, string_value: text } })),
    ),
  ], "a"],
  "quick tools with one start time": [[span("2", 1, 1, tool("b", withX)), span("1", 1, 1, tool("a", withX))], "b+a"],
  "a model span whose reply is in the span inside it": [
    [span("1", 1, 4, { "gen_ai.operation.name": "chat" }), span("2", 2, 3, chat("a"), under("1"))],
    "a",
  ],
  "a tool span whose operation is empty": [
    [span("1", 1, 2, tool("a", { ...withX, "gen_ai.operation.name": "" }))],
    "a",
  ],
  "a repr of a call that is among the messages": [{ messages: [reply("a")], raw: completionRepr("a") }, "a"],
  "a span with a tool and its input, and no kind": [
    [span("1", 1, 2, { "tool.name": "a", "input.value": '{"x": 1}' })],
    "a",
  ],
  "every page of a reply": [lines([page("a", 1, { cursor: "c" }), page("b", 2, {})]), "a b"],
  "a level that was typed by hand": [[observation("a", "TOOL", 1, { input: { x: 1 }, level: "Error " })], "a!"],
  "LangGraph types in capitals": [[{
    ...update({ one: { messages: [{ type: "AI", content: "", tool_calls: reply("a").tool_calls }] } }),
    type: "Updates",
  }], "a"],
  "a LangSmith tree whose top has no name": [
    run("r", "chain", 0, { name: undefined, inputs: {}, child_runs: [run("a", "tool", 1, { inputs: { x: 1 } })] }),
    "a",
  ],
  "a status in capitals": [[reply("a"), { role: "tool", tool_call_id: "a", status: "ERROR" }], "a!"],
  "a LangGraph node that gives plain text": [
    [update({ one: { messages: [reply("a")] } }), update({ two: { messages: [["assistant", "Done"]] } })],
    "a",
  ],
  "server-sent events with ids, spaces and CR line ends": [
    `id: 1\revent: chunk \rdata: ${JSON.stringify({ choices: [{ delta: reply("a"), finish_reason: "stop" }] })} \r\r`,
    "a",
  ],
  "a list of each span's JSON text": [[span("1", 1, 2, tool("a", withX))].map((one) => JSON.stringify(one)), "a"],
  "a console exporter's output with spaces and CR line ends": [
    [span("1", 1, 2, tool("a", withX)), span("2", 3, 4, tool("b", withX))].map((one) => JSON.stringify(one, null, 4))
      .join("\n").replaceAll("\n", " \r"),
    "a b",
  ],
  "a console exporter's output": [
    [span("1", 1, 2, tool("a", withX)), span("2", 3, 4, tool("b", withX))].map((one) => JSON.stringify(one, null, 4))
      .join("\r\n"),
    "a b",
  ],
};
