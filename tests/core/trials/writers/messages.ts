/**
 * Writes a run, `{question, turns}`, as each SDK logs its messages. A turn is a list of `{id, tool, args, error}`.
 * A writer gives one JSON value, or a list that may also be saved as JSONL.
 */

export const chatCall = ({ id, tool, args }) => ({
  id,
  type: "function",
  function: { name: tool, arguments: JSON.stringify(args) },
});
export const chatReply = (calls) => ({ role: "assistant", content: null, tool_calls: calls.map(chatCall) });
const chatResult = ({ id, error }) => ({ role: "tool", tool_call_id: id, content: "ok", is_error: error });
const asked = (content) => ({ role: "user", content });
const DONE = { role: "assistant", content: "Done" };

export function chat({ question, turns }) {
  const steps = turns.flatMap((calls) => [chatReply(calls), ...calls.map(chatResult)]);
  return [{ role: "system", content: "Help." }, asked(question), ...steps, DONE];
}

function chatExchanges(run) {
  const messages = chat(run);
  return messages.flatMap((message, at) =>
    message.role === "assistant"
      ? { request: { messages: messages.slice(0, at) }, response: { choices: [{ message }] } }
      : []
  );
}

const responsesCall = ({ id, tool, args }) => ({
  type: "function_call",
  call_id: id,
  name: tool,
  arguments: JSON.stringify(args),
});

function responses({ question, turns }) {
  const output = ({ id, error }) => ({ type: "function_call_output", call_id: id, status: error ? "failed" : "ok" });
  const items = turns.flatMap((calls) => [...calls.map(responsesCall), ...calls.map(output)]);
  return [asked([{ type: "input_text", text: question }]), ...items, DONE];
}

const toolUse = ({ id, tool, args }) => ({ type: "tool_use", id, name: tool, input: args });
const toolResult = ({ id, error }) => ({ type: "tool_result", tool_use_id: id, content: "ok", is_error: error });

/** A message of calls and a message of results for each turn, then a reply with no call. */
function inPairs(turns, reply, results) {
  return [...turns.flatMap((calls) => [reply(calls), results(calls)]), reply([])];
}

function anthropic({ question, turns }) {
  const reply = (calls) => ({ role: "assistant", content: calls.map(toolUse) });
  const steps = inPairs(turns, reply, (calls) => asked(calls.map(toolResult)));
  return { messages: [asked([{ type: "text", text: question }]), ...steps] };
}

function geminiContents({ question, turns }) {
  const call = ({ tool, args }) => ({ functionCall: { name: tool, args } });
  const result = ({ tool, error }) => ({ functionResponse: { name: tool, response: error ? { error: "no" } : {} } });
  const reply = (calls) => ({ role: "model", parts: calls.map(call) });
  const steps = inPairs(turns, reply, (calls) => ({ role: "user", parts: calls.map(result) }));
  return [{ role: "user", parts: [{ text: question }] }, ...steps];
}

function bedrock({ question, turns }) {
  const call = ({ id, tool, args }) => ({ toolUse: { toolUseId: id, name: tool, input: args } });
  const result = ({ id, error }) => ({ toolResult: { toolUseId: id, status: error ? "error" : "success" } });
  const reply = (calls) => ({ role: "assistant", content: calls.map(call) });
  return { messages: [asked([{ text: question }]), ...inPairs(turns, reply, (calls) => asked(calls.map(result)))] };
}

const vercelCall = ({ id, tool, args }) => ({ type: "tool-call", toolCallId: id, toolName: tool, input: args });

function vercelMessages({ question, turns }) {
  const result = ({ id, error }) => ({
    type: "tool-result",
    toolCallId: id,
    output: { type: error ? "error-text" : "text", value: "ok" },
  });
  const reply = (calls) => ({ role: "assistant", content: calls.map(vercelCall) });
  return [asked(question), ...inPairs(turns, reply, (calls) => ({ role: "tool", content: calls.map(result) }))];
}

function vercelSteps({ turns }) {
  const result = ({ id, error }) => ({ type: error ? "tool-error" : "tool-result", toolCallId: id });
  const step = (calls) => ({ finishReason: "tool-calls", content: [...calls.map(vercelCall), ...calls.map(result)] });
  return { steps: [...turns.map(step), { finishReason: "stop", content: [] }] };
}

function vercelUi({ question, turns }) {
  const part = ({ id, tool, args, error }) => ({
    type: `tool-${tool}`,
    toolCallId: id,
    state: error ? "output-error" : "output-available",
    input: args,
  });
  const parts = turns.flatMap((calls) => [{ type: "step-start" }, ...calls.map(part)]);
  return [{ role: "user", parts: [{ type: "text", text: question }] }, { role: "assistant", parts }];
}

function langChain({ question, turns }) {
  const call = ({ id, tool, args }) => ({ type: "tool_call", id, name: tool, args });
  const result = ({ id, error }) => ({ type: "tool", content: "", tool_call_id: id, status: error ? "error" : "ok" });
  const steps = turns.flatMap((
    calls,
  ) => [{ type: "ai", content: "", tool_calls: calls.map(call) }, ...calls.map(result)]);
  return [{ type: "human", content: question }, ...steps, { type: "ai", content: "Done" }];
}

const CLASSES = { human: "HumanMessage", ai: "AIMessage", tool: "ToolMessage" };
const dumped = (kwargs) => ({ lc: 1, type: "constructor", id: ["langchain", CLASSES[kwargs.type]], kwargs });
const snapshots = (messages) => messages.map((_, at) => ({ messages: messages.slice(0, at + 1) }));
const update = (message) => ({ node: { messages: [message] } });

function pydanticAi({ question, turns }) {
  const call = ({ id, tool, args }) => ({ part_kind: "tool-call", tool_name: tool, tool_call_id: id, args });
  const result = ({ id, tool, error }) => ({
    part_kind: error ? "retry-prompt" : "tool-return",
    tool_name: tool,
    tool_call_id: id,
  });
  const request = (parts) => ({ kind: "request", parts });
  const reply = (calls) => ({ kind: "response", parts: calls.map(call) });
  const steps = inPairs(turns, reply, (calls) => request(calls.map(result)));
  return [request([{ part_kind: "user-prompt", content: question }]), ...steps];
}

function inspectLog({ question, turns }) {
  const call = ({ id, tool, args }) => ({ id, function: tool, arguments: args, type: "function" });
  const result = ({ id, error }) => ({ role: "tool", tool_call_id: id, error: error ? { message: "no" } : null });
  const steps = turns.flatMap((calls) => [{ role: "assistant", tool_calls: calls.map(call) }, ...calls.map(result)]);
  const events = turns.flat().map((one) => ({ ...call(one), event: "tool" }));
  const sample = { id: "t", epoch: 1, target: "", messages: [asked(question), ...steps, DONE], events };
  return { version: 2, eval: { task: "task" }, samples: [sample] };
}

function claudeCode({ question, turns }) {
  const steps = turns.flatMap((calls, turn) => [
    ...calls.map((call) => ({ type: "assistant", message: { id: `m${turn}`, content: [toolUse(call)] } })),
    ...calls.map((call) => ({ type: "user", message: asked([toolResult(call)]) })),
  ]);
  const start = [{ type: "system", subtype: "init" }, { type: "user", message: asked(question) }];
  return [...start, ...steps, { type: "assistant", message: DONE }];
}

function claudeAgentSdk(run) {
  const untyped = ({ type: _, ...block }) => block;
  return claudeCode(run).map(({ type, message }) => {
    if (!message) return { subtype: "init", data: {} };
    const content = Array.isArray(message.content) ? message.content.map(untyped) : message.content;
    return { content, parent_tool_use_id: null, ...type === "assistant" && { model: "m", message_id: message.id } };
  });
}

function mcp({ turns }) {
  const request = ({ id, tool, args }) => ({ id, method: "tools/call", params: { name: tool, arguments: args } });
  const reply = ({ id, error }) => ({ id, result: { isError: error } });
  const messages = turns.flatMap((calls) => [...calls.map(request), ...calls.map(reply)]);
  return [{ id: 0, method: "initialize" }, ...messages].map((message) => ({ jsonrpc: "2.0", ...message }));
}

function halves(args) {
  const text = JSON.stringify(args);
  return [text.slice(0, 1), text.slice(1)];
}

function chatStream({ turns }) {
  const chunk = (delta, finish_reason = null) => ({ choices: [{ index: 0, delta, finish_reason }] });
  const fragments = ({ id, tool, args }, index) => [
    { index, id, function: { name: tool, arguments: "" } },
    ...halves(args).map((text) => ({ index, function: { arguments: text } })),
  ];
  const reply = (calls) => [
    ...calls.flatMap(fragments).map((fragment) => chunk({ tool_calls: [fragment] })),
    chunk({}, "tool_calls"),
  ];
  return [...turns.flatMap(reply), chunk({ content: "Done" }), chunk({}, "stop")];
}

function anthropicStream({ turns }) {
  const block = (call, index) => [
    { type: "content_block_start", index, content_block: toolUse({ ...call, args: {} }) },
    ...halves(call.args).map((partial_json) => ({ type: "content_block_delta", index, delta: { partial_json } })),
  ];
  const start = { type: "message_start", message: { content: [] } };
  return [...turns, []].flatMap((calls) => [start, ...calls.flatMap(block), { type: "message_stop" }]);
}

function responsesStream({ turns }) {
  const said = { type: "message", ...DONE };
  return [...turns.map((calls) => calls.map(responsesCall)), [said]].flatMap((output) => [
    ...output.map((item) => ({ type: "response.output_item.done", item })),
    { type: "response.completed", response: { output } },
  ]);
}

function own({ turns }) {
  return turns.flatMap((calls, turn) => calls.map(({ tool, args, error }) => ({ tool, args, turn, error })));
}

/** `lacks` names what the format does not record. */
export const MESSAGE_WRITERS = {
  "evalsmith": { write: own, lacks: ["question"] },
  "OpenAI Chat": { write: chat },
  "OpenAI Chat exchanges": { write: chatExchanges },
  "OpenAI Responses": { write: responses },
  "Anthropic": { write: anthropic },
  "Gemini": { write: (run) => ({ contents: geminiContents(run) }) },
  "ADK events": {
    write: (run) => ({ events: geminiContents(run).map((content) => ({ author: "a", invocationId: "1", content })) }),
  },
  "Bedrock": { write: bedrock },
  "Vercel messages": { write: vercelMessages },
  "Vercel steps": { write: vercelSteps, lacks: ["question"] },
  "Vercel UI messages": { write: vercelUi },
  "LangChain state": { write: (run) => ({ messages: langChain(run) }) },
  "LangChain dumpd": { write: (run) => langChain(run).map(dumped) },
  "LangChain messages_to_dict": { write: (run) => langChain(run).map((data) => ({ type: data.type, data })) },
  "LangGraph snapshots": { write: (run) => snapshots(langChain(run)) },
  "LangGraph updates": { write: (run) => langChain(run).map(update) },
  "LangGraph v2 updates": {
    write: (run) => langChain(run).map((message) => ({ type: "updates", ns: [], data: update(message) })),
  },
  "pydantic-ai": { write: pydanticAi },
  "Inspect AI": { write: inspectLog },
  "Claude Code": { write: claudeCode },
  "Claude Agent SDK": { write: claudeAgentSdk },
  "MCP": { write: mcp, lacks: ["question"] },
  "OpenAI Chat stream": { write: chatStream, lacks: ["question", "errors"] },
  "Anthropic stream": { write: anthropicStream, lacks: ["question", "errors"] },
  "Responses stream": { write: responsesStream, lacks: ["question", "errors"] },
};
