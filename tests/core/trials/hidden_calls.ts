/** Traces that may hold a call that cannot be read, each with the refusal that it gets. */
import { at, chat, completionRepr, observation, page, reply, run, tool, update } from "./exports.ts";
import { lines } from "../../support/calls.ts";
import { span } from "./traces.ts";

const said = (content) => [{ role: "assistant", content }];
const TAGGED = '<tool_call>\n{"name": "a", "arguments": {}}\n</tool_call>';

export const HIDDEN_CALLS = {
  "a tagged call": [said(TAGGED), /into its text/],
  "a reply that is only a call's JSON": [said('{"name": "a", "parameters": {"id": 7}}'), /into its text/],
  "a fenced list of calls": [said('```json\n[{"name":"a","arguments":{}}]\n```'), /into its text/],
  "a ReAct call": [said([{ type: "text", text: "Thought: go\nAction: a\nAction Input: 7" }]), /into its text/],
  "a tagged call in a stream": [
    lines([
      ...[TAGGED.slice(0, 5), TAGGED.slice(5)].map((content) => ({ choices: [{ delta: { content } }] })),
      { choices: [{ delta: {}, finish_reason: "stop" }] },
    ]),
    /into its text/,
  ],
  "a tagged call in a model span": [[observation("m", "GENERATION", 1, { output: TAGGED })], /into its text/],
  "a tool's record beside the messages": [
    { messages: [reply("a")], log: [{ kind: "tool", name: "b", input: {} }] },
    /beside/,
  ],
  "a Langfuse trace that only lists ids": [
    { id: "t", scores: [], output: said("Done")[0], observations: ["o"] },
    /not in the file/,
  ],
  "a LangSmith run without its children": [run("r", "chain", 0, { outputs: said("Done")[0] }), /no model or tool run/],
  "a tool's span of another kind": [
    [span("1", 1, 2, { "openinference.span.kind": "ACT", "tool.name": "a" })],
    /Set its kind/,
  ],
  "such a span beside another tool's": [
    [span("1", 1, 2, tool("a")), span("2", 3, 4, tool("b", { "gen_ai.operation.name": "run" }))],
    /"b" may be a call/,
  ],
  "a span without its id among others": [
    { spans: [span("1", 1, 2, tool("a")), span(undefined, 3, 4, tool("b"))] },
    /spans\[1\]: not a span/,
  ],
  "the first page of a Langfuse reply": [page("a", 1, { cursor: "c" }), /more pages/],
  "the last of its numbered pages": [page("a", 1, { page: 2, totalPages: 2 }), /more pages/],
  "the first page of a Phoenix reply": [{ data: [span("1", 1, 2, tool("a"))], next_cursor: "c" }, /more pages/],
  "the first page of a LangSmith reply": [{ runs: [run("a", "tool", 1)], cursors: { next: "c" } }, /more pages/],
  "a trace of a Langfuse session, which has no observations": [
    { id: "t", timestamp: at(0), public: false, output: said("Done")[0] },
    /no model or tool run/,
  ],
  "a Vercel reply that a size limit cut": [
    [span("1", 1, 2, { "ai.response.toolCalls": '[{"toolCallId": "1", "toolName": "a", "inp' })],
    /no span records/,
  ],
  "Claude Agent SDK blocks as Python reprs": [
    [{ model: "m", parent_tool_use_id: null, content: ["ToolUseBlock(id='1', name='a', input={})"] }],
    /saved as text/,
  ],
  "a Gemini call as a Python repr": [
    [{ role: "model", parts: [{ function_call: "id=None args={} name='a'" }] }],
    /"function_call"/,
  ],
  "LangGraph messages as Python reprs": [
    [
      update({ one: { messages: [reply("a")] } }),
      update({ two: { messages: ["content='' tool_calls=[{'name': 'b'}]"] } }),
    ],
    /saved as text/,
  ],
  "a result whose call is gone, while another call waits": [
    [reply("a"), ...["b", "a"].map((tool_call_id) => ({ role: "tool", tool_call_id }))],
    /no call before it/,
  ],
  "a request without its response": [{ model: "m", messages: [{ role: "user", content: "Hi" }] }, /no reply/],
  "an empty list of messages": [{ messages: [] }, /no reply/],
  "a Claude Code log of the prompt alone": [[{ type: "user", message: { content: "Hi" } }], /no reply/],
  "a model span without its reply, where others have theirs": [
    [span("1", 1, 2, chat("a")), span("2", 3, 4, { "gen_ai.operation.name": "chat" })],
    /reply is missing/,
  ],
  "a reply that a size limit cut before its calls": [
    [span("1", 1, 2, { ...chat(), "gen_ai.output.messages": '[{"parts": [{"type": "text", "content": "I wi' })],
    /reply is missing/,
  ],
  "a last response as JSON text": [
    { messages: [reply("a")], response: JSON.stringify({ choices: [{ message: reply("b") }] }) },
    /outside the conversation/,
  ],
  "a last response as a Python repr": [{ messages: [reply("a")], response: completionRepr("b") }, /saved as text/],
  "a span with its resource and without its id": [
    { spans: [span("1", 1, 2, tool("a")), span(undefined, 3, 4, tool("b"), { resource: {} })] },
    /not a span/,
  ],
  "a stream's fragment as a Python repr": [
    [{ choices: [{ delta: { tool_calls: ["ChoiceDeltaToolCall(index=0)"] }, finish_reason: "stop" }] }],
    /not an object/,
  ],
  "a generation without its output": [[observation("m", "GENERATION", 1)], /reply is missing/],
};
