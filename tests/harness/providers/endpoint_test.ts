import assert from "node:assert/strict";
import { Endpoint } from "../../../harness/providers/endpoint.ts";
import { retryAfterMs } from "../../../harness/providers/failure.ts";
import { chatModel } from "../../../harness/providers/model.ts";
import { failure, inTurn, scriptedEndpoint, stalled } from "../../support/endpoint.ts";

const request = { turns: [{ role: "user", text: "Hello?" }] };
const AT_ONCE = { "retry-after-ms": "0" };
const modelAt = (server, settings) => chatModel(new Endpoint({ base_url: server.url, ...settings }), { id: "m" });
const inBody = (body) => Response.json(body, { headers: AT_ONCE });

async function failureFrom(reply, settings) {
  await using server = scriptedEndpoint(inTurn(reply));
  const { kind, message } = await modelAt(server, settings)(request).then(assert.fail, (error) => error);
  return { kind, message: message.replace(`${server.url}/chat/completions`, "URL"), sent: server.requests.length };
}

Deno.test("outages are retried, whether the status or a body under 200 tells of them", async () => {
  const outages = [
    ...[402, 408, 409, 429, 500, 502, 503, 529].map((status) => failure(status, "busy", AT_ONCE)),
    inBody({ error: { code: 502, message: "upstream" } }),
    inBody([{ error: { code: 503, message: "overloaded" } }]),
    inBody({ choices: [] }),
    inBody({ choices: null }),
    ...["error", "abort", "network_error", "insufficient_system_resource"].map((finish_reason) =>
      inBody({ choices: [{ finish_reason, message: { content: "Half an" } }] })
    ),
    inBody({ choices: [{ finish_reason: null, message: { content: "" } }] }),
    new Response("<html>Gateway</html>", { headers: AT_ONCE }),
  ];
  for (const outage of outages) {
    await using server = scriptedEndpoint(inTurn(outage, outage, "Hi."));
    assert.equal((await modelAt(server)(request)).text, "Hi.");
    assert.equal(server.requests.length, 3);
  }
});

Deno.test("retries end, with the last reason", async () => {
  const outcome = await failureFrom(failure(503, "down", AT_ONCE), { retries: 4 });
  assert.deepEqual(outcome, { kind: "transient", message: "HTTP 503: down (at URL)", sent: 5 });
});

Deno.test("a refusal names the URL that was asked, without its query", async () => {
  for (const status of [400, 401, 402, 404, 429, 500, 503]) {
    const { message } = await failureFrom(failure(status, "No."), { retries: 0, query: { key: "hidden" } });
    assert.equal(message, `HTTP ${status}: No (at URL)`);
  }
});

Deno.test("an error under 200 is classified by its own code, and shows OpenRouter's cause", async () => {
  const error = { code: 400, message: "Provider returned error", metadata: { raw: "tools.0 is invalid" } };
  const { kind, message, sent } = await failureFrom(inBody({ error }));
  assert.deepEqual([kind, sent], ["rejected", 1]);
  assert.match(message, /error 400: Provider returned error: tools.0 is invalid/);
  assert.equal((await failureFrom(inBody({ error: { code: 401, message: "no" } }))).kind, "provider");
  assert.match(
    (await failureFrom(Response.json([{ error: { message: "in a list" } }], { status: 400 }))).message,
    /400: in a list \(at /,
  );
});

Deno.test("a stalled body times out", async () => {
  const { kind, message } = await failureFrom(stalled, { request_timeout_s: 0.05, retries: 0 });
  assert.equal(kind, "transient");
  assert.match(message, /no whole reply within 0.05 s/);
});

Deno.test("a reset connection is retried", async () => {
  using listener = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  const asking = modelAt({ url: `http://127.0.0.1:${listener.addr.port}` }, { retries: 1, query: { key: "hidden" } })(
    request,
  )
    .catch((error) => error);
  for (const _ of [1, 2]) (await listener.accept()).close();
  const error = await asking;
  assert.equal(error.kind, "transient");
  assert.doesNotMatch(error.message, /hidden/);
});

Deno.test("retry-after-ms comes before Retry-After, which is seconds or a date", () => {
  const now = Date.parse("2030-01-01T00:00:00Z");
  const wait = (headers) => retryAfterMs(new Headers(headers), now);
  assert.equal(wait({ "retry-after-ms": "250", "retry-after": "9" }), 250);
  assert.equal(wait({ "retry-after": "9" }), 9000);
  assert.equal(wait({ "retry-after": "Tue, 01 Jan 2030 00:00:30 GMT" }), 30_000);
  assert.equal(wait({ "retry-after": "Mon, 31 Dec 2029 00:00:30 GMT" }), 0);
  assert.equal(wait({ "retry-after": "soon" }), undefined);
  assert.equal(wait({}), undefined);
});

Deno.test("a wait holds back every model of the provider, and is no part of latency", async () => {
  const arrivals = [];
  const script = inTurn(failure(429, "slow down", { "retry-after-ms": "300" }), "Hi.");
  await using server = scriptedEndpoint((request) => {
    arrivals.push(performance.now());
    return script(request);
  });
  const endpoint = new Endpoint({ base_url: server.url, concurrency: 1 });
  const started = performance.now();
  const replies = await Promise.all(["a", "b"].map((id) => chatModel(endpoint, { id })(request)));
  const elapsed = performance.now() - started;
  assert.equal(arrivals.length, 3);
  assert.ok(arrivals[1] - arrivals[0] >= 299);
  for (const { seconds } of replies) assert.ok(seconds * 1000 <= elapsed - 299);
});

Deno.test("a bad key or a spent account stops the provider at once", async () => {
  const fatal = [
    failure(401, "bad key"),
    failure(402, "add credits"),
    failure(429, { code: "insufficient_quota", message: "check your plan" }),
    failure(429, "later", { "retry-after": "36000" }),
    failure(400, "API key not valid. Please pass a valid API key."),
  ];
  for (const reply of fatal) {
    await using server = scriptedEndpoint(inTurn(reply));
    const endpoint = new Endpoint({ base_url: server.url });
    for (const id of ["a", "b"]) await assert.rejects(chatModel(endpoint, { id })(request), { kind: "provider" });
    assert.equal(server.requests.length, 1);
  }
});

Deno.test("an overflowing context is the model's failure, and a cap that overflows it is not", async () => {
  const kindOf = async (error) => (await failureFrom(failure(400, error))).kind;
  assert.equal(await kindOf({ code: "context_length_exceeded", message: "too long" }), "model");
  assert.equal(
    await kindOf("'max_tokens' is too large: 9000. This model's maximum context length is 4096"),
    "rejected",
  );
  const overflow = (prompt, cap, part) =>
    `This model's maximum context length is 8192 tokens. However, you requested about ${prompt + cap} tokens ` +
    `(${prompt} of text input, ${cap} in the ${part}).`;
  assert.equal(await kindOf(overflow(20, 100_000, "output")), "rejected");
  assert.equal(await kindOf(overflow(20, 8192, "completion")), "rejected");
  assert.equal(await kindOf(overflow(9000, 500, "output")), "model");
  assert.equal(await kindOf("x is not a valid model ID"), "rejected");
});

Deno.test("the key goes in the header chosen, with Azure's query and no other credential", async () => {
  await using server = scriptedEndpoint(() => "Hi.");
  await modelAt(server, { apiKey: "k1", auth_header: "api-key", query: { "api-version": "2024-10-21" } })(request);
  await modelAt(server, { apiKey: "k2", extra_headers: { "X-Title": "t" }, base_url: `${server.url}/` })(request);
  await modelAt(server)(request);
  const seen = server.requests.map(({ headers, query, path }) => {
    assert.equal(path, "/v1/chat/completions");
    return [headers.get("api-key"), headers.get("authorization"), headers.get("x-title"), `${query}`];
  });
  assert.deepEqual(seen, [["k1", null, null, "api-version=2024-10-21"], [null, "Bearer k2", "t", ""], [
    null,
    null,
    null,
    "",
  ]]);
});

Deno.test("a key is neither echoed in an error nor sent after a redirect", async () => {
  const apiKey = "sk-very-secret-key";
  assert.equal(
    (await failureFrom(failure(401, `Incorrect key ${apiKey}`), { apiKey })).message,
    "HTTP 401: Incorrect key [redacted] (at URL)",
  );
  await using elsewhere = scriptedEndpoint(() => "Hi.");
  const { kind } = await failureFrom(() => Response.redirect(elsewhere.url, 307), { apiKey, auth_header: "api-key" });
  assert.deepEqual([kind, elsewhere.requests.length], ["rejected", 0]);
});

Deno.test("half a surrogate pair is never sent", async () => {
  await using server = scriptedEndpoint(() => "Hi.");
  await modelAt(server)({ turns: [{ role: "user", text: "😀 \ud83d" }] });
  assert.equal(server.requests[0].body.messages[0].content, "😀 \ufffd");
});

Deno.test("a key that is an ordinary word is kept out of errors, and left in answers", async () => {
  const settings = { apiKey: "anything" };
  assert.equal(
    (await failureFrom(failure(401, "bad key anything"), settings)).message,
    "HTTP 401: bad key [redacted] (at URL)",
  );
  await using server = scriptedEndpoint(() => "Ask me anything.");
  assert.equal((await modelAt(server, settings)(request)).text, "Ask me anything.");
});

Deno.test("a request that waits in the queue is not sent once its caller has stopped", async () => {
  await using server = scriptedEndpoint(() => "Hi.");
  const complete = modelAt(server, { concurrency: 1 });
  const beforeSend = () => assert.equal(server.requests.length, 0);
  const outcomes = await Promise.allSettled([1, 2, 3].map(() => complete({ ...request, beforeSend })));
  assert.deepEqual(outcomes.map(({ status }) => status), ["fulfilled", "rejected", "rejected"]);
  assert.equal(server.requests.length, 1);
});

Deno.test("a response that was cancelled is no answer", async () => {
  const output = [{ type: "message", content: [{ type: "output_text", text: "Half an" }] }];
  await using server = scriptedEndpoint(() => ({ status: "cancelled", output }));
  const complete = chatModel(new Endpoint({ base_url: server.url, retries: 0 }), { id: "m", api: "responses" });
  await assert.rejects(complete(request), { kind: "transient" });
});
