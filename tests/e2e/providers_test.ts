import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { assertRefused, folder } from "../support/cli.ts";
import { calling, completion, failure, inTurn, scriptedEndpoint } from "../support/endpoint.ts";
import { httpServer, toolServer } from "../support/sweep.ts";
import { tool } from "../support/tool_server.ts";

const LIVE = ["run", "--live"];
const CASES = [{ id: "a", input: "Refunds?", checks: [{ type: "contains", value: "30 days" }] }];
const SERVER = { stdio: { command: "evalsmith", args: ["example-server"] } };
const PRICE = { in_per_M: 1, out_per_M: 10, cache_read_per_M: 0.1, cache_write_per_M: 2 };

function project(provider, { params, cases = CASES, id = "m", ...target } = {}) {
  return folder({
    "cases.json": cases,
    "pricing.json": { [id]: PRICE },
    "evalsmith.yaml": {
      providers: provider && { p: provider },
      run: { retries: 1 },
      cases: "cases.json",
      target: { model: { id, params }, ...target },
    },
  });
}

function message(content, stop_reason) {
  const usage = {
    input_tokens: 1000,
    output_tokens: 100,
    cache_read_input_tokens: 10_000,
    cache_creation_input_tokens: 500,
  };
  return Response.json({ type: "message", id: "msg", model: "m", role: "assistant", content, stop_reason, usage });
}

Deno.test("Anthropic's API: calls, thinking, params, a retry, cached prices and a replay", async () => {
  const thinking = { type: "thinking", thinking: "Search.", signature: "signed" };
  const use = { type: "tool_use", id: "t1", name: "search_articles", input: { query: "refund" } };
  await using endpoint = scriptedEndpoint(inTurn(
    failure(529, "Overloaded", { "retry-after-ms": "1" }),
    message([thinking, use], "tool_use"),
    message([{ type: "text", text: "Within 30 days." }], "end_turn"),
  ));
  const params = { max_tokens: 2000, thinking: { type: "enabled", budget_tokens: 1024 } };
  using place = project({ api: "anthropic", base_url: endpoint.url, api_key_env: "MY_KEY" }, { params, mcp: SERVER });
  const env = { MY_KEY: "sk-ant-private", ANTHROPIC_BASE_URL: `${endpoint.url}/other`, ANTHROPIC_API_KEY: "unused" };
  const { code, result, stderr } = await place.json(LIVE, { env });
  assert.equal(code, 0, stderr);
  const { path, headers, body } = endpoint.requests[2];
  assert.deepEqual([path, headers.get("x-api-key")], ["/v1/messages", "sk-ant-private"]);
  assert.deepEqual([body.max_tokens, body.thinking, body.messages[1].content], [2000, params.thinking, [
    thinking,
    use,
  ]]);
  assert.match(JSON.stringify(body.messages[2]), /tool_result.*t1.*refund-policy/);
  assert.deepEqual([result.cases.rows[0].in_tokens, result.cases.rows[0].cost_usd], [23_000, 0.008]);
  for (const name of readdirSync(place.file("recordings"))) {
    assert.doesNotMatch(place.read(`recordings/${name}`), /sk-ant/);
  }
  assert.equal((await place.run([...LIVE, "--reuse"], { env })).code, 0);
  assert.equal(endpoint.requests.length, 3);
});

Deno.test("Bedrock's API is signed with the AWS variables, or takes a bearer key", async () => {
  const usage = { inputTokens: 1000, outputTokens: 100, totalTokens: 1100 };
  const use = { toolUse: { toolUseId: "t1", name: "search_articles", input: { query: "refund" } } };
  await using endpoint = scriptedEndpoint(({ body }) => {
    const [content, stopReason] = body.messages.length > 1 ? [{ text: "30 days" }, "end_turn"] : [use, "tool_use"];
    return Response.json({ output: { message: { role: "assistant", content: [content] } }, stopReason, usage });
  });
  const target = { id: "vendor.model-v1:0", params: { max_tokens: 50, top_k: 3 }, mcp: SERVER };
  using place = project({ api: "bedrock", base_url: endpoint.url }, target);
  const unset = { AWS_ACCESS_KEY_ID: "", AWS_BEARER_TOKEN_BEDROCK: "", AWS_SESSION_TOKEN: "" };
  assertRefused(await place.run(LIVE, { env: unset }), /AWS_ACCESS_KEY_ID is not set/);

  const env = {
    ...unset,
    AWS_ACCESS_KEY_ID: "AKIDEXAMPLE",
    AWS_SECRET_ACCESS_KEY: "secret/key",
    AWS_REGION: "eu-west-1",
  };
  const { code, result, stderr } = await place.json(LIVE, { env });
  assert.deepEqual([code, result.cases.rows[0].cost_usd], [0, 0.004], stderr);
  const { path, headers, body } = endpoint.requests[1];
  assert.equal(path, "/v1/model/vendor.model-v1%3A0/converse");
  assert.match(headers.get("authorization"), /^AWS4-HMAC-SHA256 Credential=AKIDEXAMPLE\/\d+\/eu-west-1\/bedrock\//);
  assert.deepEqual([body.inferenceConfig, body.additionalModelRequestFields], [{ maxTokens: 50 }, { top_k: 3 }]);
  assert.deepEqual(body.messages[1].content, [use]);

  assert.equal((await place.run(LIVE, { env: { ...unset, AWS_BEARER_TOKEN_BEDROCK: "bearer-key" } })).code, 0);
  assert.equal(endpoint.requests.at(-1).headers.get("authorization"), "Bearer bearer-key");
});

Deno.test("a provider with no stanza asks for its usual key", async () => {
  for (const provider of ["openai", "anthropic", "gemini", "openrouter"]) {
    using place = project(undefined, { model: { id: "m", provider } });
    const key = `${provider.toUpperCase()}_API_KEY`;
    assertRefused(await place.run(LIVE, { env: { [key]: "" } }), new RegExp(`${key} is not set`));
  }
});

/** The one row that a chat endpoint's replies come to, and the requests that it got. */
async function answered(replies, target) {
  await using endpoint = scriptedEndpoint(inTurn(...replies));
  using place = project({ base_url: endpoint.url }, target);
  const { result, stderr } = await place.json(LIVE);
  return { row: result.cases.rows[0], requests: endpoint.requests, stderr };
}

Deno.test("a filter's cut and an overflowing context are the model's failure, and are not retried", async () => {
  const replies = [
    Response.json({ choices: [{ finish_reason: "content_filter: RECITATION" }] }),
    failure(400, "Input is too long for requested model."),
    failure(400, "input length and `max_tokens` exceed context limit"),
    failure(400, "Please reduce the length. Current length is 9000 while limit is 8192"),
    failure(422, "`inputs` tokens + `max_new_tokens` must be <= 4096"),
  ];
  for (const reply of replies) {
    const { row, requests } = await answered([reply]);
    assert.deepEqual([row.status, requests.length], ["model_error", 1], row.errors[0]);
  }
  assert.equal((await answered([completion("30 days", { finishReason: "model_length" })])).row.status, "infra_error");
});

Deno.test("a model that needs the Responses API or max_completion_tokens gets it", async () => {
  const said = (phase, text) => ({ type: "message", phase, content: [{ type: "output_text", text }] });
  const output = Response.json({ output: [said("commentary", "Looking."), said("final_answer", "30 days")] });
  const moved = await answered([failure(404, "This is not a chat model"), output], { params: { verbosity: "low" } });
  const { body } = moved.requests[1];
  assert.deepEqual([moved.row.answer, body.text, body.verbosity], ["30 days", { verbosity: "low" }, undefined]);

  const renamed = await answered([failure(400, "Use 'max_completion_tokens'"), "30 days"], {
    params: { max_tokens: 9 },
  });
  assert.deepEqual([renamed.requests[1].body.max_completion_tokens, renamed.requests[1].body.max_tokens], [
    9,
    undefined,
  ]);
});

Deno.test("an unknown model's error names the URL, and not OpenRouter", async () => {
  const { stderr } = await answered([failure(404, "model m not found")]);
  assert.match(stderr, /\/v1\/chat\/completions\)\. Check the model's id/);
  assert.doesNotMatch(stderr, /OpenRouter/);
});

Deno.test("tools that the endpoint dropped are an outage", async () => {
  const description = "Looks one record up by its id, and gives all of its fields.";
  const tools = Array.from({ length: 14 }, (_, n) => ({ ...tool(`t${n}`, { readOnlyHint: true }), description }));
  const reply = completion("30 days", { usage: { prompt_tokens: 30, completion_tokens: 3 } });
  const { row, stderr } = await answered([reply], { mcp: { stdio: toolServer({ tools }) } });
  assert.equal(row.status, "infra_error");
  assert.match(stderr, /too few to hold the 14 tools/);
});

Deno.test("an input that is a list of messages is sent as those messages", async () => {
  const input = ["system", "user", "assistant", "user"].map((role, n) => ({ role, content: `text ${n}` }));
  const { requests } = await answered(["30 days"], { cases: [{ ...CASES[0], input }] });
  assert.deepEqual(requests[0].body.messages, input);
});

Deno.test("the manual's stanzas for Azure and Bedrock send their keys as those services want", async () => {
  const manual = Deno.readTextFileSync(new URL("../../docs/providers.md", import.meta.url));
  await using endpoint = scriptedEndpoint(() => failure(400));
  const stanzas = /```yaml\n(.*?)```/s.exec(manual)[1].replace(/https:\/\/[^/"]+/g, new URL(endpoint.url).origin);
  const env = { AZURE_OPENAI_API_KEY: "azure-key", AWS_BEARER_TOKEN_BEDROCK: "bearer-key" };
  for (const provider of ["azure", "bedrock"]) {
    const suite = `${stanzas}cases: cases.json\ntarget: { model: { id: m, provider: ${provider} } }`;
    using place = folder({ "cases.json": CASES, "evalsmith.yaml": suite });
    assertRefused(await place.run(LIVE, { env }), /HTTP 400/);
  }
  const sent = endpoint.requests.map((
    { path, headers },
  ) => [path, headers.get("api-key") ?? headers.get("authorization")]);
  assert.deepEqual(sent, [["/openai/v1/chat/completions", "azure-key"], ["/model/m/converse", "Bearer bearer-key"]]);
});

Deno.test("Bedrock gets whole characters, and a reply that it gave up or had no room for is no answer", async () => {
  const usage = { inputTokens: 10, outputTokens: 1, totalTokens: 11 };
  const output = { message: { role: "assistant", content: [{ text: "30 days" }] } };
  const stops = ["malformed_model_output", "model_context_window_exceeded"];
  await using endpoint = scriptedEndpoint(inTurn(...stops.map((stopReason) => ({ output, stopReason, usage }))));
  const provider = { api: "bedrock", base_url: endpoint.url };
  const env = { AWS_ACCESS_KEY_ID: "id", AWS_SECRET_ACCESS_KEY: "s", AWS_REGION: "r", AWS_BEARER_TOKEN_BEDROCK: "" };
  using place = project(provider, { cases: [{ ...CASES[0], input: "half \ud83d" }] });
  for (const cause of [/could not read/, /overflowed the model's context/]) {
    const [{ status, errors }] = (await place.json(LIVE, { env })).result.cases.rows;
    assert.deepEqual([status, errors.length], ["model_error", 1]);
    assert.match(errors[0], cause);
  }
  assert.equal(endpoint.requests[0].body.messages[0].content[0].text, "half \ufffd");
});

Deno.test("with no max_tokens, Anthropic is sent no more than the cost cap holds room for", async () => {
  await using endpoint = scriptedEndpoint(() => message([{ type: "text", text: "30 days" }], "end_turn"));
  for (const params of [{}, { max_tokens: 30_000 }]) {
    using place = project({ api: "anthropic", base_url: endpoint.url }, { id: "claude-sonnet-4-5", params });
    assert.equal((await place.run(LIVE)).code, 0);
  }
  assert.deepEqual(endpoint.requests.map(({ body }) => body.max_tokens), [16_000, 30_000]);
  assert.equal(endpoint.requests[0].headers.get("anthropic-version"), "2023-06-01");
});

Deno.test("Bedrock's refused temperature is left out, and its spent quota is not retried", async () => {
  const usage = { inputTokens: 10, outputTokens: 1, totalTokens: 11 };
  const output = { message: { role: "assistant", content: [{ text: "30 days" }] } };
  const refusal = (status, message) => Response.json({ message }, { status });
  await using endpoint = scriptedEndpoint(inTurn(
    refusal(400, "This model doesn't support the temperature field."),
    { output, stopReason: "end_turn", usage },
    refusal(429, "Too many tokens per day, please wait before trying again."),
  ));
  using place = project({ api: "bedrock", base_url: endpoint.url }, { params: { temperature: 0.5, max_tokens: 9 } });
  const env = { AWS_BEARER_TOKEN_BEDROCK: "bearer-key" };
  assert.deepEqual((await place.json(LIVE, { env })).result.cases.rows[0].dropped_params, ["temperature"]);
  assert.deepEqual(endpoint.requests[1].body.inferenceConfig, { maxTokens: 9 });
  assertRefused(await place.run(LIVE, { env }), /per day.*\/model\/m\/converse/);
  assert.equal(endpoint.requests.length, 3);
});

Deno.test("Azure's code alone moves a model to the Responses API, where commentary is no answer", async () => {
  const output = [{ type: "message", phase: "commentary", content: [{ type: "output_text", text: "30 days?" }] }];
  const { row, requests } = await answered([failure(400, { code: "OperationNotSupported", message: "No." }), {
    output,
  }]);
  assert.deepEqual([requests[1].path, row.status], ["/v1/responses", "model_error"]);
});

Deno.test("messages may have text parts and a developer, and those that cannot be sent are refused", async () => {
  const asked = { role: "user", content: [{ type: "text", text: "Refunds?" }] };
  const cases = (...input) => [{ ...CASES[0], input }];
  const { requests } = await answered(["30 days"], {
    cases: cases({ role: "developer", content: "Be brief." }, asked),
  });
  assert.deepEqual(requests[0].body.messages, [{ role: "system", content: "Be brief." }, {
    role: "user",
    content: "Refunds?",
  }]);

  await using endpoint = scriptedEndpoint(() => "30 days");
  for (const last of [{ role: "user", content: [{ type: "image_url" }] }, { role: "tool", content: "Found." }]) {
    using place = project({ base_url: endpoint.url }, { cases: cases(asked, last) });
    assertRefused(await place.run(LIVE), /case "a" has a message that is not text/);
  }
  assert.equal(endpoint.requests.length, 0);
});

Deno.test("Anthropic gets the temperature as it was set, and a turn that did not end is no answer", async () => {
  const replies = [message([{ type: "text", text: "30 days" }], "pause_turn"), message([], null)];
  await using endpoint = scriptedEndpoint(inTurn(...replies));
  const run = { temperature: 1.5, retries: 0 };
  const providers = { p: { api: "anthropic", base_url: endpoint.url } };
  const suite = { providers, run, cases: "cases.json", target: { model: { id: "m" } } };
  using place = folder({ "cases.json": CASES, "evalsmith.yaml": suite });
  for (const status of ["model_error", "infra_error"]) {
    assert.equal((await place.json(LIVE)).result.cases.rows[0].status, status);
  }
  assert.equal(endpoint.requests[0].body.temperature, 1.5);
});

Deno.test("a few tools that were dropped are an outage, and their tersest listing is not", async () => {
  const inputSchema = { type: "object", properties: { order_id: { type: "string" }, reason: { type: "string" } } };
  const description = "Looks one order up by its id.";
  const tools = ["get_order", "find_order"].map((name) => ({ ...tool(name), description, inputSchema }));
  for (const [prompt_tokens, status] of [[9, "infra_error"], [24, "ok"]]) {
    const reply = completion("30 days", { usage: { prompt_tokens, completion_tokens: 3 } });
    assert.equal((await answered([reply], { mcp: { stdio: toolServer({ tools }) } })).row.status, status);
  }
});

Deno.test("a reply that Anthropic's library cannot read names the field and the URL", async () => {
  const reply = { type: "message", content: [{ type: "text", text: "30 days" }], stop_reason: "end_turn" };
  await using endpoint = scriptedEndpoint(() => reply);
  using place = project({ api: "anthropic", base_url: endpoint.url });
  assertRefused(await place.run(LIVE), /its usage is missing or malformed \(at http:.*\/v1\/messages\)/);
});

Deno.test("a token in a host's config reaches no model, result or file, in a suite or a sweep", async () => {
  const token = "made-up-0123456789";
  const result = { content: [{ type: "text", text: `You sent ${token}` }] };
  await using server = httpServer(
    { tools: [tool("search", { readOnlyHint: true })] },
    ({ id, method }) => method === "tools/call" && Response.json({ jsonrpc: "2.0", id, result }),
  );
  await using endpoint = scriptedEndpoint(({ body }) =>
    body.messages.at(-1).role === "tool" ? "30 days" : completion(calling(["search"]))
  );
  const mcp = { config: "host.json" };
  using place = project({ base_url: endpoint.url }, { mcp });
  const profiles = [{ name: "p", questions: "cases.json" }];
  place.write("config.json", { providers: { p: { base_url: endpoint.url } }, mcp, models: [{ id: "m" }], profiles });
  for (const written of ["${MCP_TOKEN}", "${env:MCP_TOKEN}", token]) {
    place.write("host.json", {
      mcpServers: { x: { url: server.url, headers: { Authorization: `Bearer ${written}` } } },
    });
    for (const command of [LIVE, ["sweep"]]) {
      const outdir = crypto.randomUUID();
      const { stdout, stderr } = await place.json([...command, "--outdir", outdir], { env: { MCP_TOKEN: token } });
      assert.equal(endpoint.requests.splice(0).at(-1).body.messages.at(-1).content, "You sent [redacted]", stderr);
      const files = readdirSync(place.file(outdir)).map((name) => place.read(`${outdir}/${name}`));
      assert.ok(![stdout, stderr, ...files].join().includes(token));
    }
  }
});

Deno.test("a suite's judge and its model share their provider's concurrency", async () => {
  let inFlight = 0;
  let most = 0;
  await using endpoint = scriptedEndpoint(async ({ body }) => {
    most = Math.max(most, ++inFlight);
    await new Promise((resolve) => setTimeout(resolve, 20));
    inFlight--;
    return body.model === "judge" ? '{"reason": "It is.", "verdict": "yes"}' : `Answer ${endpoint.requests.length}.`;
  });
  using place = folder({
    "cases.json": [..."abcdef"].map((input) => ({ input, checks: [{ type: "rubric", value: "Is polite" }] })),
    "evalsmith.yaml": {
      providers: { p: { base_url: endpoint.url, concurrency: 1 } },
      judge: { id: "judge", controls: false },
      cases: "cases.json",
      target: { model: { id: "m" } },
    },
  });
  const { code, stderr } = await place.run(LIVE);
  assert.deepEqual([code, most], [0, 1], stderr);
});
