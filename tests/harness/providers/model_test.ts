import assert from "node:assert/strict";
import { Endpoint } from "../../../harness/providers/endpoint.ts";
import { chatModel } from "../../../harness/providers/model.ts";
import { calling, completion, failure, inTurn, scriptedEndpoint } from "../../support/endpoint.ts";

const turns = [{ role: "user", text: "Hello?" }];
const tools = [{ name: "search", parameters: { type: "object", properties: {} } }];
const modelAt = (server, settings) => chatModel(new Endpoint({ base_url: server.url }), { id: "m", ...settings });

async function replyTo(body) {
  await using server = scriptedEndpoint(() => body);
  return await modelAt(server)({ turns, tools });
}

Deno.test("the assistant's message goes back exactly as it came", async () => {
  const [call] = calling(["search", { q: 1 }]).tool_calls;
  const messages = [
    { ...calling(["search"]), reasoning_details: [{ type: "reasoning.encrypted", data: "abc" }] },
    { ...calling(["search"]), reasoning_content: "Let me look.", content: "" },
    { tool_calls: [{ ...call, extra_content: { google: { thought_signature: "sig" } } }] },
    calling(["search"]),
  ];
  for (const message of messages) {
    await using server = scriptedEndpoint(inTurn(completion(message), "Done."));
    const model = modelAt(server);
    const reply = await model({ turns, tools });
    await model({
      turns: [...turns, { role: "assistant", reply }, { role: "tool", callId: "call_0", text: "x" }],
      tools,
    });
    assert.deepEqual(server.requests[1].body.messages.slice(1), [
      { role: "assistant", ...message },
      { role: "tool", tool_call_id: "call_0", content: "x" },
    ]);
  }
});

Deno.test("a 400 that points to /v1/responses moves the model there, with its reasoning left on", async () => {
  const output = [
    { type: "reasoning", id: "rs_1", summary: [], encrypted_content: "sealed" },
    { type: "function_call", id: "fc_1", call_id: "c1", name: "search", arguments: '{"q":1}' },
  ];
  const answer = { type: "message", role: "assistant", content: [{ type: "output_text", text: "Done." }] };
  await using server = scriptedEndpoint(inTurn(
    failure(400, "Function tools with reasoning_effort are not supported. Use /v1/responses or set it to 'none'."),
    { status: "completed", error: null, output },
    {
      status: "completed",
      model: "m-1",
      output: [answer],
      usage: { input_tokens: 7, output_tokens: 3, total_tokens: 10 },
    },
  ));
  const model = modelAt(server, { params: { reasoning_effort: "high", max_completion_tokens: 99 } });
  const reply = await model({ turns, tools });
  assert.deepEqual(reply.calls[0].args, { q: 1 });
  const last = await model({
    turns: [...turns, { role: "assistant", reply }, { role: "tool", callId: "c1", text: "x" }],
    tools,
  });
  assert.deepEqual([last.text, last.servedModel, last.usage], ["Done.", "m-1", {
    inTokens: 7,
    outTokens: 3,
    costUsd: null,
  }]);
  assert.deepEqual(server.requests.map(({ path }) => path), ["/v1/chat/completions", "/v1/responses", "/v1/responses"]);
  assert.deepEqual(server.requests[2].body, {
    model: "m",
    store: false,
    include: ["reasoning.encrypted_content"],
    reasoning: { effort: "high" },
    max_output_tokens: 99,
    tools: [{ type: "function", ...tools[0], strict: false }],
    input: [{ role: "user", content: "Hello?" }, ...output, {
      type: "function_call_output",
      call_id: "c1",
      output: "x",
    }],
  });
});

Deno.test("a refused temperature is left out from then on, and reported", async () => {
  const refusals = [
    "Unsupported value: 'temperature' does not support 0.2 with this model.",
    "`temperature` is deprecated for this model.",
    { message: "Provider returned error", metadata: { raw: '{"message":"Unsupported parameter: temperature"}' } },
  ];
  for (const refusal of refusals) {
    await using server = scriptedEndpoint(({ body }) => "temperature" in body ? failure(400, refusal) : "Hi.");
    const model = modelAt(server);
    for (const _ of [1, 2]) assert.deepEqual((await model({ turns, temperature: 0.2 })).dropped, ["temperature"]);
    assert.equal(server.requests.length, 3);
  }
});

Deno.test("a temperature out of range is an error, not something to hide", async () => {
  await using server = scriptedEndpoint(() => failure(400, "temperature: range: 0..1"));
  await assert.rejects(modelAt(server)({ turns, temperature: 1.5 }), { kind: "rejected" });
});

Deno.test("a refused response_format is left out", async () => {
  await using server = scriptedEndpoint(({ body }) =>
    body.response_format ? failure(400, "bad response_format") : "{}"
  );
  assert.equal((await modelAt(server)({ turns, jsonSchema: { type: "object" } })).text, "{}");
});

Deno.test("no output cap is sent unless one is configured", async () => {
  await using server = scriptedEndpoint(() => "Hi.");
  await modelAt(server)({ turns });
  await modelAt(server, { params: { max_completion_tokens: 50 } })({ turns });
  assert.deepEqual(server.requests.map(({ body }) => Object.keys(body)), [
    ["model", "messages"],
    ["model", "messages", "max_completion_tokens"],
  ]);
});

Deno.test("calls count under finish_reason stop, and get ids when theirs are missing, empty or repeated", async () => {
  const message = calling(["search", {}, ""], ["search"], ["search", {}, "same"], ["search", {}, "same"]);
  delete message.tool_calls[1].id;
  const { calls, received } = await replyTo(completion(message, { finishReason: "stop" }));
  const ids = calls.map(({ id }) => id);
  assert.equal(new Set(ids).size, 4);
  assert.equal(ids[2], "same");
  for (const index of [0, 1, 3]) assert.match(ids[index], /^[A-Za-z0-9]{9}$/);
  assert.deepEqual(received.items[0].tool_calls.map(({ id }) => id), ids);
});

Deno.test("arguments may be an object or empty; broken ones are told apart; long integers stay exact", async () => {
  const message = calling(["a"], ["b", ""], ["c", '{"q": '], ["d", "[1]"], ["e", '{"id":12345678901234567891}']);
  message.tool_calls[0].function.arguments = { q: 1 };
  const { calls } = await replyTo(completion(message));
  assert.deepEqual(calls.map(({ args }) => JSON.stringify(args)), [
    '{"q":1}',
    "{}",
    undefined,
    undefined,
    '{"id":12345678901234567891}',
  ]);
});

Deno.test("output tokens are the larger count, details are not added again, and unknown is null", async () => {
  const details = { prompt_tokens_details: { cached_tokens: 80 }, completion_tokens_details: { reasoning_tokens: 5 } };
  const cases = [
    [{ prompt_tokens: 100, completion_tokens: 10, total_tokens: 400 }, [100, 300, null]],
    [{ prompt_tokens: 100, completion_tokens: 10, total_tokens: 110, ...details, cost: 0 }, [100, 10, 0, 80]],
    [{ prompt_tokens: 100, completion_tokens: 10, total_tokens: 0 }, [100, 10, null]],
    [{ total_tokens: 9, cost: null }, [null, null, null]],
    [undefined, [null, null, null]],
  ];
  for (const [usage, expected] of cases) {
    assert.deepEqual(Object.values((await replyTo(completion("Hi.", { usage }))).usage), expected);
  }
});

Deno.test("content in parts gives its text without the thinking, and a refusal is an answer", async () => {
  const content = [{ type: "thinking", text: "Hmm." }, { type: "text", text: "Yes" }, { type: "text", text: "." }];
  assert.equal((await replyTo(completion({ content }))).text, "Yes.");
  assert.equal((await replyTo(completion({ content: null, refusal: "I cannot." }))).text, "I cannot.");
});

Deno.test("broken arguments are emptied in the history, but only for an endpoint that refuses them", async () => {
  const written = ['{"q": ', "", '{"q":1}'];
  for (const status of [200, 400, 500]) {
    await using server = scriptedEndpoint(({ body, text }) => {
      if (body.messages.length === 1) return completion(calling(...written.map((args) => ["search", args])));
      const refusal = failure(status, "Failed to parse tool call arguments as JSON", { "retry-after": "0" });
      return status === 200 || !text.includes('"arguments":""') ? "Done." : refusal;
    });
    const model = modelAt(server);
    const reply = await model({ turns, tools });
    assert.equal((await model({ turns: [...turns, { role: "assistant", reply }], tools })).text, "Done.");
    const sent = server.requests.at(-1).body.messages[1].tool_calls.map((call) => call.function.arguments);
    assert.deepEqual(sent, status === 200 ? written : ["{}", "{}", '{"q":1}']);
  }
});
